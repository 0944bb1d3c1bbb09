/* plan_copy.h: copies a subtree of a bound plan, so that both may stand in one statement. */
#pragma once
#include "proto/plan.h"

/* From the columns that a subtree defines to those of its copy. */
typedef struct ColumnMap {
    ColumnId *columns;
    size_t count;
} ColumnMap;

/* Every column that the subtree defines gets a fresh id in the copy; columns that it only refers
 * to keep theirs. The copy's `outputs` are in the order of the original's. Fills in *map. */
RETURNS_NONNULL PlanNode *plan_copy(Plan *plan, const PlanNode *subtree, ColumnMap *map);

/* A column that the subtree does not define maps to itself. */
static inline ColumnId column_map_find(const ColumnMap *map, ColumnId column)
{
    return column < map->count ? map->columns[column] : column;
}

RETURNS_NONNULL const Expr *column_map_expr(Plan *plan, const ColumnMap *map, const Expr *expr);
/* Renames the columns of one node, in place. */
void column_map_node(Plan *plan, const ColumnMap *map, PlanNode *node);

/* Maps each of the plan's present columns to itself. */
ColumnMap column_map_identity(Plan *plan);
