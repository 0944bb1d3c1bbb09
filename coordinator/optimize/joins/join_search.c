/* join_search.c: dynamic programming over the connected sets of a few trees. A larger graph is
 * first cut down to that many, by making the smallest joins. */
#include "coordinator/optimize/joins/join_search.h"

#include "coordinator/optimize/joins/join_hints.h"

enum {
    MAX_SEARCHED_RELATIONS = 10,
    /* Costing a join takes longer in a large graph, so less of one is searched. */
    SEARCHED_TREES_OF_LARGE_GRAPH = 8
};

typedef struct Forest {
    const JoinGraph *graph;
    const JoinTree *trees[MAX_RELATIONS]; /* NULL once joined into another */
    size_t count;
} Forest;

/* Rows of the join of each pair of trees, or 0 if they cannot be joined. */
static void size_pairs_with(const Forest *forest, size_t tree, double *pair_rows)
{
    const JoinTree *first = forest->trees[tree];
    for (size_t other = 0; other < forest->count; other++) {
        const JoinTree *second = forest->trees[other];
        const bool can_join = other != tree && first != NULL && second != NULL &&
                              join_trees_can_join(forest->graph, first, second);
        pair_rows[MIN(tree, other) * forest->count + MAX(tree, other)] =
            can_join ? join_graph_rows(forest->graph, first->relations | second->relations) : 0;
    }
}

static void join_smallest_pair(Forest *forest, double *pair_rows)
{
    size_t smallest = 0;
    for (size_t pair = 1; pair < forest->count * forest->count; pair++)
        if (pair_rows[pair] > 0 && (smallest == 0 || pair_rows[pair] < pair_rows[smallest]))
            smallest = pair;
    assert(smallest != 0);
    const size_t first = smallest / forest->count;
    const size_t second = smallest % forest->count;
    JoinChoice choice = {0};
    join_choice_consider(forest->graph, forest->trees[first], forest->trees[second],
                         pair_rows[smallest], &choice);
    forest->trees[first] = join_tree_for_choice(forest->graph, &choice);
    forest->trees[second] = NULL;
    size_pairs_with(forest, first, pair_rows);
    size_pairs_with(forest, second, pair_rows);
}

static void close_gaps(Forest *forest)
{
    size_t kept = 0;
    for (size_t tree = 0; tree < forest->count; tree++)
        if (forest->trees[tree] != NULL)
            forest->trees[kept++] = forest->trees[tree];
    forest->count = kept;
}

static void join_greedily(Forest *forest, size_t wanted_count)
{
    double *pair_rows =
        ARENA_ZEROED(forest->graph->optimizer->arena, double, forest->count * forest->count);
    for (size_t tree = 0; tree < forest->count; tree++)
        size_pairs_with(forest, tree, pair_rows);
    for (size_t count = forest->count; count > wanted_count; count--)
        join_smallest_pair(forest, pair_rows);
    close_gaps(forest);
}

/* The best trees for one set of the forest's; NULL if there is none. */
typedef struct Best {
    const JoinTree *plain, *grouped;
} Best;

static Best best_join(const JoinGraph *graph, const Best *table, size_t set)
{
    JoinChoice plain = {0};
    JoinChoice grouped = {0};
    double rows = 0;
    /* Each split comes up once: as the part without the set's lowest tree. */
    const size_t others = set & (set - 1);
    for (size_t part = others; part != 0; part = (part - 1) & others) {
        const Best *first = &table[set & ~part];
        const Best *second = &table[part];
        if (first->plain == NULL || second->plain == NULL ||
            !join_trees_can_join(graph, first->plain, second->plain))
            continue;
        if (plain.build == NULL)
            rows = join_graph_rows(graph, first->plain->relations | second->plain->relations);
        join_choice_consider(graph, first->plain, second->plain, rows, &plain);
        if (first->grouped != NULL)
            join_choice_consider(graph, first->grouped, second->plain, rows, &grouped);
        if (second->grouped != NULL)
            join_choice_consider(graph, first->plain, second->grouped, rows, &grouped);
    }
    return (Best){plain.build != NULL ? join_tree_for_choice(graph, &plain) : NULL,
                  grouped.build != NULL ? join_tree_for_choice(graph, &grouped) : NULL};
}

static double grouped_rank(const JoinTree *tree)
{
    return join_rank(tree->cost_ns, tree->rows, !tree->has_final_groups);
}

static void consider_grouping(const EarlyAggregation *early, Best *best)
{
    const JoinTree *grouped = early_aggregation_try(early, best->plain);
    if (grouped != NULL &&
        (best->grouped == NULL || grouped_rank(grouped) < grouped_rank(best->grouped)))
        best->grouped = grouped;
}

const JoinTree *join_search(const JoinGraph *graph, const EarlyAggregation *early)
{
    Forest forest = {graph, .count = graph->relations.count};
    for (size_t relation = 0; relation < forest.count; relation++)
        forest.trees[relation] = join_tree_for_relation(graph, relation);
    join_hints_lead(graph, forest.trees);
    close_gaps(&forest);
    if (forest.count > MAX_SEARCHED_RELATIONS)
        join_greedily(&forest, SEARCHED_TREES_OF_LARGE_GRAPH);

    const size_t all = ((size_t)1 << forest.count) - 1;
    Best *table = ARENA_ZEROED(graph->optimizer->arena, Best, all + 1);
    for (size_t set = 1; set <= all; set++) {
        if (set_is_single(set))
            table[set].plain = forest.trees[set_first(set)];
        else
            table[set] = best_join(graph, table, set);
        if (early != NULL && table[set].plain != NULL && set != all)
            consider_grouping(early, &table[set]);
    }
    if (table[all].grouped == NULL)
        return table[all].plain;
    return early_aggregation_choose(early, table[all].plain, table[all].grouped);
}
