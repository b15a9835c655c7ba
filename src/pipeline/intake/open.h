/* Telling what an input is, and opening it with the reader of that format. */
#pragma once

#include "pipeline/intake/inputs.h"
#include <stackmill/convert.h>

struct sm_opened {
	struct sm_record_reader *reader; /* for records */
	struct sm_source *source;	 /* for anything else, as is `format` */
	const struct sm_input_format *format;
};

/* `input` is the caller's struct, of any version, in all of these. */
struct sm_error *sm_open_source(const struct sm_input *input, struct sm_source **ret);

/* `ret` starts as zeros. Close it whether or not this succeeds. */
struct sm_error *sm_open_input(const struct sm_input *input, const struct sm_callbacks *callbacks,
			       struct sm_opened *ret);
void sm_opened_close(struct sm_opened *opened);

/* Leaves `ret` NULL for any other input, and for one that looking would use up. */
struct sm_error *sm_open_if_database(const struct sm_input *input, struct sm_source **ret);

/* Fails for an input that has no perf records. */
struct sm_error *sm_open_recording(const struct sm_input *input,
				   const struct sm_callbacks *callbacks,
				   struct sm_record_reader **ret);

/* A recording that can be opened many times. What cannot be read again goes to a temporary file. */
struct sm_rereadable {
	const char *folder;
	struct sm_source *source;
};

struct sm_error *sm_rereadable_init(const struct sm_input *input, struct sm_rereadable *ret);
struct sm_error *sm_rereadable_open(const struct sm_rereadable *recording,
				    const struct sm_callbacks *callbacks,
				    struct sm_record_reader **ret);
void sm_rereadable_free(struct sm_rereadable *recording);
