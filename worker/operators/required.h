/* required.h: enforces NOT NULL on the values that a load stores. */
#pragma once
#include "common/vectors/vector.h"
#include "proto/plan.h"

MUST_CHECK Status check_required(Arena *scratch, const LoadNode *node, size_t ordinal,
                                 const Vector *values, size_t count, Error *err);
