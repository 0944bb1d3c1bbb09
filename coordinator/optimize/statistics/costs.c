#include "coordinator/optimize/statistics/costs.h"

#include "common/expressions/evaluator.h"
#include "common/expressions/function.h"
#include "coordinator/optimize/plan_columns.h"
#include "coordinator/optimize/scans/csv_scans.h"
#include "proto/export_node.h"
#include "proto/join_bounds.h"

#include <math.h>
#include <stdlib.h>

#define STEP_NS 0.4      /* one operation on narrow values */
#define TEXT_STEP_NS 4.0 /* one on text that is not dictionary-coded */
#define ROW_CALL_NS 5.0  /* a function that is called for each row */
#define PRINT_NS 15.0    /* making text of something else */
#define CODED_TEXT_MAX_BYTES 3.0

#define PAYLOAD_NS 2.0
#define TEXT_PAYLOAD_NS 6.0
#define BUILD_NS 6.0
#define CACHED_LOOKUP_NS 2.0
#define JOIN_MISS_NS 8.0
#define GROUP_MISS_NS 14.0
#define NEW_GROUP_NS 4.0
#define PAIR_NS 1.0
/* In a table of this many entries, half of the lookups miss the cache. */
#define HALF_CACHED_ENTRIES 4e5

#define CACHED_BITMAP_BITS 8e6
#define CACHED_BITMAP_NS 0.6
#define UNCACHED_BITMAP_NS 2.0

#define SORT_COMPARE_NS 2.0
#define LOAD_VALUE_NS 15.0

double payload_ns(Type type)
{
    return type_class(type) == CLASS_TEXT ? TEXT_PAYLOAD_NS : PAYLOAD_NS;
}

double filter_test_ns(const ColumnEstimate *key)
{
    const bool is_cached = key->is_sorted || key->max - key->min < CACHED_BITMAP_BITS;
    return is_cached ? CACHED_BITMAP_NS : UNCACHED_BITMAP_NS;
}

static double miss_chance(double entries)
{
    return entries / (entries + HALF_CACHED_ENTRIES);
}

static double key_factor(const JoinWork *work)
{
    return work->key_count > 1 || work->has_text_key ? 2 : 1;
}

static double join_miss_chance(const JoinWork *work, bool is_sorted)
{
    return is_sorted && work->key_count == 1 ? 0 : miss_chance(work->build_rows);
}

double join_build_ns(const JoinWork *work)
{
    const double insert_ns =
        BUILD_NS + JOIN_MISS_NS * join_miss_chance(work, work->is_build_sorted);
    return work->build_rows * (insert_ns * key_factor(work) + work->payload_ns);
}

double join_probe_ns(const JoinWork *work)
{
    const double misses = join_miss_chance(work, work->is_probe_sorted);
    const double lookup_ns = (CACHED_LOOKUP_NS + JOIN_MISS_NS * misses) * key_factor(work);
    const double pair_ns =
        PAIR_NS + work->payload_ns * misses / 2 + CONDITION_NS * (double)work->condition_count;
    return (work->key_count > 0 ? work->probe_rows * lookup_ns : 0) + work->pairs * pair_ns;
}

double aggregate_ns(const AggregateWork *work)
{
    const double misses = work->is_sorted ? 0 : miss_chance(work->groups);
    const double row_ns = work->keys_ns * (1 + misses) / 2 + GROUP_MISS_NS * misses +
                          STEP_NS * (double)(work->aggregate_count + 1);
    return work->rows * row_ns + work->groups * (NEW_GROUP_NS + work->keys_ns);
}

static bool reads_plain_text(const Plan *plan, const Expr *expr)
{
    return expr->kind == EXPR_COLUMN && type_class(expr->type) == CLASS_TEXT &&
           estimate_column_bytes(plan, expr->column) > CODED_TEXT_MAX_BYTES;
}

/* Without that of its arguments. */
static double step_ns(const Expr *expr)
{
    const bool is_computed = expr->kind == EXPR_CALL || expr->kind == EXPR_CAST;
    if (!is_computed || type_class(expr->arguments.items[0]->type) == CLASS_TEXT)
        return STEP_NS;
    if (type_class(expr->type) == CLASS_TEXT)
        return PRINT_NS;
    return expr->kind == EXPR_CALL && expr->function->run_row != NULL ? ROW_CALL_NS : STEP_NS;
}

static double expr_ns(const Plan *plan, const Expr *expr)
{
    if (expr->arguments.count == 0)
        return reads_plain_text(plan, expr) ? TEXT_STEP_NS : 0;
    double cost = step_ns(expr);
    FOR_EACH (argument, &expr->arguments)
        cost += expr_ns(plan, *argument);
    return cost;
}

static double assignments_ns(const Plan *plan, const AssignmentList *assignments)
{
    double cost = 0;
    FOR_EACH (assignment, assignments)
        cost += expr_ns(plan, assignment->expr);
    return cost;
}

static double join_node_ns(const Plan *plan, const PlanNode *node)
{
    const PlanNode *build = plan_input_in_turn(node, 0);
    JoinWork work = {.build_rows = build->estimated_rows,
                     .probe_rows = plan_input_in_turn(node, 1)->estimated_rows,
                     .pairs = node->estimated_rows,
                     .key_count = node->join.keys.count,
                     .condition_count = node->conditions.count};
    if (work.key_count == 0 && join_bounds(plan->arena, node).count > 0)
        work.pairs += (work.build_rows + work.probe_rows) * log2(work.build_rows + 2);
    else if (work.key_count == 0)
        work.pairs = work.build_rows * work.probe_rows;
    FOR_EACH (key, &node->join.keys)
        work.has_text_key |= type_class(key->sides[0]->type) == CLASS_TEXT;
    FOR_EACH (column, &build->outputs)
        work.payload_ns += payload_ns(plan_column_type(plan, *column));
    return join_build_ns(&work) + join_probe_ns(&work);
}

static double aggregate_node_ns(const Plan *plan, const PlanNode *node)
{
    AggregateWork work = {.rows = node->inputs.items[0]->estimated_rows,
                          .groups = node->estimated_rows,
                          .aggregate_count = node->aggregate.aggregates.count,
                          .is_sorted = node->aggregate.is_input_sorted};
    double exprs_ns = assignments_ns(plan, &node->aggregate.keys);
    FOR_EACH (key, &node->aggregate.keys)
        work.keys_ns += payload_ns(key->expr->type);
    FOR_EACH (aggregate, &node->aggregate.aggregates)
        exprs_ns += aggregate->argument != NULL ? expr_ns(plan, aggregate->argument) : 0;
    return aggregate_ns(&work) + work.rows * exprs_ns;
}

static double sort_ns(const PlanNode *node, double input_rows)
{
    const double kept = fmin(node->estimated_rows + (double)node->sort.window.offset, input_rows);
    return input_rows * SORT_COMPARE_NS +
           kept * (SORT_COMPARE_NS * log2(kept + 1) + PAYLOAD_NS * (double)node->outputs.count);
}

static double window_ns(const PlanNode *node, double input_rows)
{
    const size_t passes = node->window.calls.count + node->outputs.count;
    const bool sorts = node->window.keys.count > 0 && !node->window.is_partial;
    return input_rows *
           (PAYLOAD_NS * (double)passes + SORT_COMPARE_NS * (sorts ? log2(input_rows + 2) : 1));
}

static size_t written_column_count(const LoadNode *load)
{
    const ChangeNode *change = load->change;
    return change == NULL || change->inserts ? load->columns.count : change->assigned.count + 1;
}

static double node_ns(const Plan *plan, const PlanNode *node)
{
    const double rows = node->estimated_rows;
    const double input_rows = node->inputs.count > 0 ? node->inputs.items[0]->estimated_rows : 0;
    switch (node->kind) {
    case PLAN_SCAN:
        return node->estimated_cost_ns;
    case PLAN_CSV:
        return csv_scan_cost_ns(node);
    case PLAN_FILTER: {
        double row_ns = CACHED_BITMAP_NS * (double)node->filter_uses.count;
        FOR_EACH (condition, &node->conditions)
            row_ns += expr_ns(plan, *condition);
        return input_rows * row_ns;
    }
    case PLAN_PROJECT:
        return rows * assignments_ns(plan, &node->project);
    case PLAN_JOIN:
        return join_node_ns(plan, node);
    case PLAN_AGGREGATE:
        return aggregate_node_ns(plan, node);
    case PLAN_WINDOW:
        return window_ns(node, input_rows);
    case PLAN_SORT:
        return sort_ns(node, input_rows);
    case PLAN_MATERIALIZE:
        return rows * PAYLOAD_NS * (double)node->outputs.count;
    case PLAN_EXPORT:
        return input_rows * LOAD_VALUE_NS * (double)node->export->columns.count;
    case PLAN_LOAD:
        return input_rows * LOAD_VALUE_NS * (double)written_column_count(&node->load);
    default:
        return rows * STEP_NS;
    }
}

void estimate_cost(Optimizer *optimizer, PlanNode *node)
{
    node->estimated_cost_ns = node_ns(optimizer->plan, node);
}

double subtree_ns(const PlanNode *node)
{
    double cost = node->estimated_cost_ns;
    FOR_EACH (input, &node->inputs)
        cost += subtree_ns(*input);
    return cost;
}

double reducible_ns(const PlanNode *node)
{
    if (node->kind == PLAN_SCAN)
        return fmax(node->estimated_cost_ns - FETCH_NS * (double)node->scan.table->row_count, 0);
    double cost = node->inputs.count > 0 ? node->estimated_cost_ns : 0;
    FOR_EACH (input, &node->inputs)
        cost += reducible_ns(*input);
    return cost;
}

typedef struct RankedCondition {
    const Expr *condition;
    double cost_ns, selectivity, rank;
    size_t position;
} RankedCondition;

static int compare_ranks(const void *first, const void *second)
{
    const RankedCondition *left = first;
    const RankedCondition *right = second;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return left->position < right->position ? -1 : 1;
}

double order_conditions(Optimizer *optimizer, ExprList *conditions, const double *selectivities)
{
    const double least_dropped = 1e-6;
    RankedCondition *ranked = ARENA_ARRAY(optimizer->arena, RankedCondition, conditions->count);
    for (size_t index = 0; index < conditions->count; index++) {
        const Expr *condition = conditions->items[index];
        const double cost_ns = expr_ns(optimizer->plan, condition);
        const double rank = cost_ns / fmax(1 - selectivities[index], least_dropped);
        ranked[index] = (RankedCondition){condition, cost_ns, selectivities[index],
                                          expr_can_fail(condition) ? HUGE_VAL : rank, index};
    }
    qsort(ranked, conditions->count, sizeof *ranked, compare_ranks);

    double cost_ns = 0;
    double reaching = 1;
    for (size_t index = 0; index < conditions->count; index++) {
        conditions->items[index] = ranked[index].condition;
        cost_ns += reaching * ranked[index].cost_ns;
        reaching *= ranked[index].selectivity;
    }
    return cost_ns;
}
