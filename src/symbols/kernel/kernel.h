/* Naming kernel code, from whichever list of symbols can be shown to be that kernel's. */
#pragma once

#include "symbols/find/binary.h"
#include "symbols/names/batch.h"

/* Fetches the ELF file behind a mapping, if naming is sure to want it. Any thread may ask. */
struct sm_error *sm_download_kernel_file(const struct sm_search *search,
					 const struct sm_profile *profile, uint32_t mapping);

/* Names locations of kernel images, modules and BPF programs, of any number of boots. */
struct sm_error *sm_name_from_kernel(const struct sm_binaries *binaries,
				     struct sm_location_batch *batch);
