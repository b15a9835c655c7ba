/* Giving decoded instructions their values, lines, callees and branch counts. */
#pragma once

#include "listing/instructions.h"

/*
 * Once `code` is named and the sums are added up. Of a function that the subject was inlined in,
 * only the subject's instructions stay.
 */
struct sm_error *sm_attribute(const struct sm_disassembler *disassembler,
			      const struct sm_subject *subject,
			      const struct sm_disassembly *disassembly, struct sm_sources *sources,
			      struct sm_listing *listing);
