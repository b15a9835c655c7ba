/* Describing what is running already, from /proc. */
#pragma once

#include "input/live/script.h"

/* The kernel's image and its modules. */
struct sm_error *sm_survey_kernel(struct sm_script *script);

/* Its threads and its code. A process that has ended adds nothing. */
struct sm_error *sm_survey_process(struct sm_script *script, uint32_t pid);

struct sm_error *sm_survey_all_processes(struct sm_script *script);
