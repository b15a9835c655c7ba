#include "listing/images.h"

#include "base/options.h"
#include "base/parallel.h"

struct sm_error *sm_images_init(const struct sm_profile *profile,
				const struct sm_convert_opts *opts, struct sm_images *ret)
{
	/* What there is to warn of was said when the profile was named. */
	static const struct sm_callbacks silence = { sizeof(silence) };

	SM_TRY(sm_copy_options("sm_convert_opts", opts, sizeof(ret->opts), &ret->opts));
	ret->opts.callbacks = &silence;
	ret->opts.threads = sm_thread_count(ret->opts.threads);
	ret->profile = profile;
	ret->binaries.search = &ret->search;
	SM_TRY(sm_search_init(&ret->opts, &ret->search));
	SM_TRY_ALLOC(sm_vec_fill_to(&ret->by_file, profile->files.count));
	return sm_binaries_update(&ret->binaries, profile, 0);
}

void sm_images_free(struct sm_images *images)
{
	sm_for_each(image, &images->by_file)
		if (*image)
			(*image)->ops->free(*image);
	sm_vec_free(&images->by_file);
	sm_binaries_free(&images->binaries);
	sm_search_free(&images->search);
}

static void free_absent(struct sm_image *image)
{
	free(image);
}

static struct sm_error *open_absent(const char *obstacle, struct sm_image **ret)
{
	static const struct sm_image_ops ops = { .free = free_absent };

	SM_TRY_ALLOC(*ret = malloc(sizeof(**ret)));
	**ret = (struct sm_image){ &ops, obstacle, .build_id = "" };
	return NULL;
}

static struct sm_error *open_image(struct sm_images *images, uint32_t mapping,
				   struct sm_image **ret)
{
	const struct sm_file *file = sm_file_of(images->profile, mapping);
	switch (file->key.kind) {
	case SM_FILE_REGULAR:
	case SM_FILE_VDSO:
	case SM_FILE_KERNEL:
	case SM_FILE_MODULE:
		return sm_elf_image_open(images->profile, mapping, &images->binaries, ret);
	case SM_FILE_JITDUMP:
		return sm_jit_image_open(sm_bundle_of(images->profile, file),
					 sm_string_of(images->profile, file->found_at), ret);
	case SM_FILE_ANONYMOUS:
		return open_absent(
			"only a jitdump keeps JIT code; have one written, and record with `perf record -k 1`",
			ret);
	default:
		return open_absent("the input does not lead to the bytes of this code", ret);
	}
}

struct sm_error *sm_images_get(struct sm_images *images, uint32_t mapping, struct sm_image **ret)
{
	struct sm_image **known =
		&images->by_file.items[images->profile->mappings.items[mapping].key.file];
	if (!*known)
		SM_TRY(open_image(images, mapping, known));
	*ret = *known;
	return NULL;
}
