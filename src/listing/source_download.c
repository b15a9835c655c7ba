#include "listing/source_download.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

#define FUNCTION(self, name) ((typeof(name) *)dlsym((self)->library, #name))

void sm_source_downloader_free(struct sm_source_downloader *self)
{
	if (self->client)
		FUNCTION(self, debuginfod_end)(self->client);
}

char *sm_download_source(struct sm_source_downloader *self, const char *build_id, const char *path)
{
	if (self->has_given_up || !*build_id || *path != '/')
		return NULL;
	/* Never closed, since curl and TLS libraries are not safe to unload. */
	if (!self->library && (self->library = dlopen("libdebuginfod.so.1", RTLD_LAZY)))
		self->client = FUNCTION(self, debuginfod_begin)();
	char *cached = NULL;
	int fd = self->client
			 ? FUNCTION(self, debuginfod_find_source)(
				   self->client, (const unsigned char *)build_id, 0, path, &cached)
			 : -ELIBACC;
	if (fd >= 0)
		close(fd);
	self->has_given_up = fd < 0 && fd != -ENOENT;
	return fd >= 0 ? cached : NULL;
}
