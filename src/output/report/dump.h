/* The records of a report stream as text. */
#pragma once

#include "output/report/printer.h"
#include "record/report.pb-c.h"

const char *sm_execution_name(uint32_t type);

void sm_dump_header(struct sm_printer *printer);

/* `samples` counts those that were printed. */
void sm_dump_record(struct sm_printer *printer, const Sm__Report__Record *record,
		    uint64_t *samples);

/* The lines of a MetaInfo other than its heading and trace_offcpu. */
void sm_dump_meta_details(struct sm_printer *printer, const Sm__Report__MetaInfo *meta);
