#include "coordinator/optimize/statistics/estimates.h"

#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/plan_columns.h"
#include "coordinator/optimize/scans/csv_scans.h"
#include "coordinator/optimize/statistics/costs.h"

#include <math.h>

#define MOST_ROWS 1e30
#define UNKNOWN_DOMAIN 100
#define LEAST_UNMATCHED_FRACTION 0.1
#define LARGEST_HINT 9e18

double clamp_rows(long double rows)
{
    if (rows > MOST_ROWS)
        return MOST_ROWS;
    return rows >= 1 ? (double)rows : 1;
}

double estimate_groups(double rows, double combinations)
{
    const double possible = clamp_rows(combinations);
    return clamp_rows(-possible * expm1(-rows / possible));
}

void estimate_include(ColumnEstimate *estimate, Type type, Value value)
{
    if (value.is_null || type_class(type) == CLASS_TEXT)
        return;
    const double number = type_class(type) == CLASS_REAL ? value.real : (double)value.exact;
    if (!isfinite(number))
        return;
    estimate->min = estimate->has_range ? fmin(estimate->min, number) : number;
    estimate->max = estimate->has_range ? fmax(estimate->max, number) : number;
    estimate->has_range = true;
}

void estimate_define(Optimizer *optimizer, ColumnId column, ColumnEstimate estimate)
{
    estimate.domain = clamp_rows(estimate.domain);
    estimate.distinct = clamp_rows(fmin(estimate.distinct, estimate.domain));
    column_facts(optimizer, column)->estimate = estimate;

    PlanColumn *described = &optimizer->plan->columns.items[column];
    described->distinct_count = estimate.distinct;
    described->has_range = estimate.has_range && !estimate.is_range_guessed &&
                           type_class(described->type) == CLASS_EXACT &&
                           fmax(-estimate.min, estimate.max) < LARGEST_HINT;
    described->min = described->has_range ? (int64_t)estimate.min : 0;
    described->max = described->has_range ? (int64_t)estimate.max : 0;
}

static ColumnEstimate all_different(double rows)
{
    return (ColumnEstimate){.domain = rows, .distinct = rows, .table_rows = rows};
}

ColumnEstimate estimate_at_definition(Optimizer *optimizer, ColumnId column)
{
    const ColumnEstimate estimate = column_facts(optimizer, column)->estimate;
    return estimate.domain > 0 ? estimate : all_different(UNKNOWN_DOMAIN);
}

static ColumnEstimate after_filter(Optimizer *optimizer, const PlanNode *filter, ColumnId column,
                                   ColumnEstimate estimate)
{
    Scope scope = {.optimizer = optimizer};
    LIST_APPEND(optimizer->arena, &scope.restrictions, (Restriction){column, estimate});
    FOR_EACH (condition, &filter->conditions)
        if (is_constant_comparison(*condition) &&
            (*condition)->arguments.items[0]->column == column)
            scope_restrict(&scope, *condition);
    return scope.restrictions.items[0].estimate;
}

static ColumnEstimate after_join(Optimizer *optimizer, const PlanNode *node, size_t side,
                                 ColumnId column, ColumnEstimate estimate)
{
    estimate.is_sorted &= side != node->join.build_input;
    if (!join_drops_unmatched(node->join.kind, side))
        return estimate;
    FOR_EACH (key, &node->join.keys) {
        const Expr *other = key->sides[1 - side];
        if (key->sides[side]->kind != EXPR_COLUMN || key->sides[side]->column != column ||
            other->kind != EXPR_COLUMN || key->nulls_match)
            continue;
        const ColumnEstimate partner =
            estimate_column(optimizer, node->inputs.items[1 - side], other->column);
        estimate.null_fraction = 0;
        const double matched = estimate.domain * match_fraction(&partner, &estimate);
        estimate.distinct = clamp_rows(fmin(estimate.distinct, matched));
        break;
    }
    return estimate;
}

ColumnEstimate estimate_column(Optimizer *optimizer, const PlanNode *node, ColumnId column)
{
    size_t side = 0;
    while (side < node->inputs.count && !node_gives(node->inputs.items[side], column))
        side++;
    ColumnEstimate estimate = side < node->inputs.count
                                  ? estimate_column(optimizer, node->inputs.items[side], column)
                                  : estimate_at_definition(optimizer, column);
    if (node->kind == PLAN_FILTER)
        estimate = after_filter(optimizer, node, column, estimate);
    else if (node->kind == PLAN_JOIN && side < node->inputs.count)
        estimate = after_join(optimizer, node, side, column, estimate);
    else if (node->kind != PLAN_SCAN && node->kind != PLAN_PROJECT)
        estimate.is_sorted = false;
    estimate.distinct = fmin(estimate.distinct, clamp_rows(node->estimated_rows));
    return estimate;
}

JoinMatch estimate_match(const Scope *scope, const PlanNode *join)
{
    Optimizer *optimizer = scope->optimizer;
    JoinMatch match = {.key_matches = join->inputs.items[1]->estimated_rows, .fraction = 1};
    const JoinKeyList keys = join_equalities(optimizer, join);
    KeyEstimateList estimates = {0};
    FOR_EACH (key, &keys) {
        const KeyEstimate pair = {
            {estimate_expr(scope, key->sides[0]), estimate_expr(scope, key->sides[1])}};
        match.key_matches *= (double)equality_selectivity(
            (const ColumnEstimate *[]){&pair.sides[0], &pair.sides[1]}, 2);
        match.fraction *= match_fraction(&pair.sides[1], &pair.sides[0]);
        LIST_APPEND(optimizer->arena, &estimates, pair);
    }
    match.key_matches *= composite_key_correction(&estimates);
    match.matches = match.key_matches;
    FOR_EACH (condition, &join->conditions)
        if (!join_key_of(join, *condition, &(JoinKey){0}))
            match.matches *= condition_selectivity(scope, *condition);
    match.fraction = fmin(match.fraction, match.matches);
    return match;
}

double join_growth(JoinKind kind, const JoinMatch *match)
{
    switch (kind) {
    case JOIN_INNER:
        return match->matches;
    case JOIN_LEFT:
    case JOIN_FULL:
        return match->matches + 1 - match->fraction;
    case JOIN_SEMI:
        return match->fraction;
    case JOIN_ANTI:
        return fmax(1 - match->fraction, LEAST_UNMATCHED_FRACTION);
    default:
        return 1;
    }
}

static double join_rows(const Scope *scope, const PlanNode *node)
{
    const JoinMatch match = estimate_match(scope, node);
    const double rows =
        node->inputs.items[0]->estimated_rows * join_growth(node->join.kind, &match);
    return node->join.kind == JOIN_FULL ? fmax(rows, node->inputs.items[1]->estimated_rows) : rows;
}

static double filter_rows(Scope *scope, PlanNode *node)
{
    double rows = node->inputs.items[0]->estimated_rows;
    double *selectivities = ARENA_ARRAY(scope->optimizer->arena, double, node->conditions.count);
    for (size_t index = 0; index < node->conditions.count; index++) {
        selectivities[index] = scope_restrict(scope, node->conditions.items[index]);
        rows *= selectivities[index];
    }
    order_conditions(scope->optimizer, &node->conditions, selectivities);
    return rows;
}

static double values_rows(Optimizer *optimizer, const ValuesNode *values)
{
    const size_t width = values->columns.count;
    for (size_t index = 0; index < width; index++) {
        const ColumnId column = values->columns.items[index];
        ColumnEstimate estimate = all_different((double)values->row_count);
        for (size_t row = 0; row < values->row_count; row++)
            estimate_include(&estimate, plan_column_type(optimizer->plan, column),
                             values->values[row * width + index]);
        estimate_define(optimizer, column, estimate);
    }
    return (double)values->row_count;
}

static double series_rows(Optimizer *optimizer, const SeriesNode *series)
{
    ColumnEstimate estimate = all_different((double)series->row_count);
    const Int128 last = series->start + (Int128)series->step * ((Int128)series->row_count - 1);
    estimate_include(&estimate, type_of(TYPE_BIGINT), (Value){.exact = series->start});
    estimate_include(&estimate, type_of(TYPE_BIGINT), (Value){.exact = last});
    estimate_define(optimizer, series->column, estimate);
    return (double)series->row_count;
}

static double shared_scan_rows(Optimizer *optimizer, const PlanNode *node)
{
    const PlanNode *shared = optimizer->plan->shared.items[node->shared_scan.index];
    for (size_t index = 0; index < node->outputs.count; index++)
        estimate_define(optimizer, node->outputs.items[index],
                        estimate_column(optimizer, shared, node->shared_scan.sources.items[index]));
    return shared->estimated_rows;
}

/* The inputs are taken to draw on one domain. */
static ColumnEstimate union_column(Optimizer *optimizer, const PlanNode *node, size_t position)
{
    ColumnEstimate all = {.has_range = true, .min = HUGE_VAL, .max = -HUGE_VAL};
    for (size_t input = 0; input < node->inputs.count; input++) {
        const ColumnEstimate part =
            estimate_column(optimizer, node->inputs.items[input],
                            node->union_all.sources.items[input].items[position]);
        all.domain = part.domain <= 1 ? all.domain + 1 : fmax(all.domain, part.domain);
        all.distinct += part.distinct;
        all.table_rows += part.table_rows;
        all.has_range &= part.has_range;
        all.is_range_guessed |= part.is_range_guessed;
        all.min = fmin(all.min, part.min);
        all.max = fmax(all.max, part.max);
    }
    return all;
}

static double union_rows(Optimizer *optimizer, const PlanNode *node)
{
    for (size_t position = 0; position < node->outputs.count; position++)
        estimate_define(optimizer, node->outputs.items[position],
                        union_column(optimizer, node, position));
    double rows = 0;
    FOR_EACH (input, &node->inputs)
        rows += (*input)->estimated_rows;
    return rows;
}

/* Returns the number of combinations of their values. */
static double define_assigned(const Scope *scope, const AssignmentList *assignments)
{
    Plan *plan = scope->optimizer->plan;
    double combinations = 1;
    FOR_EACH (assignment, assignments) {
        const ColumnEstimate estimate = estimate_expr(scope, assignment->expr);
        estimate_define(scope->optimizer, assignment->column, estimate);
        if (assignment->expr->kind == EXPR_COLUMN)
            plan->columns.items[assignment->column].stored_bytes =
                plan->columns.items[assignment->expr->column].stored_bytes;
        combinations = clamp_rows(combinations * estimate.distinct);
    }
    return combinations;
}

static ColumnEstimate aggregate_column(const Scope *scope, const Aggregate *aggregate,
                                       double groups, double group_rows)
{
    ColumnEstimate estimate = all_different(groups);
    estimate.is_range_guessed = true;
    if (aggregate->kind == AGGREGATE_COUNT_ROWS || aggregate->kind == AGGREGATE_COUNT) {
        estimate.has_range = true;
        estimate.min = 1;
        estimate.max = estimate.domain = 2 * group_rows;
        return estimate;
    }
    const ColumnEstimate argument = estimate_expr(scope, aggregate->argument);
    if (aggregate->kind != AGGREGATE_SUM && aggregate->kind != AGGREGATE_SUM_COUNTS)
        return argument;
    estimate.domain = fmin(groups, argument.domain * group_rows);
    estimate.has_range = argument.has_range;
    estimate.min = argument.min * group_rows;
    estimate.max = argument.max * group_rows;
    return estimate;
}

static double aggregate_rows(const Scope *scope, const PlanNode *node)
{
    const double rows = node->inputs.items[0]->estimated_rows;
    const double combinations = define_assigned(scope, &node->aggregate.keys);
    const double groups = node->aggregate.keys.count > 0 ? estimate_groups(rows, combinations) : 1;
    FOR_EACH (aggregate, &node->aggregate.aggregates)
        estimate_define(scope->optimizer, aggregate->column,
                        aggregate_column(scope, aggregate, groups, rows / groups));
    return groups;
}

static double window_rows(const PlanNode *node, LimitNode window)
{
    return fmin(node->inputs.items[0]->estimated_rows - (double)window.offset,
                (double)window.limit);
}

/* Nothing is known of how a recursion grows. */
enum { USUAL_ROUND_ROWS = 100, USUAL_ROUNDS = 10 };

static double recursion_rows(Optimizer *optimizer, const PlanNode *node)
{
    const double rows = USUAL_ROUNDS * fmax(node->inputs.items[0]->estimated_rows,
                                            node->inputs.items[1]->estimated_rows);
    FOR_EACH (column, &node->outputs)
        estimate_define(optimizer, *column, all_different(rows));
    return rows;
}

static double repeat_rows(const Scope *scope, const PlanNode *node)
{
    enum { USUAL_COPIES = 8 };
    const ColumnEstimate count =
        estimate_expr(scope, plan_column_expr(scope->optimizer->plan, node->repeat.count));
    const double copies = count.has_range ? fmax((count.min + count.max) / 2, 1) : USUAL_COPIES;
    estimate_define(scope->optimizer, node->repeat.index, all_different(copies));
    return node->inputs.items[0]->estimated_rows * copies;
}

static double windowed_rows(Optimizer *optimizer, const PlanNode *node)
{
    const PlanNode *input = node->inputs.items[0];
    const WindowNode *window = &node->window;
    const double rows = fmin(input->estimated_rows, 1e15);
    double partitions = 1;
    for (size_t key = 0; key < window->partition_count; key++)
        partitions =
            fmin(rows, partitions * estimate_distinct_count(optimizer->plan, input,
                                                            window->keys.items[key].column));
    const double partition_rows = rows / fmax(partitions, 1);
    FOR_EACH (call, &window->calls)
        if (window_kind_is_rank(call->kind))
            series_rows(optimizer, &(SeriesNode){call->column, 1, 1, (uint64_t)partition_rows + 1});
    if (!window->is_partial)
        return rows;
    /* In a random order, this many rows are among the best so far when they come. */
    return fmin(rows, partitions * window->rank_limit * (1 + log1p(partition_rows)));
}

static double node_rows(Optimizer *optimizer, PlanNode *node)
{
    Scope scope = {optimizer, .nodes = node->inputs};
    switch (node->kind) {
    case PLAN_VALUES:
        return values_rows(optimizer, &node->values);
    case PLAN_SERIES:
        return series_rows(optimizer, &node->series);
    case PLAN_CSV:
        return estimate_csv_rows(optimizer, &node->csv);
    case PLAN_SHARED_SCAN:
        return shared_scan_rows(optimizer, node);
    case PLAN_FILTER:
        return filter_rows(&scope, node);
    case PLAN_PROJECT:
        define_assigned(&scope, &node->project);
        return node->inputs.items[0]->estimated_rows;
    case PLAN_JOIN:
        return join_rows(&scope, node);
    case PLAN_AGGREGATE:
        return aggregate_rows(&scope, node);
    case PLAN_SORT:
        return window_rows(node, node->sort.window);
    case PLAN_LIMIT:
        return window_rows(node, node->limit);
    case PLAN_REPEAT:
        return repeat_rows(&scope, node);
    case PLAN_DRAW:
        estimate_define(optimizer, node->draw.number,
                        (ColumnEstimate){.domain = INT32_MAX,
                                         .distinct = INT32_MAX,
                                         .table_rows = INT32_MAX,
                                         .has_range = true,
                                         .max = INT32_MAX});
        return node->inputs.items[0]->estimated_rows;
    case PLAN_WORKING_SCAN:
        return USUAL_ROUND_ROWS;
    case PLAN_RECURSION:
        return recursion_rows(optimizer, node);
    case PLAN_UNION_ALL:
        return union_rows(optimizer, node);
    case PLAN_WINDOW:
        return windowed_rows(optimizer, node);
    case PLAN_LOAD:
    case PLAN_EXPORT:
        return 1;
    default:
        return node->inputs.items[0]->estimated_rows;
    }
}

PlanNode *estimate_node(Optimizer *optimizer, PlanNode *node)
{
    if (node->kind == PLAN_SCAN) {
        estimate_scan(optimizer, node);
        return node;
    }
    node->estimated_rows = clamp_rows(node_rows(optimizer, node));
    estimate_cost(optimizer, node);
    return node;
}
