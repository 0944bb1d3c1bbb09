/* nodes.h: making plan nodes, and small questions about them. */
#pragma once
#include "coordinator/optimize/context.h"

typedef LIST(JoinKey) JoinKeyList;

static inline bool columns_contain(const ColumnList *columns, ColumnId column)
{
    return column_any_position(columns, column) != SIZE_MAX;
}

static inline bool node_gives(const PlanNode *node, ColumnId column)
{
    return columns_contain(&node->outputs, column);
}

static inline bool node_is_empty(const PlanNode *node)
{
    return node->kind == PLAN_VALUES && node->values.row_count == 0;
}

static inline bool sort_has_window(const SortNode *sort)
{
    return sort->window.limit != NO_LIMIT || sort->window.offset > 0;
}

static inline bool join_gives_right_columns(JoinKind kind)
{
    return kind != JOIN_SEMI && kind != JOIN_ANTI && kind != JOIN_MARK;
}

/* Whether the rows of that input that have no match play no part in the result. */
static inline bool join_drops_unmatched(JoinKind kind, size_t input)
{
    return input == 0 ? kind == JOIN_INNER || kind == JOIN_SEMI : kind != JOIN_FULL;
}

static inline bool is_column_equality(const Expr *condition)
{
    return condition->kind == EXPR_COMPARE && condition->comparison == COMPARE_EQUAL &&
           condition->arguments.items[0]->kind == EXPR_COLUMN &&
           condition->arguments.items[1]->kind == EXPR_COLUMN;
}

/* Whether it compares a bare column with a constant, or with a list of them. */
bool is_constant_comparison(const Expr *condition);

/* Appends the column unless it is there; returns whether it did. */
bool columns_add(Arena *arena, ColumnList *columns, ColumnId column);
/* A new column that is described as `model` is. */
ColumnId column_like(Optimizer *optimizer, ColumnId model);
/* A new column for the expression's value. */
ColumnId column_for(Optimizer *optimizer, const Expr *expr);

/* The expression that defines the column, or NULL. */
const Expr *assignment_find(const AssignmentList *assignments, ColumnId column);
/* The expression in terms of what the assignments read, or NULL if that is far larger: nested
 * projections could otherwise double it at every level. */
const Expr *assignments_inline(Optimizer *optimizer, const AssignmentList *assignments,
                               const Expr *expr);

/* Lists all that a filter, projection, join, aggregate, sort or limit can give. Returns it. */
PlanNode *node_refresh_outputs(Optimizer *optimizer, PlanNode *node);

/* These two give the input itself if there is nothing to do. */
PlanNode *node_filter(Optimizer *optimizer, PlanNode *input, ExprList conditions);
PlanNode *node_project(Optimizer *optimizer, PlanNode *input, AssignmentList assignments);
PlanNode *node_join(Optimizer *optimizer, JoinKind kind, PlanNode *left, PlanNode *right);
/* One row of no columns. */
PlanNode *node_single_row(Optimizer *optimizer);
/* No rows, in place of the node. */
PlanNode *node_empty(Optimizer *optimizer, const PlanNode *node);

/* Whether the condition equates a value of the join's left input with one of its right. */
bool join_key_of(const PlanNode *join, const Expr *condition, JoinKey *key);
/* The join's keys, and those that are still among its conditions. */
JoinKeyList join_equalities(Optimizer *optimizer, const PlanNode *join);
