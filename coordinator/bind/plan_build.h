/* plan_build.h: makes plan nodes. While a statement is bound, only the nodes that define their
 * `outputs` list any, so that nodes can be rearranged freely; fill_outputs completes the rest. */
#pragma once
#include "coordinator/bind/binding.h"

/* One row with no columns. */
PlanNode *make_single_row(Binder *binder);
/* Filters by the terms of `condition`. Gives the input itself if that is TRUE. */
PlanNode *make_filter(Binder *binder, PlanNode *input, const Expr *condition);
/* `conditions` may be NULL. */
PlanNode *make_join(Binder *binder, JoinKind kind, PlanNode *left, PlanNode *right,
                    const ExprList *conditions);
PlanNode *make_limit(Binder *binder, PlanNode *input, LimitNode window);
PlanNode *make_repeat(Binder *binder, PlanNode *input, const Expr *count);

/* A column for each expression, with no repeats. Puts a projection on *node if any is new. */
ColumnList project_columns(Binder *binder, PlanNode **node, const ExprList *exprs);
/* Puts a step on *node that gives each combination of the values once, in the returned columns. */
ColumnList distinct_columns(Binder *binder, PlanNode **node, const ExprList *exprs);

ColumnId add_assignment(Binder *binder, AssignmentList *assignments, const Expr *expr);
/* These two reuse an equal key or aggregate, if the node has one. */
ColumnId add_group_key(Binder *binder, PlanNode *node, const Expr *key);
const Expr *add_aggregate(Binder *binder, PlanNode *node, Aggregate aggregate);
/* NULL if the step has no such key, and perhaps if the key has been rewritten in place. */
const Assignment *find_group_key(Binder *binder, const PlanNode *node, const Expr *key);
/* A count that an outer join has made NULL for want of a group is 0. */
const Expr *count_or_zero(Binder *binder, ColumnId count);

ExprList column_exprs(Binder *binder, const ColumnList *columns);
ExprList relation_exprs(Binder *binder, const Relation *relation);
/* Points the relation's names at other columns. */
void relation_set_columns(Relation *relation, const ColumnList *columns);

/* Every column that the node can give, sorted. */
ColumnList given_columns(Binder *binder, const PlanNode *node);
/* The columns that the subtree uses and does not define, sorted. */
ColumnList free_columns(Binder *binder, const PlanNode *node);
/* Those of `columns` that the node can give. */
ColumnList columns_given_by(Binder *binder, const PlanNode *node, const ColumnList *columns);

MUST_CHECK Status fill_outputs(Binder *binder, PlanNode *root);

static inline bool is_keyless_aggregate(const PlanNode *node)
{
    return node->kind == PLAN_AGGREGATE && node->aggregate.keys.count == 0;
}

static inline bool aggregate_is_count(const Aggregate *aggregate)
{
    return aggregate->kind == AGGREGATE_COUNT_ROWS || aggregate->kind == AGGREGATE_COUNT ||
           aggregate->kind == AGGREGATE_SUM_COUNTS;
}
