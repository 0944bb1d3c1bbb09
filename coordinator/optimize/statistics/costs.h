/* costs.h: the executor's time, in nanoseconds on one core. */
#pragma once
#include "coordinator/optimize/context.h"

#define FETCH_NS 0.4     /* reading a narrow value in a scan */
#define CONDITION_NS 2.0 /* checking a condition on a pair of rows */

/* A join filter that would pass more of the rows than this is not made. */
#define FILTER_MAX_PASS 0.9

/* Keeping one value in a join table or a group. */
double payload_ns(Type type);

/* Testing one row against a join filter on a key with that estimate. */
double filter_test_ns(const ColumnEstimate *key);

typedef struct JoinWork {
    double build_rows, probe_rows;
    double pairs;      /* with equal keys, or all of them if there are no keys */
    double payload_ns; /* per build row */
    size_t key_count, condition_count;
    bool has_text_key, is_build_sorted, is_probe_sorted;
} JoinWork;

double join_build_ns(const JoinWork *work);
double join_probe_ns(const JoinWork *work);

typedef struct AggregateWork {
    double rows, groups;
    double keys_ns; /* the sum of their payload_ns */
    size_t aggregate_count;
    bool is_sorted;
} AggregateWork;

double aggregate_ns(const AggregateWork *work);

/* Sets the node's cost from its rows and its inputs'. A scan's is set with its rows. */
void estimate_cost(Optimizer *optimizer, PlanNode *node);

/* The subtree's cost, less what its scans would spend even if a filter dropped every row. */
double reducible_ns(const PlanNode *node);
double subtree_ns(const PlanNode *node);

/* Puts first the conditions that drop most rows for their cost, and last, as they were, those that
 * can fail. There is a selectivity for each. Returns the cost per row that they are given. */
double order_conditions(Optimizer *optimizer, ExprList *conditions, const double *selectivities);
