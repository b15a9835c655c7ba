#include "input/live/pump.h"

#include "input/live/hold.h"
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
	ROUND_MS = 50,
	ROUND_SIZE = 1 << 20,
	MOST_WAITING = 256 << 20,
	/* An exec maps several files in a row, and one wake-up should serve for them all. */
	CALM_MS = 1,
};

static void free_rounds(struct sm_round *round)
{
	while (round) {
		struct sm_round *next = round->next;
		sm_vec_free(&round->records);
		free(round);
		round = next;
	}
}

/* Its memory is warm, so one is kept. */
void sm_pump_give_back(struct sm_pump *pump, struct sm_round *round)
{
	*round = (struct sm_round){ .records = round->records };
	round->records.count = 0;
	pthread_mutex_lock(&pump->lock);
	struct sm_round *surplus = pump->spare;
	pump->spare = round;
	pthread_mutex_unlock(&pump->lock);
	free_rounds(surplus);
}

static struct sm_round *new_round(struct sm_pump *pump, bool *is_behind)
{
	pthread_mutex_lock(&pump->lock);
	struct sm_round *round = sm_take(pump->spare);
	*is_behind = pump->waiting_bytes > MOST_WAITING;
	pthread_mutex_unlock(&pump->lock);
	return round ? round : calloc(1, sizeof(*round));
}

static void publish(struct sm_pump *pump, struct sm_round *round, struct sm_error *failure)
{
	pthread_mutex_lock(&pump->lock);
	if (round) {
		*(pump->oldest ? &pump->newest->next : &pump->oldest) = round;
		pump->newest = round;
		pump->waiting_bytes += round->records.count;
	}
	pump->failure = failure;
	pthread_mutex_unlock(&pump->lock);
	pthread_cond_signal(&pump->has_news);
}

struct sm_error *sm_pump_take(struct sm_pump *pump, struct sm_round **ret)
{
	pthread_mutex_lock(&pump->lock);
	while (!pump->oldest && !pump->failure)
		pthread_cond_wait(&pump->has_news, &pump->lock);
	struct sm_error *err = sm_take(pump->failure);
	if (!err) {
		*ret = pump->oldest;
		pump->oldest = sm_take((*ret)->next);
		pump->waiting_bytes -= (*ret)->records.count;
	}
	pthread_mutex_unlock(&pump->lock);
	return err;
}

/* Left in the ring, they would come out after the changes that followed them. */
static void drop_samples(struct sm_round *round)
{
	struct sm_bytes *records = &round->records;
	size_t kept = 0;
	for (size_t at = 0; at < records->count;) {
		struct sm_record record = sm_record_at(records->items + at);
		at += record.size;
		if (record.type == SM_RECORD_SAMPLE) {
			round->dropped++;
			continue;
		}
		memmove(records->items + kept, record.data, record.size);
		kept += record.size;
	}
	records->count = kept;
	if (!kept)
		sm_vec_free(records);
}

static struct sm_error *drain(struct sm_pump *pump, struct sm_round *round)
{
	bool has_copies = pump->taps->sampling->items[0].attr.sample_stack_user;
	size_t first = round->records.count;
	round->time = sm_now(CLOCK_MONOTONIC);
	sm_for_each(rings, pump->rings)
		SM_TRY(sm_ring_drain(&rings->changes, false, &round->records));
	SM_TRY(sm_hold_mapped_files(pump->held, &round->records, first));
	sm_for_each(rings, pump->rings)
		SM_TRY(sm_ring_drain(&rings->samples, has_copies, &round->records));
	return NULL;
}

/* Returns whether the recording goes on. */
static bool wait_for(struct sm_pump *pump, int milliseconds)
{
	struct pollfd *timer = pump->waits.items, *processes = timer + 1;
	if (poll(timer, pump->waits.count, milliseconds) <= 0)
		return true;
	bool any_runs = !pump->process_count;
	for (size_t i = 0; i < pump->process_count; i++) {
		if (processes[i].revents)
			sm_close_at(&processes[i].fd);
		any_runs |= processes[i].fd >= 0;
	}
	return any_runs && !timer->revents;
}

static struct sm_error *fill(struct sm_pump *pump, struct sm_round *round)
{
	uint64_t now = sm_now(CLOCK_MONOTONIC), due = now + ROUND_MS * SM_MILLISECOND;
	for (; now < due && round->records.count < ROUND_SIZE; now = sm_now(CLOCK_MONOTONIC)) {
		if (!wait_for(pump, (int)((due - now) / SM_MILLISECOND) + 1)) {
			round->is_last = true;
			round->lost_in_all = sm_taps_disable(pump->taps);
			return drain(pump, round);
		}
		size_t before = round->records.count;
		SM_TRY(drain(pump, round));
		if (round->records.count > before &&
		    sm_record_is_change(sm_record_at(round->records.items + before).type))
			poll(NULL, 0, CALM_MS);
	}
	return NULL;
}

static void *run(void *context)
{
	struct sm_pump *pump = context;
	for (bool is_last = false, is_behind; !is_last;) {
		struct sm_round *round = new_round(pump, &is_behind);
		struct sm_error *err = round ? fill(pump, round) : sm_error_no_memory();
		if (!err && is_behind)
			drop_samples(round);
		is_last = err || round->is_last;
		publish(pump, round, err);
	}
	return NULL;
}

static struct sm_error *add_wait(struct sm_pump *pump, int fd)
{
	SM_TRY_ALLOC(sm_vec_push(&pump->waits, (struct pollfd){ fd, POLLIN }));
	return NULL;
}

static struct sm_error *open_waits(struct sm_pump *pump, const struct sm_ids *pids)
{
	SM_TRY(add_wait(pump, -1));
	if ((pump->waits.items[0].fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) < 0)
		return sm_error_system(SM_LIVE_NAME, "make a timer");
	sm_for_each(pid, pids) {
		SM_TRY(add_wait(pump, -1));
		pump->process_count++;
		if ((sm_vec_last(&pump->waits)->fd = (int)syscall(SYS_pidfd_open, *pid, 0)) < 0)
			return sm_error_system(SM_LIVE_NAME,
					       errno == ENOSYS ? "watch a process before Linux 5.3"
							       : "watch a process");
	}
	sm_for_each(rings, pump->rings) {
		SM_TRY(add_wait(pump, rings->samples.fd));
		SM_TRY(add_wait(pump, rings->changes.fd));
	}
	return NULL;
}

struct sm_error *sm_pump_start(struct sm_pump *pump, const struct sm_ids *pids)
{
	pump->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	pump->has_news = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	SM_TRY(open_waits(pump, pids));

	/* Signals are for the caller's threads. A file that shrinks is the exception. */
	sigset_t all, before;
	sigfillset(&all);
	sigdelset(&all, SIGBUS);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int result = pthread_create(&pump->thread, NULL, run, pump);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pump->is_running = !result;
	errno = result;
	return result ? sm_error_system(SM_LIVE_NAME, "start a thread") : NULL;
}

void sm_pump_stop_after(const struct sm_pump *pump, uint64_t nanoseconds)
{
	struct itimerspec timer = { .it_value = { (time_t)(nanoseconds / SM_SECOND),
						  (long)(nanoseconds % SM_SECOND) } };
	timerfd_settime(pump->waits.items[0].fd, 0, &timer, NULL);
}

void sm_pump_free(struct sm_pump *pump)
{
	if (pump->is_running) {
		sm_pump_stop_after(pump, 1);
		pthread_join(pump->thread, NULL);
	}
	for (size_t i = 0; i < pump->waits.count && i <= pump->process_count; i++)
		sm_close_at(&pump->waits.items[i].fd);
	sm_vec_free(&pump->waits);
	free_rounds(pump->oldest);
	free_rounds(pump->spare);
	sm_error_free(pump->failure);
}
