/* constant_insert.h: an INSERT of a few constant rows needs no planning and no server. */
#pragma once
#include "proto/plan.h"

/* False unless the bound plan is such an INSERT, of rows that its table takes. */
bool constant_insert_rows(const Plan *plan, LooseRowList *out);
