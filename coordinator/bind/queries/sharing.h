/* sharing.h: subplans that are needed more than once, by materialising or by copying them. */
#pragma once
#include "coordinator/bind/binding.h"
#include "coordinator/optimize/plan_copy.h"

/* Moves a subtree that has no free columns to plan->shared, and turns *node into a scan of it that
 * gives `columns`. Copies of that scan read the same rows. */
void share_subtree(Binder *binder, PlanNode *node, ColumnList columns);

/* Shares the subtree if reading it back should cost less than computing it again. */
void share_if_costly(Binder *binder, PlanNode *node);

/* A copy that gives the same rows as rows->base: steps whose result may differ from run to run
 * are shared, not copied. */
MUST_CHECK Status duplicate_rows(Binder *binder, const Rows *rows, int32_t position, ColumnMap *map,
                                 PlanNode **out);

/* Whether two runs over the same rows may give different values. */
bool aggregate_may_vary(const Aggregate *aggregate);

/* Once plan->root is set: inlines the shared subplans that have one reader, drops those that have
 * none, and fills in every node's outputs. */
MUST_CHECK Status finish_plan(Binder *binder);
