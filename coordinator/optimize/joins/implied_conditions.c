/* implied_conditions.c: conditions on single relations that follow from those between them. */
#include "common/expressions/walk.h"
#include "coordinator/optimize/conditions.h"
#include "coordinator/optimize/joins/join_graph.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"

/* Join filters do the work of any more. */
enum { MAX_SHARED_CONDITIONS = 8 };

static void imply(JoinGraph *graph, size_t relation, const Expr *condition)
{
    PlanNode **node = &graph->relations.items[relation].node;
    if (condition == NULL || conditions_contain(&(*node)->conditions, condition))
        return;
    ExprList conditions = {0};
    conditions_add(graph->optimizer, &conditions, condition);
    *node = push_conditions(graph->optimizer, *node, conditions);
}

static void imply_from_disjunction(JoinGraph *graph, const Expr *condition, RelationSet targets)
{
    const RelationSet used = join_graph_relations_of(graph, condition);
    if (condition->kind != EXPR_OR || set_is_single(used))
        return;
    for (RelationSet rest = used & targets; rest != 0; rest &= rest - 1) {
        const size_t relation = set_first(rest);
        const ColumnList *columns = &graph->relations.items[relation].node->outputs;
        imply(graph, relation, condition_implied_for(graph->optimizer, condition, columns));
    }
}

/* The input whose values of *column the node gives unchanged, or NULL. Sets its column there. */
static const PlanNode *source_of(const PlanNode *node, ColumnId *column)
{
    if (node->kind == PLAN_JOIN) {
        const size_t side = node_gives(node->inputs.items[0], *column) ? 0 : 1;
        const bool is_padded =
            side == 0 ? node->join.kind == JOIN_FULL : node->join.kind != JOIN_INNER;
        return is_padded ? NULL : node->inputs.items[side];
    }
    const Expr *definition = NULL;
    if (node->kind == PLAN_PROJECT)
        definition = assignment_find(&node->project, *column);
    else if (node->kind == PLAN_AGGREGATE)
        definition = assignment_find(&node->aggregate.keys, *column);
    else if (node->kind != PLAN_FILTER && node->kind != PLAN_WINDOW && node->kind != PLAN_SORT)
        return NULL;
    if (definition != NULL && definition->kind == EXPR_COLUMN)
        *column = definition->column;
    return node_gives(node->inputs.items[0], *column) ? node->inputs.items[0] : NULL;
}

static const Expr *restated(const JoinGraph *graph, const Expr *comparison, const Member *member)
{
    return expr_replace_column(graph->optimizer->arena, comparison,
                               comparison->arguments.items[0]->column, member->column);
}

/* Appends the comparisons with constants that the member's relation makes on it, at any depth. */
static void gather_comparisons(const JoinGraph *graph, const Member *member, ExprList *comparisons)
{
    ColumnId column = member->column->column;
    for (const PlanNode *node = graph->relations.items[member->relation].node; node != NULL;
         node = source_of(node, &column)) {
        if (node->kind != PLAN_SCAN && node->kind != PLAN_FILTER)
            continue;
        FOR_EACH (condition, &node->conditions)
            if (is_constant_comparison(*condition) && comparisons->count < MAX_SHARED_CONDITIONS &&
                (*condition)->arguments.items[0]->column == column)
                LIST_APPEND(graph->optimizer->arena, comparisons,
                            restated(graph, *condition, member));
    }
}

static void share_comparisons(JoinGraph *graph, const ExprList *comparisons, const Member *target)
{
    ExprList known = {0};
    gather_comparisons(graph, target, &known);
    FOR_EACH (comparison, comparisons) {
        const Expr *implied = restated(graph, *comparison, target);
        if (conditions_contain(&known, implied))
            continue;
        imply(graph, target->relation, implied);
        LIST_APPEND(graph->optimizer->arena, &known, implied);
    }
}

/* A link carries conditions only towards its dependent, whose rows matter only if they match. */
static void imply_through_class(JoinGraph *graph, const EqualClass *class)
{
    ExprList comparisons = {0};
    if (class->is_link) {
        gather_comparisons(graph, &class->members.items[0], &comparisons);
        share_comparisons(graph, &comparisons, &class->members.items[1]);
        return;
    }
    FOR_EACH (member, &class->members)
        gather_comparisons(graph, member, &comparisons);
    FOR_EACH (member, &class->members)
        share_comparisons(graph, &comparisons, member);
}

/* Columns that are not distinct form no class, yet what holds for one holds for the other. */
static void imply_through_sameness(JoinGraph *graph, const Expr *condition)
{
    if (condition->kind != EXPR_COMPARE || condition->comparison != COMPARE_NOT_DISTINCT)
        return;
    Member members[2];
    for (size_t side = 0; side < 2; side++) {
        const Expr *column = condition->arguments.items[side];
        const RelationSet owner = join_graph_relations_of(graph, column);
        if (column->kind != EXPR_COLUMN || owner == 0 || (owner & graph->dependents) != 0)
            return;
        members[side] = (Member){.relation = set_first(owner), .column = column};
    }
    for (size_t side = 0; side < 2; side++) {
        ExprList comparisons = {0};
        gather_comparisons(graph, &members[side], &comparisons);
        share_comparisons(graph, &comparisons, &members[1 - side]);
    }
}

void join_graph_imply_conditions(JoinGraph *graph)
{
    FOR_EACH (predicate, &graph->predicates) {
        imply_from_disjunction(graph, predicate->condition, ~graph->dependents);
        imply_through_sameness(graph, predicate->condition);
    }
    for (RelationSet rest = graph->dependents; rest != 0; rest &= rest - 1)
        FOR_EACH (condition, &graph->relations.items[set_first(rest)].join->conditions)
            imply_from_disjunction(graph, *condition, relation_set_of(set_first(rest)));
    FOR_EACH (class, &graph->classes)
        if (!class->is_link)
            imply_through_class(graph, class);
    FOR_EACH (class, &graph->classes)
        if (class->is_link)
            imply_through_class(graph, class);
}
