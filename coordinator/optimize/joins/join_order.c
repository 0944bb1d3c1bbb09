/* join_order.c: plans each join graph, and makes the nodes of the tree that the search chose. */
#include "common/expressions/evaluator.h"
#include "common/expressions/walk.h"
#include "coordinator/optimize/aggregates/aggregates.h"
#include "coordinator/optimize/hazards.h"
#include "coordinator/optimize/joins/join_search.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/properties.h"
#include "coordinator/optimize/statistics/costs.h"
#include "proto/steps/step.h"

static void add_key(Optimizer *optimizer, PlanNode *node, JoinKey key)
{
    key.nulls_match = key.nulls_match &&
                      may_be_null_at(optimizer, node->inputs.items[0], key.sides[0]) &&
                      may_be_null_at(optimizer, node->inputs.items[1], key.sides[1]);
    FOR_EACH (other, &node->join.keys) {
        if (expr_equal(other->sides[0], key.sides[0]) &&
            expr_equal(other->sides[1], key.sides[1])) {
            other->nulls_match &= key.nulls_match;
            return;
        }
    }
    LIST_APPEND(optimizer->arena, &node->join.keys, key);
}

/* A key is computed for every row of its input, so a hazardous equality becomes one only where the
 * join would otherwise compare all pairs. */
static void extract_keys(Optimizer *optimizer, PlanNode *node)
{
    ExprList safe = {0};
    ExprList failing = {0};
    FOR_EACH (condition, &node->conditions) {
        ExprList *rest = expr_can_fail(*condition) ? &failing : &safe;
        JoinKey key;
        if (join_key_of(node, *condition, &key) &&
            (node->join.keys.count == 0 || !is_hazardous(optimizer, *condition)))
            add_key(optimizer, node, key);
        else
            LIST_APPEND(optimizer->arena, rest, *condition);
    }
    LIST_EXTEND(optimizer->arena, &safe, &failing);
    node->conditions = safe;
}

typedef struct Assembly {
    const JoinGraph *graph;
    const EarlyAggregation *early;
    ColumnMap grouped; /* to the keys of the early aggregate, once it is made */
} Assembly;

/* The expression as it reads above the tree. */
static const Expr *above(const Assembly *assembly, const JoinTree *tree, const Expr *expr)
{
    if (!tree->is_grouped)
        return expr;
    return column_map_expr(assembly->graph->optimizer->plan, &assembly->grouped, expr);
}

/* Prefers a column that streams, or that has to be carried up anyway. */
static const Expr *choose_member(const Assembly *assembly, const EqualClass *class,
                                 const JoinTree *tree, const PlanNode *node)
{
    const Expr *chosen = NULL;
    int best_merit = -1;
    FOR_EACH (member, &class->members) {
        if (!set_has(tree->relations, member->relation))
            continue;
        const Expr *column = above(assembly, tree, member->column);
        const int merit = 2 * (member->relation == tree->driver) + member->is_needed;
        if (merit > best_merit && node_gives(node, column->column)) {
            chosen = column;
            best_merit = merit;
        }
    }
    return chosen;
}

static ExprList due_predicates(const Assembly *assembly, const JoinTree *tree)
{
    ExprList due = {0};
    FOR_EACH (predicate, &assembly->graph->predicates)
        if (predicate_is_due(predicate, tree->build->relations, tree->probe->relations))
            LIST_APPEND(assembly->graph->optimizer->arena, &due,
                        above(assembly, tree, predicate->condition));
    return due;
}

static PlanNode *assemble(Assembly *assembly, const JoinTree *tree);

static PlanNode *assemble_inner_join(Assembly *assembly, const JoinTree *tree)
{
    Optimizer *optimizer = assembly->graph->optimizer;
    PlanNode *probe = assemble(assembly, tree->probe);
    PlanNode *build = assemble(assembly, tree->build);
    PlanNode *node = node_join(optimizer, JOIN_INNER, probe, build);
    FOR_EACH (class, &assembly->graph->classes)
        if ((class->relations & tree->probe->relations) != 0 &&
            (class->relations & tree->build->relations) != 0)
            add_key(optimizer, node,
                    (JoinKey){.sides = {choose_member(assembly, class, tree->probe, probe),
                                        choose_member(assembly, class, tree->build, build)}});
    node->conditions = due_predicates(assembly, tree);
    extract_keys(optimizer, node);
    node->estimated_rows = tree->rows;
    estimate_cost(optimizer, node);
    return node;
}

static PlanNode *assemble_dependent_join(Assembly *assembly, const JoinTree *tree,
                                         const JoinTree *left, const JoinTree *right)
{
    Optimizer *optimizer = assembly->graph->optimizer;
    PlanNode *node = assembly->graph->relations.items[set_first(right->relations)].join;
    node->inputs.items[0] = assemble(assembly, left);
    node->inputs.items[1] = assemble(assembly, right);
    node->join.build_input = tree->build == right;
    FOR_EACH (condition, &node->conditions)
        *condition = above(assembly, tree, *condition);
    extract_keys(optimizer, node_refresh_outputs(optimizer, node));
    estimate_node(optimizer, node);
    const ExprList due = due_predicates(assembly, tree);
    return due.count == 0 ? node : estimate_node(optimizer, node_filter(optimizer, node, due));
}

static PlanNode *assemble(Assembly *assembly, const JoinTree *tree)
{
    const JoinGraph *graph = assembly->graph;
    if (tree->probe == NULL)
        return graph->relations.items[set_first(tree->relations)].node;
    if (tree->build == NULL) {
        assert(assembly->early != NULL);
        PlanNode *input = assemble(assembly, tree->probe);
        return simplify_aggregate(
            graph->optimizer,
            early_aggregation_make(assembly->early, tree->relations, input, &assembly->grouped));
    }
    if (lone_dependent(graph, tree->build->relations) != NULL)
        return assemble_dependent_join(assembly, tree, tree->probe, tree->build);
    if (lone_dependent(graph, tree->probe->relations) != NULL)
        return assemble_dependent_join(assembly, tree, tree->build, tree->probe);
    return assemble_inner_join(assembly, tree);
}

/* `aggregate` is the node's parent if that is an aggregate, else NULL. */
static PlanNode *plan_graph(Optimizer *optimizer, PlanNode *node, PlanNode *aggregate)
{
    JoinGraph graph;
    join_graph_collect(&graph, optimizer, node);
    if (optimizer->rewrites)
        join_graph_imply_conditions(&graph);
    FOR_EACH (relation, &graph.relations)
        relation->node = order_joins(optimizer, relation->node);

    ColumnList needed = {0};
    LIST_EXTEND(optimizer->arena, &needed, &node->outputs);
    FOR_EACH (projection, &graph.projections)
        plan_node_used_columns(optimizer->arena, *projection, &needed);
    join_graph_estimate(&graph, &needed);

    EarlyAggregation early;
    const bool may_group = aggregate != NULL && early_aggregation_open(&early, &graph, aggregate);
    Assembly assembly = {&graph, .early = may_group ? &early : NULL};
    PlanNode *joined = assemble(&assembly, join_search(&graph, assembly.early));
    FOR_EACH (projection, &graph.projections)
        joined = estimate_node(optimizer, node_project(optimizer, joined, (*projection)->project));
    return joined;
}

PlanNode *order_joins(Optimizer *optimizer, PlanNode *node)
{
    if (starts_join_graph(node))
        return plan_graph(optimizer, node, NULL);
    FOR_EACH (input, &node->inputs)
        *input = node->kind == PLAN_AGGREGATE && starts_join_graph(*input)
                     ? plan_graph(optimizer, *input, node)
                     : order_joins(optimizer, *input);
    if (node->kind == PLAN_AGGREGATE)
        return simplify_aggregate(optimizer, node);
    if (node->kind == PLAN_JOIN) {
        extract_keys(optimizer, node);
        node->join.build_input =
            node->join.kind == JOIN_SINGLE ||
            node->inputs.items[1]->estimated_rows <= node->inputs.items[0]->estimated_rows;
    }
    return estimate_node(optimizer, node);
}
