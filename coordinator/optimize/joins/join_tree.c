#include "coordinator/optimize/joins/join_tree.h"

#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/statistics/costs.h"

/* A join that gives no more than this many rows for each grouped one is taken to match once. */
#define ONE_MATCH_GROWTH 1.1

/* The columns needed after all the joins, and the keys of those still to come. */
static double set_payload_ns(const JoinGraph *graph, RelationSet set)
{
    double cost = 0;
    for (RelationSet rest = set; rest != 0; rest &= rest - 1)
        cost += graph->relations.items[set_first(rest)].payload_ns;
    FOR_EACH (class, &graph->classes)
        if ((class->relations & set) != 0 && !set_covers(set, class->relations))
            cost += payload_ns(class->members.items[0].column->type);
    return cost;
}

const JoinTree *join_tree_for_relation(const JoinGraph *graph, size_t relation)
{
    Arena *arena = graph->optimizer->arena;
    const PlanNode *node = graph->relations.items[relation].node;
    JoinTree *tree = ARENA_NEW(arena, JoinTree);
    *tree = (JoinTree){.relations = relation_set_of(relation),
                       .neighbours = graph->relations.items[relation].neighbours,
                       .rows = node->estimated_rows,
                       .cost_ns = subtree_ns(node),
                       .payload_ns = set_payload_ns(graph, relation_set_of(relation)),
                       .driver = relation,
                       .shrinkage = 1,
                       .states = ARENA_ZEROED(arena, RelationState, graph->relations.count)};
    tree->states[relation] = (RelationState){reducible_ns(node), tree->rows, tree->rows};
    return tree;
}

JoinTree *join_tree_copy(const JoinGraph *graph, const JoinTree *tree)
{
    Arena *arena = graph->optimizer->arena;
    JoinTree *copy = arena_copy(arena, tree, sizeof *tree);
    copy->states = arena_copy(arena, tree->states, graph->relations.count * sizeof *tree->states);
    return copy;
}

bool join_trees_can_join(const JoinGraph *graph, const JoinTree *first, const JoinTree *second)
{
    if ((first->neighbours & second->relations) == 0)
        return false;
    const Relation *first_dependent = lone_dependent(graph, first->relations);
    const Relation *second_dependent = lone_dependent(graph, second->relations);
    if (first_dependent != NULL)
        return second_dependent == NULL && set_covers(second->relations, first_dependent->required);
    return second_dependent == NULL || set_covers(first->relations, second_dependent->required);
}

/* The member of the class in the tree that has the fewest values left. */
static ColumnEstimate build_key_estimate(const EqualClass *class, const JoinTree *build)
{
    const Member *fewest = NULL;
    double least = 0;
    FOR_EACH (member, &class->members) {
        if (!set_has(build->relations, member->relation))
            continue;
        const double distinct =
            MIN(member->estimate.distinct, build->states[member->relation].surviving_rows);
        if (fewest == NULL || distinct < least) {
            fewest = member;
            least = distinct;
        }
    }
    assert(fewest != NULL);
    ColumnEstimate estimate = fewest->estimate;
    estimate.distinct = least;
    return estimate;
}

static double reducible_by(const JoinTree *tree, size_t relation)
{
    return relation == NO_RELATION ? 0 : tree->states[relation].reducible_ns;
}

/* Adds the class's filter to the choice, if it has one. Returns the cost of its tests. */
static double add_filter(const EqualClass *class, JoinChoice *choice)
{
    const JoinTree *probe = choice->probe;
    const Member *target = NULL;
    FOR_EACH (member, &class->members)
        if (member->takes_filter && set_has(probe->relations, member->relation) &&
            (target == NULL ||
             reducible_by(probe, member->relation) > reducible_by(probe, target->relation)))
            target = member;
    if (target == NULL)
        return 0;
    const ColumnEstimate built = build_key_estimate(class, choice->build);
    const double pass = match_fraction(&built, &target->estimate);
    if (pass > FILTER_MAX_PASS)
        return 0;
    const double tested = probe->states[target->relation].scanned_rows * choice->pass;
    choice->pass *= pass;
    if (reducible_by(probe, target->relation) >= reducible_by(probe, choice->filtered))
        choice->filtered = target->relation;
    return tested * filter_test_ns(&target->estimate);
}

/* Returns the cost of the keys' filters. */
static double add_class_keys(const JoinGraph *graph, bool may_filter, JoinChoice *choice,
                             JoinWork *work)
{
    double tests_ns = 0;
    FOR_EACH (class, &graph->classes) {
        if ((class->relations & choice->build->relations) == 0 ||
            (class->relations & choice->probe->relations) == 0)
            continue;
        work->key_count++;
        work->has_text_key |= type_class(class->members.items[0].column->type) == CLASS_TEXT;
        FOR_EACH (member, &class->members) {
            const bool is_sorted = member->estimate.is_sorted;
            work->is_build_sorted |= is_sorted && member->relation == choice->build->driver;
            work->is_probe_sorted |= is_sorted && member->relation == choice->probe->driver;
        }
        tests_ns += may_filter ? add_filter(class, choice) : 0;
    }
    return tests_ns;
}

static bool is_key_between(const Predicate *predicate, RelationSet first, RelationSet second)
{
    return predicate->sides[0] != 0 && predicate->sides[1] != 0 &&
           set_covers(first, predicate->sides[0]) && set_covers(second, predicate->sides[1]);
}

static void add_predicates(const JoinGraph *graph, const JoinChoice *choice, JoinWork *work)
{
    const RelationSet build = choice->build->relations;
    const RelationSet probe = choice->probe->relations;
    FOR_EACH (predicate, &graph->predicates) {
        if (!predicate_is_due(predicate, build, probe))
            continue;
        if (is_key_between(predicate, build, probe) || is_key_between(predicate, probe, build)) {
            work->key_count++;
        } else {
            work->condition_count++;
            work->pairs /= predicate->selectivity;
        }
    }
}

/* Corrects the rows and the work for a dependent's join. `right` is the dependent's tree. */
static void add_dependent(const Relation *dependent, const JoinTree *left, const JoinTree *right,
                          JoinChoice *choice, JoinWork *work)
{
    const JoinKind kind = dependent->join->join.kind;
    JoinMatch match = dependent->match;
    if (right->is_grouped) {
        match.key_matches = match.matches = MAX(match.matches * right->shrinkage, match.fraction);
        choice->shrinkage = join_growth(kind, &match) / join_growth(kind, &dependent->match);
    }
    const size_t key_count = dependent->key_count;
    work->condition_count += dependent->join->conditions.count - key_count;
    work->key_count = key_count;
    const bool stops_at_first =
        !join_gives_right_columns(kind) && work->condition_count == 0 && right == choice->build;
    work->pairs = left->rows * (stops_at_first ? match.fraction : match.key_matches);
}

static bool keeps_final_groups(const JoinGraph *graph, const JoinChoice *choice)
{
    const JoinTree *grouped = choice->build->is_grouped ? choice->build : choice->probe;
    const JoinTree *other = choice->build->is_grouped ? choice->probe : choice->build;
    const JoinTree *kept = lone_dependent(graph, grouped->relations) != NULL ? other : grouped;
    return grouped->has_final_groups && choice->rows <= kept->rows * ONE_MATCH_GROWTH;
}

JoinChoice join_choice_of(const JoinGraph *graph, const JoinTree *build, const JoinTree *probe,
                          double rows)
{
    JoinChoice choice = {build, probe, .shrinkage = build->shrinkage * probe->shrinkage, .pass = 1,
                         .filtered = NO_RELATION};
    JoinWork work = {.build_rows = build->rows,
                     .pairs = rows * choice.shrinkage,
                     .payload_ns = build->payload_ns};
    const Relation *built_dependent = lone_dependent(graph, build->relations);
    const Relation *probing_dependent = lone_dependent(graph, probe->relations);
    const bool may_filter =
        built_dependent == NULL || join_drops_unmatched(built_dependent->join->join.kind, 0);
    const double tests_ns = add_class_keys(graph, may_filter, &choice, &work);
    add_predicates(graph, &choice, &work);
    if (built_dependent != NULL)
        add_dependent(built_dependent, probe, build, &choice, &work);
    else if (probing_dependent != NULL)
        add_dependent(probing_dependent, build, probe, &choice, &work);

    const double all_pairs = build->rows * probe->rows;
    work.pairs = work.key_count == 0 ? all_pairs : MIN(work.pairs, all_pairs);
    work.probe_rows = probe->rows * choice.pass;
    choice.rows = clamp_rows(rows * choice.shrinkage);
    choice.has_final_groups = keeps_final_groups(graph, &choice);
    choice.build_ns = join_build_ns(&work);
    choice.probe_ns = join_probe_ns(&work);
    choice.cost_ns = build->cost_ns + choice.build_ns + tests_ns + probe->cost_ns -
                     (1 - choice.pass) * reducible_by(probe, choice.filtered) + choice.probe_ns;
    return choice;
}

static double choice_rank(const JoinChoice *choice)
{
    const bool is_grouped = choice->build->is_grouped || choice->probe->is_grouped;
    return join_rank(choice->cost_ns, choice->rows, is_grouped && !choice->has_final_groups);
}

static void keep_better(JoinChoice *best, JoinChoice choice)
{
    if (best->build == NULL || choice_rank(&choice) < choice_rank(best))
        *best = choice;
}

void join_choice_consider(const JoinGraph *graph, const JoinTree *first, const JoinTree *second,
                          double rows, JoinChoice *best)
{
    keep_better(best, join_choice_of(graph, second, first, rows));
    keep_better(best, join_choice_of(graph, first, second, rows));
}

static void combine_states(const JoinChoice *choice, JoinTree *tree)
{
    const double filtered_ns = reducible_by(choice->probe, choice->filtered);
    for (RelationSet rest = tree->relations; rest != 0; rest &= rest - 1) {
        const size_t relation = set_first(rest);
        RelationState *state = &tree->states[relation];
        if (set_has(choice->build->relations, relation)) {
            /* Fewer build rows make the filter tighter, too. */
            *state = choice->build->states[relation];
            state->reducible_ns += choice->build_ns;
            if (choice->filtered != NO_RELATION)
                state->reducible_ns += filtered_ns * choice->pass + choice->probe_ns;
        } else {
            state->reducible_ns +=
                choice->probe_ns - (1 - choice->pass) * MIN(filtered_ns, state->reducible_ns);
            state->scanned_rows *= relation == choice->filtered ? choice->pass : 1;
        }
        state->surviving_rows = MIN(state->surviving_rows, tree->rows);
    }
}

const JoinTree *join_tree_for_choice(const JoinGraph *graph, const JoinChoice *choice)
{
    JoinTree *tree = join_tree_copy(graph, choice->probe);
    tree->relations |= choice->build->relations;
    tree->neighbours |= choice->build->neighbours;
    tree->build = choice->build;
    tree->probe = choice->probe;
    tree->rows = choice->rows;
    tree->cost_ns = choice->cost_ns;
    tree->payload_ns = set_payload_ns(graph, tree->relations);
    tree->shrinkage = choice->shrinkage;
    tree->is_grouped |= choice->build->is_grouped;
    tree->has_final_groups = choice->has_final_groups;
    if (lone_dependent(graph, choice->probe->relations) != NULL)
        tree->driver = NO_RELATION;
    combine_states(choice, tree);
    return tree;
}
