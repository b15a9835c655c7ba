/* The rows of one listing as text: values on the left, and on the right what they belong to. */
#pragma once

#include "output/annotate/annotate.h"

/* Set the first three members, and leave the rest zero. */
struct sm_sheet {
	struct sm_packer *out;
	const struct sm_annotation *annotation;
	const struct sm_listing *listing;

	struct sm_packer row; /* made safe, and cut to the width, as it ends */
	const char *color;
};

/* Begins a row with its values. One that is given NULL has none, and stays in the background. */
void sm_sheet_start_row(struct sm_sheet *sheet, const struct sm_values *values);
void sm_sheet_start_header(struct sm_sheet *sheet);
void sm_sheet_end_row(struct sm_sheet *sheet);

/* Right-aligned. A count of 0 is left blank. */
void sm_sheet_put_count(struct sm_sheet *sheet, uint64_t count, size_t width);

/* Its text, with tabs as spaces; or where that is missing, its file's name. */
void sm_sheet_put_text(struct sm_sheet *sheet, const struct sm_source_line *line, bool is_indented);
/* A line of another function or file: that function, the place and the text. */
void sm_sheet_put_inlined(struct sm_sheet *sheet, const struct sm_source_line *line);
