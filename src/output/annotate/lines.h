/* A listing's source lines as text, with the inlined calls that matter. */
#pragma once

#include "output/annotate/sheet.h"

void sm_sheet_put_lines(struct sm_sheet *sheet);
