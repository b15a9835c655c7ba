#include "pipeline/options.h"

struct sm_error *sm_copy_options(const char *name, const void *given, size_t size, void *ret)
{
	memset(ret, 0, size);
	if (!given)
		return NULL;
	size_t given_size;
	memcpy(&given_size, given, sizeof(given_size));
	if (given_size < sizeof(given_size))
		return sm_error_usage("the size of struct %s is not set", name);
	for (size_t i = size; i < given_size; i++)
		if (((const uint8_t *)given)[i])
			return sm_error_usage("struct %s sets a field that libstackmill %s lacks",
					      name, sm_version());
	memcpy(ret, given, SM_MIN(size, given_size));
	return NULL;
}

const char *sm_version(void)
{
	return SM_VERSION;
}
