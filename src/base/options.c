#include "base/options.h"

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

struct sm_error *sm_check_result(const char *name, const void *ret)
{
	return ret && *(const size_t *)ret < sizeof(size_t)
		       ? sm_error_usage("the size of struct %s is not set", name)
		       : NULL;
}

void sm_give_result(const void *result, size_t size, void *ret)
{
	if (!ret)
		return;
	size_t room = *(size_t *)ret;
	memset(ret, 0, room);
	memcpy(ret, result, SM_MIN(size, room));
	*(size_t *)ret = room;
}

const char *sm_version(void)
{
	return SM_VERSION;
}
