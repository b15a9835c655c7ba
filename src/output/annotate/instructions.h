/* A listing's instructions as text, between their source lines. */
#pragma once

#include "output/annotate/sheet.h"

void sm_sheet_put_instructions(struct sm_sheet *sheet);
