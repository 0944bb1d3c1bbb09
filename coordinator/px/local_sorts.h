/* local_sorts.h: the sorts that merge joins and row numbering need. Each worker sorts the rows that
 * it has, so they are added once the rows have been distributed. */
#pragma once
#include "proto/plan.h"

void add_local_sorts(Plan *plan);
