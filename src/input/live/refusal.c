#include "input/live/refusal.h"

#include <errno.h>
#include <sys/prctl.h>

#define refuse(...) sm_error_new(SM_ERROR_SYSTEM, NULL, SM_NO_OFFSET, __VA_ARGS__)

enum { USUAL_PARANOIA = 2 };

static struct sm_error *forbidden(const char *event, const struct perf_event_attr *attr, int tid)
{
	/* The kernel's own checks give EACCES. */
	if (errno != EACCES && prctl(PR_GET_SECCOMP) > 0)
		return refuse(
			"a seccomp filter forbids perf_event_open; start the container with `--cap-add PERFMON`, or `--security-opt seccomp=unconfined`");

	long paranoia = sm_kernel_setting("perf_event_paranoid", USUAL_PARANOIA);
	long needed = tid < 0 ? 0 : attr->exclude_kernel ? 2 : 1;
	if (paranoia > needed)
		return refuse(
			"recording %s is not permitted while kernel.perf_event_paranoid is %ld; run `sudo sysctl kernel.perf_event_paranoid=%ld`, or give stackmill CAP_PERFMON",
			tid < 0 ? "the whole system" : event, paranoia, needed);
	if (tid > 0)
		return refuse(
			"recording process %d is not permitted: it is another user's, or not dumpable; run stackmill as that user, or with CAP_PERFMON and CAP_SYS_PTRACE",
			tid);
	return refuse(
		"recording %s is not permitted by a security module, such as SELinux or lockdown; its audit log names the rule",
		event);
}

struct sm_error *sm_refusal(const char *event, const struct perf_event_attr *attr, int tid)
{
	int reason = errno;
	if (reason == EACCES || reason == EPERM || (reason == ENOSYS && prctl(PR_GET_SECCOMP) > 0))
		return forbidden(event, attr, tid);
	if (reason == ENOSYS)
		return refuse("this kernel has no perf_event_open; it needs CONFIG_PERF_EVENTS");
	if (reason == EMFILE)
		return refuse(
			"each thread takes a few descriptors for each CPU, and there are too few; raise `ulimit -Hn`, or record the whole system");
	if (reason == ENOENT || reason == EOPNOTSUPP || reason == ENODEV)
		return refuse(
			"this machine cannot sample %s, as is usual in a virtual one; cpu-clock works anywhere",
			event);
	long limit = sm_kernel_setting("perf_event_max_sample_rate", INT32_MAX);
	if (reason == EINVAL && attr->freq && attr->sample_freq > (uint64_t)limit)
		return refuse(
			"%llu samples a second are more than kernel.perf_event_max_sample_rate, which is %ld",
			attr->sample_freq, limit);
	return refuse("cannot record %s: %s", event, strerror(reason));
}
