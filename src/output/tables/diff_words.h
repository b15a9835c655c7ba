/* The sentences that a table, Markdown, JSON and the program's last line say about changes. */
#pragma once

#include "base/print.h"
#include "profile/verdict.h"

/* Writes text that came from outside, so that it stays text. */
typedef void sm_quoter(struct sm_packer *out, struct sm_text text);

/* "+1.25%", of the earlier total; nothing if there is none. */
void sm_put_percent(struct sm_packer *out, const struct sm_changes *changes, double value);
/* "±1.25%", likewise. */
void sm_put_margin(struct sm_packer *out, const struct sm_changes *changes, double margin);

/* Lines that give the totals and the counts, and say what the margins are. */
void sm_put_summary(struct sm_packer *out, const struct sm_changes *changes, sm_quoter *quote,
		    const char *bullet);

/* One line, without its end. */
void sm_put_reason(struct sm_packer *out, const struct sm_changes *changes,
		   const struct sm_judgement *judgement, sm_quoter *quote);
