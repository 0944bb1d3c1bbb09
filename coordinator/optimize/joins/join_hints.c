#include "coordinator/optimize/joins/join_hints.h"

#include "common/expressions/build.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/px/plan_nodes.h"

static Hint *find_hint(const Optimizer *optimizer, const char *hint_name, const PlanNode *node)
{
    FOR_EACH (hint, &optimizer->hints)
        FOR_EACH (table, &hint->arguments)
            if (hint_is(hint, hint_name) && plan_leads_to_table(node, *table))
                return hint;
    return NULL;
}

bool join_hints_ask(const Optimizer *optimizer, const char *hint_name, const PlanNode *node)
{
    Hint *hint = find_hint(optimizer, hint_name, node);
    if (hint != NULL)
        hint->is_used = true;
    return hint != NULL;
}

/* The relations in the hint's order. None, if it names a table that the graph lacks. */
static size_t hinted_order(const JoinGraph *graph, const Hint *hint, size_t *order)
{
    const size_t relation_count = graph->relations.count;
    if (hint_is(hint, "ORDERED")) {
        for (size_t relation = 0; relation < relation_count; relation++)
            order[relation] = relation;
        return relation_count;
    }
    RelationSet taken = 0;
    size_t count = 0;
    FOR_EACH (table, &hint->arguments) {
        size_t relation = 0;
        while (relation < relation_count &&
               (set_has(taken, relation) ||
                !plan_leads_to_table(graph->relations.items[relation].node, *table)))
            relation++;
        if (relation == relation_count)
            return 0;
        taken |= relation_set_of(relation);
        order[count++] = relation;
    }
    return count;
}

static bool is_possible(const JoinGraph *graph, const size_t *order, size_t count)
{
    RelationSet joined = 0;
    for (size_t step = 0; step < count; step++) {
        const Relation *dependent = lone_dependent(graph, relation_set_of(order[step]));
        if (dependent != NULL && (step == 0 || !set_covers(joined, dependent->required)))
            return false;
        joined |= relation_set_of(order[step]);
    }
    return true;
}

/* A lone leading table goes with its smallest join. */
static size_t add_partner(const JoinGraph *graph, const JoinTree **trees, size_t *order)
{
    double fewest_rows = 0;
    for (size_t other = 0; other < graph->relations.count; other++) {
        if (other == order[0] || !join_trees_can_join(graph, trees[order[0]], trees[other]))
            continue;
        const double rows =
            join_graph_rows(graph, relation_set_of(order[0]) | relation_set_of(other));
        if (fewest_rows == 0 || rows < fewest_rows) {
            fewest_rows = rows;
            order[1] = other;
        }
    }
    return fewest_rows > 0 ? 2 : 1;
}

static void join_in_order(const JoinGraph *graph, const JoinTree **trees, const size_t *order,
                          size_t count)
{
    for (size_t step = 1; step < count; step++) {
        const JoinTree *outer = trees[order[0]];
        const JoinTree *inner = trees[order[step]];
        const JoinChoice choice = join_choice_of(
            graph, outer, inner, join_graph_rows(graph, outer->relations | inner->relations));
        trees[order[0]] = join_tree_for_choice(graph, &choice);
        trees[order[step]] = NULL;
    }
}

void join_hints_lead(const JoinGraph *graph, const JoinTree **trees)
{
    size_t order[MAX_RELATIONS] = {0};
    FOR_EACH (hint, &graph->optimizer->hints) {
        size_t count = hint_is(hint, "ORDERED") || hint_is(hint, "LEADING")
                           ? hinted_order(graph, hint, order)
                           : 0;
        if (count == 0)
            continue;
        if (!is_possible(graph, order, count)) {
            hint->unused_reason = "an outer join or a subquery rules that order out";
            continue;
        }
        if (count == 1)
            count = add_partner(graph, trees, order);
        join_in_order(graph, trees, order, count);
        hint->is_used = true;
        return;
    }
}

static void turn_keys_into_conditions(Optimizer *optimizer, PlanNode *node)
{
    ExprList conditions = {0};
    FOR_EACH (key, &node->join.keys)
        LIST_APPEND(optimizer->arena, &conditions,
                    expr_compare(optimizer->arena,
                                 key->nulls_match ? COMPARE_NOT_DISTINCT : COMPARE_EQUAL,
                                 key->sides[0], key->sides[1]));
    LIST_EXTEND(optimizer->arena, &conditions, &node->conditions);
    node->conditions = conditions;
    node->join.keys.count = 0;
}

static bool asks_method(Optimizer *optimizer, const PlanNode *node, const char *name,
                        bool needs_keys)
{
    FOR_EACH (input, &node->inputs) {
        Hint *hint = find_hint(optimizer, name, *input);
        if (hint == NULL)
            continue;
        hint->unused_reason = "the join has no equality";
        if (needs_keys && node->join.keys.count == 0)
            return false;
        return hint->is_used = true;
    }
    return false;
}

PlanNode *join_hints_choose_methods(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        join_hints_choose_methods(optimizer, *input);
    if (node->kind != PLAN_JOIN || asks_method(optimizer, node, "USE_HASH", true))
        return node;
    node->join.is_merge = asks_method(optimizer, node, "USE_MERGE", true);
    node->join.is_loop = !node->join.is_merge && asks_method(optimizer, node, "USE_NL", false) &&
                         !join_could_use_index(optimizer, node);
    if (node->join.is_loop)
        turn_keys_into_conditions(optimizer, node);
    return node;
}
