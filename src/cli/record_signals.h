/* Standing between the user and a command that is being recorded, as a wrapper should. */
#pragma once

#include <stackmill/record.h>

/* From now on, Ctrl-C and its kin end the recording and not the program. */
void catch_stop_signals(void);

/* Says whom they are for; NULL once the recorder is about to be freed. */
void direct_stop_signals(struct sm_recorder *recorder);

/* Gives the command's status as a shell would. With `ends_it`, it gets a SIGTERM if it still
 * runs and has had no signal. */
int wait_for_command(uint32_t pid, bool ends_it);
