/* pushdown.c: moves conditions towards the scans, and removes what is sure to be empty.
 *
 * Lists of conditions stay in the order that rows meet them as written. A hazardous condition moves
 * into an input only if everything before it went there too. */
#include "common/expressions/walk.h"
#include "coordinator/optimize/conditions.h"
#include "coordinator/optimize/hazards.h"
#include "coordinator/optimize/joins/join_kinds.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"

static PlanNode *push(Optimizer *optimizer, PlanNode *node, ExprList pending,
                      const LaterConditions *later);

static ExprList concatenate(Optimizer *optimizer, const ExprList *first, const ExprList *second)
{
    ExprList all = {0};
    FOR_EACH (condition, first)
        conditions_add(optimizer, &all, *condition);
    LIST_EXTEND(optimizer->arena, &all, second);
    return all;
}

static bool any_is_never_true(const ExprList *conditions)
{
    FOR_EACH (condition, conditions)
        if (expr_is_never_true(*condition))
            return true;
    return false;
}

static ExprList settle_null_tests(Optimizer *optimizer, const PlanNode *node,
                                  const ExprList *conditions)
{
    ExprList settled = {0};
    FOR_EACH (condition, conditions)
        conditions_add(optimizer, &settled,
                       condition_settle_null_tests(optimizer, node, *condition));
    return settled;
}

/* Ends the work on a node with one input, whose rows give all of its own. */
static PlanNode *finish_unary(Optimizer *optimizer, PlanNode *node, ExprList kept)
{
    if (node_is_empty(node->inputs.items[0]))
        return node_empty(optimizer, node);
    return node_filter(optimizer, node, kept);
}

/* Through a projection, or through an aggregate by its keys. */
static PlanNode *push_through(Optimizer *optimizer, PlanNode *node,
                              const AssignmentList *assignments, const ExprList *pending,
                              const LaterConditions *later)
{
    PlanNode **input = &node->inputs.items[0];
    ExprList moved = {0};
    ExprList kept = {0};
    FOR_EACH (condition, pending) {
        const Expr *inlined = assignments_inline(optimizer, assignments, *condition);
        if (inlined != NULL && expr_uses_only(inlined, &(*input)->outputs) &&
            (kept.count == 0 || !is_hazardous(optimizer, *condition)))
            conditions_add(optimizer, &moved, inlined);
        else
            LIST_APPEND(optimizer->arena, &kept, *condition);
    }
    *input = push(optimizer, *input, moved, later);
    return finish_unary(optimizer, node, kept);
}

/* A condition on the partition's keys keeps or drops whole partitions, unless it can tell apart
 * doubles that are equal. */
static PlanNode *push_into_window(Optimizer *optimizer, PlanNode *node, const ExprList *pending)
{
    ColumnList keys = {0};
    for (size_t key = 0; key < node->window.partition_count; key++)
        if (type_class(plan_column_type(optimizer->plan, node->window.keys.items[key].column)) !=
            CLASS_REAL)
            LIST_APPEND(optimizer->arena, &keys, node->window.keys.items[key].column);
    ExprList moved = {0};
    ExprList kept = {0};
    FOR_EACH (condition, pending) {
        const bool moves = expr_has_columns(*condition) && expr_uses_only(*condition, &keys) &&
                           !expr_is_volatile(*condition) &&
                           (kept.count == 0 || !is_hazardous(optimizer, *condition));
        LIST_APPEND(optimizer->arena, moves ? &moved : &kept, *condition);
    }
    node->inputs.items[0] = push(optimizer, node->inputs.items[0], moved, NULL);
    return finish_unary(optimizer, node, kept);
}

static PlanNode *push_into_union(Optimizer *optimizer, PlanNode *node, const ExprList *pending)
{
    size_t kept = 0;
    for (size_t index = 0; index < node->inputs.count; index++) {
        const ColumnList sources = node->union_all.sources.items[index];
        ExprList replacements = {0};
        FOR_EACH (source, &sources)
            LIST_APPEND(optimizer->arena, &replacements,
                        plan_column_expr(optimizer->plan, *source));
        ExprList moved = {0};
        FOR_EACH (condition, pending)
            conditions_add(
                optimizer, &moved,
                expr_substitute(optimizer->arena, *condition, &node->outputs, &replacements));
        PlanNode *input = push(optimizer, node->inputs.items[index], moved, NULL);
        if (node_is_empty(input))
            continue;
        node->inputs.items[kept] = input;
        node->union_all.sources.items[kept++] = sources;
    }
    node->inputs.count = node->union_all.sources.count = kept;
    return kept == 0 ? node_empty(optimizer, node) : node;
}

/* Conditions on their way into the inputs of a join. */
typedef struct Routing {
    ExprList moved[2];
    bool is_guarded[2]; /* something that did not go to this input comes first */
} Routing;

/* Moves what it can to the inputs that `accepts`, and returns the rest. */
static ExprList route(Optimizer *optimizer, const PlanNode *join, const ExprList *conditions,
                      const bool accepts[2], Routing *routing)
{
    ExprList kept = {0};
    FOR_EACH (condition, conditions) {
        const size_t side = expr_uses_only(*condition, &join->inputs.items[0]->outputs) ? 0 : 1;
        const bool moves = accepts[side] && !expr_is_volatile(*condition) &&
                           expr_uses_only(*condition, &join->inputs.items[side]->outputs) &&
                           !(routing->is_guarded[side] && is_hazardous(optimizer, *condition));
        LIST_APPEND(optimizer->arena, moves ? &routing->moved[side] : &kept, *condition);
        routing->is_guarded[side] |= !moves;
        routing->is_guarded[1 - side] = true;
    }
    return kept;
}

/* Leaves the join its share of the conditions, and returns those that must follow it. */
static ExprList route_join(Optimizer *optimizer, PlanNode *node, ExprList pending, Routing *routing)
{
    const JoinKind kind = node->join.kind;
    if (kind == JOIN_INNER) {
        node->conditions = concatenate(optimizer, &node->conditions, &pending);
        pending = (ExprList){0};
    }
    const bool takes_own[2] = {join_drops_unmatched(kind, 0), join_drops_unmatched(kind, 1)};
    node->conditions = route(optimizer, node, &node->conditions, takes_own, routing);
    routing->is_guarded[0] = kind == JOIN_SEMI || kind == JOIN_ANTI;
    return route(optimizer, node, &pending, (const bool[]){kind != JOIN_FULL, false}, routing);
}

/* A join's own conditions see its inputs' rows before any is padded with NULLs. */
static ExprList settle_own_conditions(Optimizer *optimizer, const PlanNode *node)
{
    PlanNode unpadded = *node;
    unpadded.join.kind = JOIN_INNER;
    return settle_null_tests(optimizer, &unpadded, &node->conditions);
}

static PlanNode *without_empty_inputs(Optimizer *optimizer, PlanNode *node)
{
    const JoinKind kind = node->join.kind;
    const bool has_no_match =
        node_is_empty(node->inputs.items[1]) || any_is_never_true(&node->conditions);
    if ((node_is_empty(node->inputs.items[0]) && kind != JOIN_FULL) ||
        (has_no_match && join_drops_unmatched(kind, 0)))
        return node_empty(optimizer, node);
    return has_no_match && kind == JOIN_ANTI ? node->inputs.items[0] : node;
}

static PlanNode *push_into_join(Optimizer *optimizer, PlanNode *node, ExprList pending,
                                const LaterConditions *later)
{
    node->conditions = settle_own_conditions(optimizer, node);
    const AssignmentList constants = simplify_join_kind(optimizer, node, &pending, later);
    Routing routing = {0};
    const ExprList kept = route_join(optimizer, node, pending, &routing);

    const JoinKind kind = node->join.kind;
    const LaterConditions following = {&kept, later};
    for (size_t side = 0; side < 2; side++) {
        const bool is_unpadded = side == 0 ? kind != JOIN_FULL : kind == JOIN_INNER;
        const LaterConditions *beyond = is_unpadded ? &following : NULL;
        const LaterConditions matching = {&node->conditions, beyond};
        node->inputs.items[side] = push(optimizer, node->inputs.items[side], routing.moved[side],
                                        join_drops_unmatched(kind, side) ? &matching : beyond);
    }
    PlanNode *joined = without_empty_inputs(optimizer, node_refresh_outputs(optimizer, node));
    return node_project(optimizer, node_filter(optimizer, joined, kept), constants);
}

static PlanNode *stop_at(Optimizer *optimizer, PlanNode *node, ExprList pending)
{
    FOR_EACH (input, &node->inputs)
        *input = push(optimizer, *input, (ExprList){0}, NULL);
    return node_filter(optimizer, node, pending);
}

static PlanNode *push(Optimizer *optimizer, PlanNode *node, ExprList pending,
                      const LaterConditions *later)
{
    if (node->kind == PLAN_FILTER)
        return push(optimizer, node->inputs.items[0],
                    concatenate(optimizer, &node->conditions, &pending), later);
    pending = settle_null_tests(optimizer, node, &pending);
    if (any_is_never_true(&pending) || node_is_empty(node))
        return node_empty(optimizer, node);

    switch (node->kind) {
    case PLAN_SCAN:
        node->conditions = concatenate(optimizer, &node->conditions, &pending);
        return node;
    case PLAN_PROJECT:
        return push_through(optimizer, node, &node->project, &pending, later);
    case PLAN_AGGREGATE:
        if (node->aggregate.keys.count == 0)
            return stop_at(optimizer, node, pending);
        return push_through(optimizer, node, &node->aggregate.keys, &pending, NULL);
    case PLAN_SORT:
        if (sort_has_window(&node->sort))
            return stop_at(optimizer, node, pending);
        return push_through(optimizer, node, &(AssignmentList){0}, &pending, later);
    case PLAN_REPEAT:
        return push_through(optimizer, node, &(AssignmentList){0}, &pending, NULL);
    case PLAN_WINDOW:
        return push_into_window(optimizer, node, &pending);
    case PLAN_UNION_ALL:
        return push_into_union(optimizer, node, &pending);
    case PLAN_JOIN:
        return push_into_join(optimizer, node, pending, later);
    default:
        return stop_at(optimizer, node, pending);
    }
}

PlanNode *push_conditions(Optimizer *optimizer, PlanNode *node, ExprList conditions)
{
    return push(optimizer, node, conditions, NULL);
}
