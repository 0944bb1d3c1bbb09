/* origins.h: which of a result's columns are a table's own. Drivers ask the catalog about those. */
#pragma once
#include "coordinator/result.h"
#include "proto/plan.h"

/* One for each output of a bound plan's root, in the arena. */
RETURNS_NONNULL const ColumnOrigin *find_origins(Arena *arena, const PlanNode *root);
