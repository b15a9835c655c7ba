/* The images of a profile's files. Each is looked for once, when it is first asked for. */
#pragma once

#include "listing/image.h"

struct sm_images {
	const struct sm_profile *profile;
	struct sm_convert_opts opts; /* of this version */
	struct sm_search search;
	struct sm_binaries binaries;
	SM_VEC(struct sm_image *) by_file;
};

/* `opts` is as the library's caller gave it. `ret` starts as zeros, and must not move. Free it
 * whether or not this succeeds. */
struct sm_error *sm_images_init(const struct sm_profile *profile,
				const struct sm_convert_opts *opts, struct sm_images *ret);
void sm_images_free(struct sm_images *images);

/* That of a mapping's file. There is always one, if only to tell its obstacle. */
struct sm_error *sm_images_get(struct sm_images *images, uint32_t mapping, struct sm_image **ret);
