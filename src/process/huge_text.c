#include "process/huge_text.h"

#include "process/path.h"
#include "record/change.h"

enum { LONGEST_RUN = 1024 };

/* A mapping that ends exactly where another starts. */
struct neighbour {
	struct sm_placement is;
	sm_string name;
	const char *path;
};

static bool find_neighbour(const struct sm_profile *profile, struct sm_space space,
			   uint64_t address, struct neighbour *ret)
{
	const struct sm_extent *extent = address ? sm_space_find(space, address - 1) : NULL;
	if (!extent || extent->limit != address)
		return false;
	const struct sm_mapping *mapping = &profile->mappings.items[extent->mapping];
	ret->is = (struct sm_placement){ mapping->key.file, extent->start, address - extent->start,
					 sm_mapping_offset(mapping, extent->position),
					 extent->protection };
	ret->name = sm_file_of(profile, extent->mapping)->key.path;
	ret->path = sm_string_of(profile, ret->name);
	return true;
}

static uint64_t end_offset(const struct sm_placement *placement)
{
	return placement->offset + placement->length;
}

static bool protections_agree(uint32_t a, uint32_t b)
{
	return a == b || ((a | b) == (SM_PROTECTION_READ | SM_PROTECTION_WRITE) &&
			  a & b & SM_PROTECTION_READ);
}

/* The length of the copies that end at `next`, if they fill the gap in its file exactly; else 0. */
static uint64_t deduce_run(const struct sm_profile *profile, struct sm_space space,
			   const struct sm_placement *next, struct neighbour member)
{
	struct neighbour before;
	uint64_t known_end = 0;
	for (unsigned count = 1; find_neighbour(profile, space, member.is.start, &before);
	     count++) {
		bool follows = (!before.is.offset && !member.is.offset) ||
			       end_offset(&before.is) == member.is.offset;
		if (before.name != member.name || !follows || count == LONGEST_RUN) {
			if (before.name == profile->files.items[next->file].key.path)
				known_end = end_offset(&before.is);
			break;
		}
		member = before;
	}
	uint64_t length = next->start - member.is.start;
	return next->offset == known_end + length ? length : 0;
}

void sm_recover_huge_text(const struct sm_profile *profile, struct sm_space space, bool preexisting,
			  struct sm_placement *placement)
{
	struct neighbour before;
	if (!find_neighbour(profile, space, placement->start, &before))
		return;
	const char *path = sm_string_of(profile, profile->files.items[placement->file].key.path);
	bool is_copy = sm_path_may_be_huge_text(path),
	     before_is_copy = sm_path_may_be_huge_text(before.path);
	bool continues = !sm_path_is_anonymous(before.path) &&
			 !sm_starts_with(before.path, "/dev/") && !sm_starts_with(path, "/dev/") &&
			 protections_agree(before.is.protection, placement->protection) &&
			 end_offset(&before.is) == placement->offset;

	if (is_copy && !before_is_copy && continues)
		placement->file = before.is.file;
	if (is_copy || !before_is_copy)
		return;

	uint64_t length = preexisting ? deduce_run(profile, space, placement, before) : 0;
	if (!length && continues)
		length = before.is.length;
	placement->start -= length;
	placement->offset -= length;
	placement->length += length;
}
