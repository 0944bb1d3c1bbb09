/* predicates.h: the conditions of plan nodes, as text. */
#pragma once
#include "proto/plan.h"

typedef struct ColumnLabels {
    const Plan *plan;
    const char **tables; /* by ColumnId: the alias or table that it is scanned from, or NULL */
} ColumnLabels;

/* All of these allocate from the plan's arena. */
ColumnLabels column_labels(const Plan *plan);

/* A join's keys as access(...), then any conditions as filter(...). */
NameList node_predicates(ColumnLabels *labels, const PlanNode *node);

/* A name as plans show it: in upper case. */
RETURNS_NONNULL const char *plan_display_name(const Plan *plan, const char *name);
