/* Undoing obfuscation, with the map of the Android package that a frame belongs to. */
#pragma once

#include "input/perfetto/trace.h"

/* Adds the user's mapping files to the maps that came with the trace. */
struct sm_error *sm_trace_load_maps(struct sm_trace *trace, const struct sm_convert_opts *opts);

/* The package that runs under `uid`; 0 if that is unknown, or if there are no maps. */
sm_string sm_trace_package_of_uid(const struct sm_trace *trace, uint32_t uid);

/* Where a name was seen: in which file, and in a process of which package. Either may be 0. */
struct sm_java_scope {
	sm_string path, package;
};

/* Appends what sm_proguard_expand() does, with names among the trace's strings. */
struct sm_error *sm_trace_retrace_method(struct sm_trace *trace, struct sm_java_scope scope,
					 sm_string name, uint32_t line, struct sm_java_frames *ret);

/* Also takes "a[][]" and "java.lang.Class<a>". Gives `name` itself if no map has it. */
struct sm_error *sm_trace_retrace_class(struct sm_trace *trace, struct sm_java_scope scope,
					sm_string name, sm_string *ret);
