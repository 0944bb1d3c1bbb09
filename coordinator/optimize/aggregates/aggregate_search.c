#include "coordinator/optimize/aggregates/aggregate_search.h"

#include "common/expressions/walk.h"
#include "proto/plan.h"

static uint64_t hash_assignment(const void *item)
{
    return expr_hash(((const Assignment *)item)->expr);
}

static bool assignments_equal(const void *left, const void *right)
{
    return expr_equal(((const Assignment *)left)->expr, ((const Assignment *)right)->expr);
}

static uint64_t hash_aggregate(const void *item)
{
    const Aggregate *aggregate = item;
    return aggregate->kind == AGGREGATE_COUNT_ROWS ? 0 : expr_hash(aggregate->argument);
}

static bool aggregates_equal(const void *left_item, const void *right_item)
{
    const Aggregate *left = left_item;
    const Aggregate *right = right_item;
    return left->kind == right->kind && left->is_distinct == right->is_distinct &&
           (left->kind == AGGREGATE_COUNT_ROWS || expr_equal(left->argument, right->argument));
}

const ItemKind assignment_items = {sizeof(Assignment), hash_assignment, assignments_equal};
const ItemKind aggregate_items = {sizeof(Aggregate), hash_aggregate, aggregates_equal};
