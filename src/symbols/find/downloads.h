/*
 * Downloading ahead of naming. The client remembers what it has fetched, so that later searches
 * wait for nothing. Downloads wait on the network, so their number does not depend on the cores.
 */
#pragma once

#include "base/parallel.h"
#include "symbols/find/binary.h"

/*
 * Runs a job of searches on threads of its own, while the calling thread reports their progress.
 * Does nothing if no server is set.
 */
struct sm_error *sm_download_side_by_side(const struct sm_search *search,
					  const struct sm_callbacks *callbacks,
					  const struct sm_job *job);

/* Searches for a binary's files, and for the dwz file that they refer to. */
struct sm_error *sm_download_binary(struct sm_binary *binary, const struct sm_search *search);
