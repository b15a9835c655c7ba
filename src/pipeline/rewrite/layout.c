#include "pipeline/rewrite/layout.h"

#define PAGE UINT64_C(4096)
#define LARGEST_FILE (UINT64_C(1) << 40)
#define LARGEST_KERNEL (UINT64_C(1) << 28)

/*
 * Anonymous code goes where no process has any, so that no list of JIT symbols can misname it. The
 * kernel stays in the upper half, and a 32-bit vDSO below 4 GiB: readers know them by that.
 */
static const struct {
	uint64_t start, limit;
} zones[SM_ZONE_COUNT] = {
	[SM_ZONE_32_BITS] = { UINT64_C(1) << 28, UINT64_C(1) << 32 },
	[SM_ZONE_FILES] = { UINT64_C(1) << 32, UINT64_C(1) << 56 },
	[SM_ZONE_ANONYMOUS] = { UINT64_C(1) << 56, UINT64_C(7) << 60 },
	[SM_ZONE_KERNEL] = { UINT64_C(0xa) << 60, UINT64_C(0xb) << 60 },
};

void sm_layout_free(struct sm_layout *layout)
{
	sm_vec_free(&layout->by_mapping);
	sm_vec_free(&layout->by_placement);
}

struct sm_error *sm_layout_note(struct sm_layout *layout, const struct sm_extent *placed)
{
	SM_TRY_ALLOC(sm_vec_fill_to(&layout->by_mapping, (size_t)placed->mapping + 1) &&
		     sm_vec_fill_to(&layout->by_placement, (size_t)placed->placement + 1));
	layout->by_placement.items[placed->placement].mapping = placed->mapping;
	return NULL;
}

void sm_layout_touch(struct sm_layout *layout, const struct sm_extent *extent, uint64_t address)
{
	if (!extent->placement) { /* no record placed it */
		layout->touches_jitdump = true;
		return;
	}
	struct sm_new_place *place = &layout->by_mapping.items[extent->mapping];
	uint64_t position = sm_extent_position(extent, address);
	place->lowest = place->is_touched ? SM_MIN(place->lowest, position) : position;
	place->highest = SM_MAX(place->highest, position);
	place->is_touched = layout->by_placement.items[extent->placement].is_touched = true;
}

void sm_layout_finish_survey(struct sm_layout *layout, const struct sm_profile *profile)
{
	bool kernel_is_touched = false;
	sm_for_each(record, &layout->by_placement)
		kernel_is_touched |=
			record->is_touched &&
			sm_kind_is_kernel(sm_file_of(profile, record->mapping)->key.kind);
	/* Naming needs these too: modules are found by their kernel, and a path that meant several
	 * files must not seem to have meant one. JIT code needs its memory once the jitdump is
	 * gone. */
	sm_for_each(record, &layout->by_placement) {
		const struct sm_file *file = sm_file_of(profile, record->mapping);
		record->is_touched |=
			file->contested ||
			(file->key.kind == SM_FILE_KERNEL && kernel_is_touched) ||
			(file->key.kind == SM_FILE_ANONYMOUS && layout->touches_jitdump);
	}
}

struct sm_error *sm_layout_reserve(struct sm_layout *layout, enum sm_zone zone, uint64_t length,
				   const char *file, uint64_t *ret)
{
	*ret = zones[zone].start + layout->used[zone];
	if (sm_saturating_add(length, 2 * PAGE) > zones[zone].limit - *ret)
		return sm_error_mismatch(file,
					 "its mappings are too large to be given new addresses");
	/* A gap keeps readers from taking neighbours for parts of one mapping. */
	layout->used[zone] += (length / PAGE + 2) * PAGE;
	return NULL;
}

struct sm_error *sm_layout_check(const struct sm_layout *layout, const struct sm_extent *placed,
				 const char *file)
{
	if (placed->placement < layout->by_placement.count &&
	    layout->by_placement.items[placed->placement].mapping == placed->mapping)
		return NULL;
	return sm_error_bad_data(file, SM_NO_OFFSET, "the file changed while it was being read");
}

/* Such a mapping may start at 0 or reach a fixed limit, and then its extent betrays an address. */
static void keep_touched_part(const struct sm_mapping *mapping, uint64_t anchor,
			      struct sm_new_place *place)
{
	uint64_t first = mapping->key.position;
	uint64_t lowest = place->is_touched ? place->lowest : anchor ? anchor : first;
	lowest = anchor ? SM_MIN(lowest, anchor) : lowest;
	uint64_t highest = SM_MAX(SM_MAX(place->highest, lowest), anchor);
	place->position = lowest - first < LARGEST_KERNEL ? first : lowest / PAGE * PAGE;
	place->length = SM_MIN(sm_saturating_add((highest - place->position) / PAGE * PAGE, PAGE),
			       mapping->key.length - (place->position - first));
}

static enum sm_zone zone_of(enum sm_file_kind kind, uint64_t real_start)
{
	if (sm_kind_is_kernel(kind))
		return real_start >> 63 ? SM_ZONE_KERNEL : SM_ZONE_FILES;
	if (kind == SM_FILE_VDSO && real_start <= UINT32_MAX)
		return SM_ZONE_32_BITS;
	return sm_position_is_address(kind) ? SM_ZONE_ANONYMOUS : SM_ZONE_FILES;
}

/* Memory that is no file has an offset made from its address. */
static bool offset_is_address(const struct sm_mapping *mapping, enum sm_file_kind kind)
{
	return sm_position_is_address(kind) || mapping->offset >= LARGEST_FILE ||
	       (mapping->offset == mapping->start && mapping->offset >= LARGEST_KERNEL);
}

struct sm_error *sm_layout_place(struct sm_layout *layout, const struct sm_profile *profile,
				 const struct sm_extent *placed, const char *file)
{
	struct sm_new_place *place = &layout->by_mapping.items[placed->mapping];
	const struct sm_mapping *mapping = &profile->mappings.items[placed->mapping];
	enum sm_file_kind kind = sm_file_of(profile, placed->mapping)->key.kind;
	if (place->start)
		return NULL;

	/* The offset of the kernel's image is the address of the symbol that it is named after. */
	bool is_image = kind == SM_FILE_KERNEL;
	uint64_t anchor = is_image && mapping->offset - mapping->start < mapping->key.length
				  ? mapping->offset
				  : 0;
	place->position = mapping->key.position;
	place->length = mapping->key.length;
	if (is_image || kind == SM_FILE_MODULE || place->length > LARGEST_FILE)
		keep_touched_part(mapping, anchor, place);

	enum sm_zone zone = zone_of(kind, sm_mapping_address(mapping, place->position));
	uint64_t start;
	SM_TRY(sm_layout_reserve(layout, zone, place->length, file, &start));
	place->start = start;
	place->offset = anchor ? start + (anchor - place->position)
			: offset_is_address(mapping, kind)
				? 0
				: sm_mapping_offset(mapping, place->position);
	place->lost_anchor =
		is_image && !anchor &&
		(mapping->offset || !mapping->start || place->position != mapping->start);
	return NULL;
}

uint64_t sm_layout_address(const struct sm_layout *layout, const struct sm_extent *extent,
			   uint64_t address)
{
	if (!extent->placement)
		return SM_UNMAPPED_ADDRESS; /* the jitdump has grown since the survey */
	const struct sm_new_place *place = &layout->by_mapping.items[extent->mapping];
	uint64_t distance = sm_extent_position(extent, address) - place->position;
	return place->start && distance < place->length ? place->start + distance
							: SM_UNMAPPED_ADDRESS;
}
