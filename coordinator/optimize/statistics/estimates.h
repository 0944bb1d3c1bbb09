/* estimates.h: how many rows a node gives, and what its columns hold. Nodes are estimated from the
 * leaves up, without regard to join filters. */
#pragma once
#include "coordinator/optimize/statistics/selectivity.h"

/* Sets the node's rows and cost, given its inputs'. Returns it. */
PlanNode *estimate_node(Optimizer *optimizer, PlanNode *node);

/* Within the range that estimates keep to: at least one row, and far from overflow. */
double clamp_rows(long double rows);

/* How many groups `rows` rows make, if there are `combinations` of their keys. */
double estimate_groups(double rows, double combinations);

ColumnEstimate estimate_column(Optimizer *optimizer, const PlanNode *node, ColumnId column);
ColumnEstimate estimate_at_definition(Optimizer *optimizer, ColumnId column);
/* Records the estimate for a column where it is defined, and in the plan. */
void estimate_define(Optimizer *optimizer, ColumnId column, ColumnEstimate estimate);

/* Widens the range to hold the value, if that is a finite number or a time. */
void estimate_include(ColumnEstimate *estimate, Type type, Value value);

/* What becomes of a join's average left row. */
typedef struct JoinMatch {
    double key_matches; /* right rows with equal keys */
    double matches;     /* those that pass the other conditions too */
    double fraction;    /* the chance that there is one */
} JoinMatch;

/* The scope holds the columns of both sides. */
JoinMatch estimate_match(const Scope *scope, const PlanNode *join);
/* Rows of the result per left row. */
double join_growth(JoinKind kind, const JoinMatch *match);

/* scan_estimates.c: also puts the conditions in their best order. */
void estimate_scan(Optimizer *optimizer, PlanNode *node);
/* The share of an estimated scan's table on which the conditions hold. */
double scan_selectivity(Optimizer *optimizer, const ScanNode *scan, const ExprList *conditions);
