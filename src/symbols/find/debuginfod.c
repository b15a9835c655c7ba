#include "symbols/find/debuginfod.h"

#include "base/callbacks.h"
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#ifndef DEBUGINFOD_SONAME
#define DEBUGINFOD_SONAME "libdebuginfod.so.1"
#endif

enum {
	DEFAULT_TIMEOUT = 90 /* seconds, as in the library */
};

/* Loaded on first use: with curl and TLS behind it, linking it would slow every start. */
struct library {
	typeof(debuginfod_begin) *begin;
	typeof(debuginfod_end) *end;
	typeof(debuginfod_find_executable) *find_executable;
	typeof(debuginfod_find_debuginfo) *find_debuginfo;
	typeof(debuginfod_set_progressfn) *set_progressfn;
	typeof(debuginfod_get_url) *get_url;
};

struct sm_debuginfod {
	pthread_mutex_t lock; /* one request at a time, so that only one waits for a dead server */
	struct library library;
	debuginfod_client *client;
	long timeout;
	double asked_at;
	int failure; /* the first errno, other than for a file that no server has */
	bool given_up;
};

/* The request that this thread is waiting for. */
static _Thread_local struct sm_debuginfod *waiting;

struct sm_error *sm_debuginfod_new(struct sm_debuginfod **ret)
{
	const char *urls = secure_getenv(DEBUGINFOD_URLS_ENV_VAR);
	const char *timeout = secure_getenv(DEBUGINFOD_TIMEOUT_ENV_VAR);
	*ret = NULL;
	if (!urls || !urls[strspn(urls, " ")])
		return NULL;
	SM_TRY_ALLOC(*ret = malloc(sizeof(**ret)));
	**ret = (struct sm_debuginfod){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.timeout = timeout ? strtol(timeout, NULL, 10) : DEFAULT_TIMEOUT,
	};
	return NULL;
}

void sm_debuginfod_free(struct sm_debuginfod *self)
{
	if (self && self->client)
		self->library.end(self->client);
	free(self);
}

static double seconds_now(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void note_failure(struct sm_debuginfod *self, int failure)
{
	self->failure = self->failure ? self->failure : failure;
	/* These two cost no time, and another server or file may do better. */
	self->given_up |= failure != ECONNREFUSED && failure != EFBIG;
}

/* The library would wait out its time-out three times. It has a URL once a server answers. */
static int should_cancel(debuginfod_client *client, long done, long total)
{
	(void)done, (void)total;
	if (waiting->timeout > 0 && !waiting->library.get_url(client) &&
	    seconds_now() - waiting->asked_at > (double)waiting->timeout)
		note_failure(waiting, ETIMEDOUT);
	return waiting->given_up;
}

#define LOAD(library, handle, name) ((library)->name = dlsym(handle, "debuginfod_" #name))

static void start_client(struct sm_debuginfod *self)
{
	struct library *library = &self->library;
	/* Never closed, since curl and TLS libraries are not safe to unload. */
	void *handle = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY);
	if (handle && LOAD(library, handle, begin) && LOAD(library, handle, end) &&
	    LOAD(library, handle, find_executable) && LOAD(library, handle, find_debuginfo) &&
	    LOAD(library, handle, set_progressfn) && LOAD(library, handle, get_url))
		self->client = library->begin();
	if (self->client)
		library->set_progressfn(self->client, should_cancel);
	else
		note_failure(self, ELIBACC);
}

static char *request(struct sm_debuginfod *self, enum sm_download kind, const char *build_id)
{
	char *path = NULL;
	waiting = self;
	self->asked_at = seconds_now();
	int fd = (kind == SM_DOWNLOAD_EXECUTABLE ? self->library.find_executable
						 : self->library.find_debuginfo)(
		self->client, (const unsigned char *)build_id, 0, &path);
	if (fd >= 0)
		close(fd);
	else if (fd != -ENOENT)
		note_failure(self, fd == -ETIME ? ETIMEDOUT : -fd);
	return fd >= 0 ? path : NULL;
}

char *sm_debuginfod_fetch(struct sm_debuginfod *self, enum sm_download kind, const char *build_id)
{
	pthread_mutex_lock(&self->lock);
	if (!self->client && !self->given_up)
		start_client(self);
	char *path = self->given_up ? NULL : request(self, kind, build_id);
	pthread_mutex_unlock(&self->lock);
	return path;
}

struct sm_error *sm_debuginfod_warn(const struct sm_debuginfod *self,
				    const struct sm_callbacks *callbacks)
{
	char buffer[128];
	if (!self || !self->failure)
		return NULL;
	if (!self->client)
		return sm_warn(callbacks, "DEBUGINFOD_URLS is set, but " DEBUGINFOD_SONAME
					  " cannot be loaded; install it");
	return sm_warn(callbacks, "debuginfod failed: %s; check DEBUGINFOD_URLS, or unset it",
		       strerror_r(self->failure, buffer, sizeof(buffer)));
}
