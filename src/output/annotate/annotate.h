/* Listings, as text for people or as JSON. */
#pragma once

#include "base/print.h"
#include "listing/listing.h"

struct sm_annotation {
	const struct sm_listings *listings;
	const struct sm_value_view *view;
	uint64_t whole;
	const struct sm_annotate_opts *opts;
};

/* Running out of memory shows in `out`. */
void sm_put_annotation_text(struct sm_packer *out, const struct sm_annotation *annotation);
void sm_put_annotation_json(struct sm_packer *out, const struct sm_annotation *annotation);
