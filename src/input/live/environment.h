/* A command's environment: ours, with the switches that make runtimes name their code. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct sm_environment {
	SM_VEC_FIELDS(char *); /* "NAME=VALUE", and then NULL */
};

/* Free `ret` whether or not this succeeds. */
struct sm_error *sm_environment_for_jit(struct sm_environment *ret);
void sm_environment_free(struct sm_environment *environment);
