/* index_steps.h: what a plan's table calls the steps that read and write indexes. */
#pragma once
#include "proto/plan.h"

/* Of a PLAN_SCAN. One that reads through an index has a second line, for the index. */
RETURNS_NONNULL const char *scan_operation(Arena *arena, const PlanNode *node);
RETURNS_NONNULL const char *index_access_operation(const IndexAccess *access);
