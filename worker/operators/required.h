/* required.h: enforces NOT NULL and CHECK on the values that a load stores. */
#pragma once
#include "common/vectors/vector.h"
#include "proto/plan.h"

MUST_CHECK Status check_required(Arena *scratch, const LoadNode *node, size_t ordinal,
                                 const Vector *values, size_t count, Error *err);
/* `layout` has the columns of the load's input. */
MUST_CHECK Status check_conditions(Arena *scratch, const LoadNode *node, const ColumnList *layout,
                                   const Batch *input, Error *err);
