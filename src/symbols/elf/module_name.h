#pragma once

#include "base/util.h"

enum { SM_MODULE_NAME_SIZE = 64 };

/* "/lib/modules/6.1/kernel/snd-pcm.ko.xz" and "[snd_pcm]" are both snd_pcm. */
static inline void sm_module_name(const char *path, char *ret)
{
	const char *name = sm_base_name(path);
	name += *name == '[';
	size_t length = SM_MIN(strcspn(name, ".]"), (size_t)SM_MODULE_NAME_SIZE - 1);
	for (size_t i = 0; i < length; i++)
		ret[i] = (char)(name[i] == '-' ? '_' : name[i]);
	ret[length] = '\0';
}
