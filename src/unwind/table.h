/* What one binary can tell about unwinding from each of its addresses. */
#pragma once

#include "symbols/find/binary.h"
#include "symbols/go/table.h"
#include "unwind/cfi.h"
#include <pthread.h>

enum sm_site_kind {
	SM_SITE_BARE,	 /* no rule: only a frame pointer can lead on */
	SM_SITE_MISSING, /* there may be a rule, but not the binary */
	SM_SITE_ROOT,
	SM_SITE_EXACT,
	SM_SITE_LIKELY, /* the rule may not hold at this instruction, so check where it leads */
	SM_SITE_STUB,	/* likely too, and on x86 lazy binding may have pushed some words */
	SM_SITE_SWITCH, /* the caller may be on another stack, so check that it called this function
			 */
};

/* An address where a thread was interrupted, or to which it will return. */
struct sm_site {
	const struct sm_rule *rule; /* from SM_SITE_EXACT on, but a switch may have none */
	int32_t callee;		    /* how far off the target of a direct call before it is, or 0 */
	union {
		/* If bare and interrupted: a function that starts this near has no frame yet. */
		uint16_t frameless_reach;
		uint16_t offset_in_function; /* of a switch */
	};
	uint8_t kind;
	bool is_no_return_address; /* its code was seen, and nothing returns there */
};

struct sm_known_site {
	struct sm_site_key {
		uint64_t address, interrupted;
	} key;
	struct sm_site site;
};

struct sm_range {
	uint64_t start, size;
};

struct sm_unwind_table {
	struct sm_binary *binary;
	const struct sm_search *search;
	pthread_mutex_t lock; /* guards the binary, the handles of libelf and libdw, and the rest */
	size_t places_searched; /* 0 until it is opened */
	struct sm_range stubs[4];
	uint64_t init, fini;
	struct sm_go_table go;
	struct sm_cfi eh_frame, debug_frames[2]; /* of the code, and of its debug file */
	struct sm_strings rules;
	SM_TABLE(struct sm_known_site) sites;
};

/* Opens nothing yet. NULL without memory. */
struct sm_unwind_table *sm_unwind_table_new(struct sm_binary *binary,
					    const struct sm_search *search);

/* Accepts NULL. The binary stays open. */
void sm_unwind_table_free(struct sm_unwind_table *table);

/* Any thread may ask. A site's rule never changes, and lasts as long as the table. */
struct sm_error *sm_unwind_table_site(struct sm_unwind_table *table, const struct sm_arch *arch,
				      const struct sm_mapping_key *mapping, uint64_t position,
				      bool interrupted, struct sm_site *ret);

/* Its ELF machine, or EM_NONE if it is missing. Any thread may ask. */
struct sm_error *sm_unwind_table_machine(struct sm_unwind_table *table, uint16_t *ret);
