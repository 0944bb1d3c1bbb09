#include "coordinator/optimize/properties.h"

#include "common/expressions/walk.h"
#include "coordinator/optimize/nodes.h"

/* NULLs */

typedef struct Place {
    Optimizer *optimizer;
    const PlanNode *node;
} Place;

static bool column_may_be_null(Optimizer *optimizer, const PlanNode *node, ColumnId column);

static bool place_may_be_null(void *context, ColumnId column)
{
    const Place *place = context;
    return column_may_be_null(place->optimizer, place->node, column);
}

bool may_be_null_at(Optimizer *optimizer, const PlanNode *node, const Expr *expr)
{
    return expr_may_be_null(expr, place_may_be_null, &(Place){optimizer, node});
}

/* Looks through renames alone, so that the work does not multiply down a chain of projections. */
static bool input_may_be_null(Optimizer *optimizer, const PlanNode *node, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return column_may_be_null(optimizer, node->inputs.items[0], expr->column);
    return expr->kind != EXPR_CONSTANT || expr->value.is_null;
}

static bool aggregate_may_be_null(Optimizer *optimizer, const PlanNode *node, ColumnId column)
{
    const Expr *key = assignment_find(&node->aggregate.keys, column);
    if (key != NULL)
        return input_may_be_null(optimizer, node, key);
    FOR_EACH (aggregate, &node->aggregate.aggregates) {
        if (aggregate->column != column)
            continue;
        if (aggregate_merge_kind(aggregate->kind) == AGGREGATE_SUM_COUNTS)
            return false;
        return node->aggregate.keys.count == 0 ||
               input_may_be_null(optimizer, node, aggregate->argument);
    }
    return true;
}

static bool join_may_be_null(Optimizer *optimizer, const PlanNode *node, ColumnId column)
{
    const JoinKind kind = node->join.kind;
    if (kind == JOIN_MARK && column == node->join.mark)
        return false;
    const size_t side = node_gives(node->inputs.items[0], column) ? 0 : 1;
    const bool is_extended = kind == JOIN_FULL || (side == 1 && kind != JOIN_INNER);
    return is_extended || column_may_be_null(optimizer, node->inputs.items[side], column);
}

static bool column_may_be_null(Optimizer *optimizer, const PlanNode *node, ColumnId column)
{
    switch (node->kind) {
    case PLAN_SCAN: {
        const ColumnStatistics *statistics = column_facts(optimizer, column)->statistics;
        return statistics == NULL || statistics->bounds.has_nulls;
    }
    case PLAN_SERIES:
        return false;
    case PLAN_PROJECT: {
        const Expr *definition = assignment_find(&node->project, column);
        return definition != NULL ? input_may_be_null(optimizer, node, definition)
                                  : column_may_be_null(optimizer, node->inputs.items[0], column);
    }
    case PLAN_FILTER:
    case PLAN_SORT:
    case PLAN_LIMIT:
        return column_may_be_null(optimizer, node->inputs.items[0], column);
    case PLAN_JOIN:
        return join_may_be_null(optimizer, node, column);
    case PLAN_AGGREGATE:
        return aggregate_may_be_null(optimizer, node, column);
    default:
        return true;
    }
}

/* Dependencies between columns */

/* Each nested question is asked once per round of the one around it. */
enum { MAX_NESTED_QUESTIONS = 4 };

typedef struct Closure {
    Optimizer *optimizer;
    ColumnList known;
    unsigned depth;
} Closure;

static bool spread(Closure *closure, const PlanNode *node);

static bool close_over(Closure *closure, const PlanNode *node)
{
    if (closure->depth > MAX_NESTED_QUESTIONS)
        return false;
    for (;;) {
        const size_t before = closure->known.count;
        const bool is_unique = spread(closure, node);
        if (closure->known.count == before)
            return is_unique;
    }
}

static Closure nested_closure(const Closure *outer)
{
    return (Closure){.optimizer = outer->optimizer, .depth = outer->depth + 1};
}

static void learn(Closure *closure, ColumnId column)
{
    columns_add(closure->optimizer->arena, &closure->known, column);
}

static void learn_all(Closure *closure, const ColumnList *columns)
{
    FOR_EACH (column, columns)
        learn(closure, *column);
}

static void spread_equality(Closure *closure, const Expr *const *sides)
{
    for (size_t side = 0; side < 2; side++)
        if (sides[side]->kind == EXPR_COLUMN && expr_uses_only(sides[1 - side], &closure->known))
            learn(closure, sides[side]->column);
}

static void spread_conditions(Closure *closure, const PlanNode *node)
{
    FOR_EACH (condition, &node->conditions)
        if ((*condition)->kind == EXPR_COMPARE && (*condition)->comparison == COMPARE_EQUAL)
            spread_equality(closure, (*condition)->arguments.items);
    if (node->kind == PLAN_JOIN)
        FOR_EACH (key, &node->join.keys)
            spread_equality(closure, key->sides);
}

/* Returns whether all the assigned columns are known. */
static bool spread_assignments(Closure *closure, const AssignmentList *assignments)
{
    bool knows_all = true;
    FOR_EACH (assignment, assignments) {
        if (expr_uses_only(assignment->expr, &closure->known))
            learn(closure, assignment->column);
        else if (!columns_contain(&closure->known, assignment->column))
            knows_all = false;
        else if (assignment->expr->kind == EXPR_COLUMN)
            learn(closure, assignment->expr->column);
    }
    return knows_all;
}

static bool spread_scan(Closure *closure, const PlanNode *node)
{
    spread_conditions(closure, node);
    FOR_EACH (column, &node->scan.columns) {
        const ColumnStatistics *statistics = column_facts(closure->optimizer, *column)->statistics;
        if (statistics != NULL && statistics->is_unique &&
            columns_contain(&closure->known, *column))
            return true;
    }
    return node->scan.table->row_count <= 1;
}

/* Readers of one subplan share its columns' ids, so each asks about them separately. */
static bool spread_shared_scan(const Closure *closure, const PlanNode *node)
{
    Closure inner = nested_closure(closure);
    for (size_t index = 0; index < node->outputs.count; index++)
        if (columns_contain(&closure->known, node->outputs.items[index]))
            learn(&inner, node->shared_scan.sources.items[index]);
    return close_over(&inner, closure->optimizer->plan->shared.items[node->shared_scan.index]);
}

static bool matches_once(Closure inner, const PlanNode *join)
{
    const JoinKeyList keys = join_equalities(inner.optimizer, join);
    FOR_EACH (key, &keys)
        if (key->sides[1]->kind == EXPR_COLUMN)
            learn(&inner, key->sides[1]->column);
    return close_over(&inner, join->inputs.items[1]);
}

/* What holds within the right input need not hold once rows of NULLs are added to it. */
static bool spread_left_join(Closure *closure, const PlanNode *node)
{
    const bool is_left_unique = spread(closure, node->inputs.items[0]);
    if (node->join.kind == JOIN_LEFT && !matches_once(nested_closure(closure), node))
        return false;
    bool knows_match = node->conditions.count == 0;
    FOR_EACH (key, &node->join.keys)
        knows_match &= expr_uses_only(key->sides[0], &closure->known);
    if (knows_match)
        learn_all(closure, &node->inputs.items[1]->outputs);
    return is_left_unique;
}

static bool spread_join(Closure *closure, const PlanNode *node)
{
    switch (node->join.kind) {
    case JOIN_INNER: {
        spread_conditions(closure, node);
        const bool is_left_unique = spread(closure, node->inputs.items[0]);
        spread_conditions(closure, node);
        return spread(closure, node->inputs.items[1]) && is_left_unique;
    }
    case JOIN_LEFT:
    case JOIN_SINGLE:
        return spread_left_join(closure, node);
    case JOIN_FULL:
        return false;
    default:
        return spread(closure, node->inputs.items[0]);
    }
}

static bool spread_step(Closure *closure, const PlanNode *node)
{
    switch (node->kind) {
    case PLAN_SCAN:
        return spread_scan(closure, node);
    case PLAN_VALUES:
        return node->values.row_count <= 1;
    case PLAN_SERIES:
        return columns_contain(&closure->known, node->series.column);
    case PLAN_SHARED_SCAN:
        return spread_shared_scan(closure, node);
    case PLAN_PROJECT:
        spread_assignments(closure, &node->project);
        return spread(closure, node->inputs.items[0]);
    case PLAN_AGGREGATE:
        if (spread_assignments(closure, &node->aggregate.keys))
            return true;
        return spread(closure, node->inputs.items[0]);
    case PLAN_JOIN:
        return spread_join(closure, node);
    case PLAN_FILTER:
    case PLAN_SORT:
    case PLAN_LIMIT:
    case PLAN_MATERIALIZE:
        spread_conditions(closure, node);
        return spread(closure, node->inputs.items[0]);
    default:
        return false;
    }
}

/* One round over the subtree. Returns whether the known columns single out a row of the node. */
static bool spread(Closure *closure, const PlanNode *node)
{
    const bool is_unique = spread_step(closure, node);
    if (is_unique)
        learn_all(closure, &node->outputs);
    return is_unique;
}

bool determine_columns(Optimizer *optimizer, const PlanNode *node, ColumnList *known)
{
    Closure closure = {.optimizer = optimizer, .known = *known};
    const bool is_unique = close_over(&closure, node);
    *known = closure.known;
    return is_unique;
}

bool join_matches_once(Optimizer *optimizer, const PlanNode *join)
{
    return matches_once((Closure){.optimizer = optimizer}, join);
}
