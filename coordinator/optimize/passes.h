/* passes.h: the optimizer's passes, in the order that they run. One that returns a node may
 * replace the root of the subtree, by one that gives at least the same columns. */
#pragma once
#include "coordinator/optimize/context.h"

/* distinct_aggregates.c: may add shared subplans, in any order. */
PlanNode *rewrite_distinct_aggregates(Optimizer *optimizer, PlanNode *node);

/* shared_plans.c */
void inline_shared_plans(Optimizer *optimizer);
/* Drops those that nobody reads, and puts each before its readers. */
void order_shared_plans(Optimizer *optimizer);

/* windows.c: a bare row_number over a sorted subquery follows its order, and keeps it. */
PlanNode *number_rows_in_order(Optimizer *optimizer, PlanNode *node);

/* sorts.c: afterwards, every sort has its window. */
PlanNode *place_sorts(Optimizer *optimizer, PlanNode *node);

/* projections.c */
void remove_renames(Optimizer *optimizer);
PlanNode *merge_projections(Optimizer *optimizer, PlanNode *node);

/* pushdown.c: applies `conditions` to the node's rows, and moves them and all others down. */
PlanNode *push_conditions(Optimizer *optimizer, PlanNode *node, ExprList conditions);

/* shared_conditions.c */
void restrict_shared_plans(Optimizer *optimizer);

/* prune.c */
void prune_columns(Optimizer *optimizer);

/* file_scans.c */
PlanNode *prepare_file_scans(Optimizer *optimizer, PlanNode *node);

/* windows.c */
PlanNode *add_rank_filters(Optimizer *optimizer, PlanNode *node);

/* join_order.c: orders joins and simplifies aggregates from the leaves up, estimating each node. */
PlanNode *order_joins(Optimizer *optimizer, PlanNode *node);

/* recursions.c: adds shared subplans, in any order. */
PlanNode *shape_recursions(Optimizer *optimizer, PlanNode *node);

/* semi_join_reduction.c */
PlanNode *reduce_build_sides(Optimizer *optimizer, PlanNode *node);

/* first_groups.c */
PlanNode *keep_first_groups(Optimizer *optimizer, PlanNode *node);

/* partitions.c */
PlanNode *prune_partitions(Optimizer *optimizer, PlanNode *node);

/* join_filters.c */
PlanNode *add_join_filters(Optimizer *optimizer, PlanNode *node);

/* sorts.c */
PlanNode *add_top_n_filters(Optimizer *optimizer, PlanNode *node);

/* one_sided_conditions.c; it runs last, since other passes look for columns among the keys. */
PlanNode *fold_one_sided_conditions(Optimizer *optimizer, PlanNode *node);

/* indexes.c: goes last, since it ties a scan to the join above it. */
PlanNode *choose_indexes(Optimizer *optimizer, PlanNode *node);
/* Whether an index could find the probe rows of the join's keys. */
bool join_could_use_index(Optimizer *optimizer, PlanNode *join);
