/* Putting off Ctrl-C and its kin while a temporary file exists, until that has been removed. */
#pragma once

#include <stdbool.h>

void defer_interrupts(void);
bool was_interrupted(void);

/* Dies of the signal that came meanwhile, if any, as the shell expects. */
void resume_interrupts(void);
