#include "cli/sides.h"

#include "cli/cli.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/values.h"
#include <search.h>
#include <stdlib.h>
#include <string.h>

int find_side(struct request *request, char *operand, struct side *ret)
{
	*ret = (struct side){ operand, request->input_count };
	TRY(take_inputs(request, 1, &operand));
	ret->input_count = request->input_count - ret->first_input;
	return ret->input_count ? EXIT_DONE : failure("%s: it holds no inputs", operand);
}

static int compare_texts(const void *left, const void *right)
{
	return strcmp(left, right);
}

/* Each run would say again which binaries have no names. */
static void warn_once(void *context, const char *message)
{
	struct side *side = context;
	char *copy = format_text("%s", message);
	char **kept = tsearch(copy, &side->warnings, compare_texts);
	if (!kept || *kept == copy)
		side->console.warning(side->console.context, message);
	if (!kept || *kept != copy)
		free(copy);
}

static int read_run(const struct request *request, const char *name, struct side *side)
{
	struct sm_callbacks callbacks = side->console = console_callbacks(request->quiet);
	struct sm_convert_opts opts = request->convert;
	struct sm_profile *profile;
	callbacks.context = side;
	callbacks.warning = warn_once;
	opts.callbacks = &callbacks;
	TRY(library_error(sm_convert(request->inputs, request->input_count, &opts, &profile)));
	side->profiles = grow_array(side->profiles, side->count, sizeof(struct sm_profile *));
	side->names = grow_array(side->names, side->count, sizeof(*side->names));
	side->profiles[side->count] = profile;
	side->names[side->count++] = name;
	return EXIT_DONE;
}

int read_side(const struct request *request, bool sums, struct side *side)
{
	struct request part = *request;
	part.inputs += side->first_input;
	part.input_count = side->input_count;
	if (sums && side->input_count > 1)
		return read_run(&part, side->operand, side);

	part.input_count = 1;
	part.convert.keep_going = false;
	for (size_t i = 0; i < side->input_count; i++, part.inputs++) {
		int status = read_run(&part, part.inputs->path, side);
		if (status == EXIT_FAILED && request->convert.keep_going)
			side->skipped++;
		else
			TRY(status);
	}
	return side->count ? EXIT_DONE : failure("%s: no input could be read", side->operand);
}

void free_side(struct side *side)
{
	for (size_t i = 0; i < side->count; i++)
		sm_profile_free(side->profiles[i]);
	free(side->profiles);
	free(side->names);
	tdestroy(side->warnings, free);
}
