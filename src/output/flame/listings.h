/* The source and the instructions that a page embeds. It works out their values itself. */
#pragma once

#include "base/packer.h"
#include "listing/listing.h"
#include "output/flame/flame.h"

/* Also tells a flame, which is yet to be built, the instruction of each location. */
struct sm_error *sm_page_listings_build(const struct sm_profile *profile,
					const struct sm_value_view *view,
					const struct sm_source_opts *sources,
					struct sm_flame *flame, struct sm_listings *ret);

/* The JSON member "listings". */
struct sm_error *sm_put_page_listings(struct sm_packer *out, const struct sm_listings *listings);
