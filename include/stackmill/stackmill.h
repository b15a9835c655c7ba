/*
 * libstackmill turns profiler recordings into named profiles.
 *
 * A call that can fail returns NULL for success, or an error for the caller to free; its result
 * goes last, in `ret`. Option structs begin with their size, and zero is every field's default:
 *
 *	struct sm_convert_opts opts = { .size = sizeof(opts), .threads = 4 };
 *
 * The library never prints or exits, and keeps no state outside its handles.
 */
#ifndef STACKMILL_STACKMILL_H
#define STACKMILL_STACKMILL_H

#include <stackmill/annotate.h>
#include <stackmill/archive.h>
#include <stackmill/cache.h>
#include <stackmill/common.h>
#include <stackmill/convert.h>
#include <stackmill/error.h>
#include <stackmill/formats.h>
#include <stackmill/gate.h>
#include <stackmill/profile.h>
#include <stackmill/record.h>
#include <stackmill/report.h>
#include <stackmill/rewrite.h>
#include <stackmill/stream.h>
#include <stackmill/symbolizer.h>
#include <stackmill/tables.h>
#include <stackmill/walk.h>

#endif
