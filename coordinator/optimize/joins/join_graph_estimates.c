/* join_graph_estimates.c: the sizes of a join graph's parts, and which of them are neighbours. */
#include "coordinator/optimize/joins/join_filters.h"
#include "coordinator/optimize/joins/join_graph.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/statistics/costs.h"

static void estimate_relations(JoinGraph *graph, const ColumnList *needed)
{
    Optimizer *optimizer = graph->optimizer;
    FOR_EACH (relation, &graph->relations) {
        LIST_APPEND(optimizer->arena, &graph->scope.nodes, relation->node);
        FOR_EACH (column, needed)
            if (node_gives(relation->node, *column))
                relation->payload_ns += payload_ns(plan_column_type(optimizer->plan, *column));
        if (relation->join != NULL) {
            relation->join->inputs.items[1] = relation->node;
            relation->match = estimate_match(&graph->scope, relation->join);
        }
    }
}

static void estimate_member(const JoinGraph *graph, Member *member, const ColumnList *needed)
{
    Optimizer *optimizer = graph->optimizer;
    const PlanNode *node = graph->relations.items[member->relation].node;
    const ColumnId column = member->column->column;
    member->estimate = estimate_column(optimizer, node, column);
    member->is_needed = columns_contain(needed, column);
    member->takes_filter = optimizer->rewrites && type_class(member->column->type) == CLASS_EXACT &&
                           filter_reaches_source(optimizer, node, column);
}

static const ColumnEstimate *member_estimate(const EqualClass *class, size_t relation)
{
    const Member *member = class->members.items;
    while (member->relation != relation)
        member++;
    return &member->estimate;
}

static void find_composite_key(JoinGraph *graph, size_t earlier, size_t later)
{
    Arena *arena = graph->optimizer->arena;
    const RelationSet pair = relation_set_of(earlier) | relation_set_of(later);
    size_t shared_count = 0;
    FOR_EACH (class, &graph->classes)
        shared_count += !class->is_link && set_covers(class->relations, pair);
    if (shared_count < 2)
        return;
    KeyEstimateList keys = {0};
    FOR_EACH (class, &graph->classes)
        if (!class->is_link && set_covers(class->relations, pair))
            LIST_APPEND(
                arena, &keys,
                (KeyEstimate){{*member_estimate(class, earlier), *member_estimate(class, later)}});
    LIST_APPEND(arena, &graph->composite_keys,
                (CompositeKey){earlier, later, composite_key_correction(&keys)});
}

static void make_neighbours(JoinGraph *graph, RelationSet first, RelationSet second)
{
    for (RelationSet rest = first; rest != 0; rest &= rest - 1)
        graph->relations.items[set_first(rest)].neighbours |= second;
    for (RelationSet rest = second; rest != 0; rest &= rest - 1)
        graph->relations.items[set_first(rest)].neighbours |= first;
}

/* The independent relations that can be reached from one without passing a dependent. */
static RelationSet component_of(const JoinGraph *graph, size_t start)
{
    RelationSet reached = relation_set_of(start);
    for (RelationSet visited = 0; visited != reached;) {
        const size_t next = set_first(reached & ~visited);
        visited |= relation_set_of(next);
        reached |= graph->relations.items[next].neighbours & ~graph->dependents;
    }
    return reached;
}

static size_t smallest_of(const JoinGraph *graph, RelationSet set)
{
    const Relation *relations = graph->relations.items;
    size_t smallest = set_first(set);
    for (RelationSet rest = set; rest != 0; rest &= rest - 1)
        if (relations[set_first(rest)].node->estimated_rows <
            relations[smallest].node->estimated_rows)
            smallest = set_first(rest);
    return smallest;
}

/* Allows a cross product between the smallest relations of parts that nothing else joins. */
static void connect(JoinGraph *graph)
{
    FOR_EACH (class, &graph->classes)
        make_neighbours(graph, class->relations, class->relations);
    FOR_EACH (predicate, &graph->predicates) {
        const RelationSet used = join_graph_relations_of(graph, predicate->condition);
        if (set_is_single(used & (used - 1)))
            make_neighbours(graph, used, used);
        else if (predicate->sides[0] != 0 && predicate->sides[1] != 0)
            make_neighbours(graph, predicate->sides[0], predicate->sides[1]);
    }
    RelationSet connected = 0;
    for (size_t index = 0; index < graph->relations.count; index++) {
        make_neighbours(graph, relation_set_of(index), graph->relations.items[index].required);
        if (set_has(connected | graph->dependents, index))
            continue;
        const RelationSet component = component_of(graph, index);
        if (connected != 0)
            make_neighbours(graph, relation_set_of(smallest_of(graph, connected)),
                            relation_set_of(smallest_of(graph, component)));
        connected |= component;
    }
}

static double predicate_selectivity(const JoinGraph *graph, const Predicate *predicate)
{
    const double least = 1e-30;
    const double selectivity = condition_selectivity(&graph->scope, predicate->condition);
    return MAX(selectivity, least);
}

void join_graph_estimate(JoinGraph *graph, const ColumnList *needed)
{
    estimate_relations(graph, needed);
    FOR_EACH (class, &graph->classes)
        FOR_EACH (member, &class->members)
            estimate_member(graph, member, needed);
    FOR_EACH (predicate, &graph->predicates)
        predicate->selectivity = predicate_selectivity(graph, predicate);
    for (size_t later = 1; later < graph->relations.count; later++)
        for (size_t earlier = 0; earlier < later; earlier++)
            find_composite_key(graph, earlier, later);
    connect(graph);
}

static long double class_selectivity(const EqualClass *class, RelationSet set)
{
    const RelationSet present = class->relations & set;
    if (class->is_link || present == 0 || set_is_single(present))
        return 1;
    const ColumnEstimate *columns[MAX_RELATIONS];
    size_t count = 0;
    FOR_EACH (member, &class->members)
        if (set_has(set, member->relation))
            columns[count++] = &member->estimate;
    return equality_selectivity(columns, count);
}

/* A relation is corrected once, however many earlier ones have the same key. */
static long double composite_correction(const JoinGraph *graph, RelationSet set)
{
    long double product = 1;
    size_t corrected = 0;
    double largest = 1;
    FOR_EACH (key, &graph->composite_keys) {
        if (!set_has(set, key->earlier) || !set_has(set, key->later))
            continue;
        if (key->later != corrected) {
            product *= largest;
            largest = 1;
            corrected = key->later;
        }
        largest = MAX(largest, key->correction);
    }
    return product * largest;
}

double join_graph_rows(const JoinGraph *graph, RelationSet set)
{
    long double rows = composite_correction(graph, set);
    for (RelationSet rest = set; rest != 0; rest &= rest - 1) {
        const Relation *relation = &graph->relations.items[set_first(rest)];
        rows *= relation->join == NULL || set_is_single(set)
                    ? relation->node->estimated_rows
                    : join_growth(relation->join->join.kind, &relation->match);
    }
    FOR_EACH (class, &graph->classes)
        rows *= class_selectivity(class, set);
    FOR_EACH (predicate, &graph->predicates)
        if (predicate_is_applied(predicate, set))
            rows *= predicate->selectivity;
    return clamp_rows(rows);
}
