#include "coordinator/optimize/joins/early_aggregate.h"

#include "common/expressions/build.h"
#include "common/expressions/walk.h"
#include "coordinator/optimize/aggregates/aggregates.h"
#include "coordinator/optimize/conditions.h"
#include "coordinator/optimize/hazards.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/statistics/costs.h"

/* Group counts are the least certain of estimates, so a narrow win does not count. */
#define MAX_SHRINKAGE 0.8
#define MAX_COST_RATIO 0.95

#define NEARLY_ALL 0.9

bool early_aggregation_open(EarlyAggregation *early, const JoinGraph *graph, PlanNode *aggregate)
{
    *early = (EarlyAggregation){graph, .node = aggregate};
    if (!graph->optimizer->rewrites || graph->projections.count > 0)
        return false;
    FOR_EACH (each, &aggregate->aggregate.aggregates) {
        if (each->argument == NULL)
            continue;
        if (is_hazardous(graph->optimizer, each->argument))
            return false;
        early->arguments |= join_graph_relations_of(graph, each->argument);
    }
    return true;
}

/* A left join's padding must give the aggregates nothing, as a missing partial result does. */
static bool may_group(const EarlyAggregation *early, RelationSet set)
{
    const Relation *dependent = lone_dependent(early->graph, set);
    if (!set_covers(set, early->arguments))
        return false;
    if (dependent == NULL)
        return true;
    FOR_EACH (aggregate, &early->node->aggregate.aggregates)
        if (aggregate->argument != NULL &&
            !expr_is_strict(aggregate->argument, &dependent->node->outputs))
            return false;
    return dependent->join->join.kind == JOIN_LEFT;
}

typedef struct Grouping {
    const EarlyAggregation *early;
    RelationSet set;
    ExprList keys;
    bool is_final; /* every key is one of those above, or equal to one */
} Grouping;

static bool is_upper_key(const EarlyAggregation *early, const Expr *expr)
{
    FOR_EACH (key, &early->node->aggregate.keys)
        if (expr_equal(key->expr, expr))
            return true;
    return false;
}

static void add_key(Grouping *grouping, const Expr *key, bool is_final)
{
    if (conditions_contain(&grouping->keys, key))
        return;
    LIST_APPEND(grouping->early->graph->optimizer->arena, &grouping->keys, key);
    grouping->is_final &= is_final;
}

static void add_columns(Grouping *grouping, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN &&
        set_covers(grouping->set, join_graph_relations_of(grouping->early->graph, expr)))
        add_key(grouping, expr, false);
    FOR_EACH (argument, &expr->arguments)
        add_columns(grouping, *argument);
}

static void add_upper_key(Grouping *grouping, const Expr *key)
{
    const JoinGraph *graph = grouping->early->graph;
    const RelationSet used = join_graph_relations_of(graph, key);
    const bool may_compute =
        key->kind == EXPR_COLUMN ||
        (lone_dependent(graph, grouping->set) == NULL && !is_hazardous(graph->optimizer, key));
    if (used != 0 && set_covers(grouping->set, used) && may_compute)
        add_key(grouping, key, true);
    else
        add_columns(grouping, key);
}

static void add_class(Grouping *grouping, const EqualClass *class)
{
    if ((class->relations & grouping->set) == 0 || set_covers(grouping->set, class->relations))
        return;
    const Expr *chosen = NULL;
    bool is_final = false;
    FOR_EACH (member, &class->members) {
        is_final |= is_upper_key(grouping->early, member->column);
        if (set_has(grouping->set, member->relation) &&
            (chosen == NULL || conditions_contain(&grouping->keys, member->column)))
            chosen = member->column;
    }
    add_key(grouping, chosen, is_final);
}

static Grouping grouping_for(const EarlyAggregation *early, RelationSet set)
{
    const JoinGraph *graph = early->graph;
    Grouping grouping = {early, set, .is_final = true};
    FOR_EACH (key, &early->node->aggregate.keys)
        add_upper_key(&grouping, key->expr);
    FOR_EACH (class, &graph->classes)
        add_class(&grouping, class);
    FOR_EACH (predicate, &graph->predicates)
        if (!predicate_is_applied(predicate, set))
            add_columns(&grouping, predicate->condition);
    const RelationSet unjoined = graph->dependents & ~(set_is_single(set) ? 0 : set);
    for (RelationSet rest = unjoined; rest != 0; rest &= rest - 1)
        FOR_EACH (condition, &graph->relations.items[set_first(rest)].join->conditions)
            add_columns(&grouping, *condition);
    return grouping;
}

/* Whether the relation's rows all differ in the key, and the joins have not repeated them. */
static bool seems_unique(size_t relation, const ColumnEstimate *key, const JoinTree *input)
{
    return key->domain >= key->table_rows * NEARLY_ALL &&
           input->states[relation].surviving_rows >= input->rows * NEARLY_ALL;
}

/* The keys of one relation have no more combinations than it has rows left. */
static AggregateWork grouping_work(const EarlyAggregation *early, const ExprList *keys,
                                   const JoinTree *input)
{
    const JoinGraph *graph = early->graph;
    AggregateWork work = {.rows = input->rows,
                          .aggregate_count = early->node->aggregate.aggregates.count};
    bool is_unique = false;
    double per_relation[MAX_RELATIONS];
    for (size_t relation = 0; relation < graph->relations.count; relation++)
        per_relation[relation] = 1;
    FOR_EACH (key, keys) {
        const RelationSet used = join_graph_relations_of(graph, *key);
        if (used == 0)
            continue;
        const size_t relation = set_first(used);
        const ColumnEstimate estimate = estimate_expr(&graph->scope, *key);
        const double most =
            set_is_single(used) ? input->states[relation].surviving_rows : work.rows;
        per_relation[relation] = MIN(per_relation[relation] * estimate.distinct, most);
        is_unique |= seems_unique(relation, &estimate, input);
        work.keys_ns += payload_ns((*key)->type);
        work.is_sorted = keys->count == 1 && input->probe == NULL && estimate.is_sorted;
    }
    double combinations = 1;
    for (size_t relation = 0; relation < graph->relations.count; relation++)
        combinations = clamp_rows(combinations * per_relation[relation]);
    work.groups = is_unique ? input->rows : estimate_groups(input->rows, combinations);
    return work;
}

const JoinTree *early_aggregation_try(const EarlyAggregation *early, const JoinTree *input)
{
    if (!may_group(early, input->relations))
        return NULL;
    const Grouping grouping = grouping_for(early, input->relations);
    if (grouping.keys.count == 0)
        return NULL;
    const AggregateWork work = grouping_work(early, &grouping.keys, input);
    if (work.groups > input->rows * MAX_SHRINKAGE)
        return NULL;

    const double cost_ns = aggregate_ns(&work);
    JoinTree *tree = join_tree_copy(early->graph, input);
    tree->build = NULL;
    tree->probe = input;
    tree->rows = work.groups;
    tree->cost_ns += cost_ns;
    tree->driver = NO_RELATION;
    tree->shrinkage = work.groups / input->rows;
    tree->is_grouped = true;
    tree->has_final_groups = grouping.is_final;
    for (RelationSet rest = tree->relations; rest != 0; rest &= rest - 1) {
        RelationState *state = &tree->states[set_first(rest)];
        state->reducible_ns += cost_ns;
        state->surviving_rows = MIN(state->surviving_rows, tree->rows);
    }
    return tree;
}

const JoinTree *early_aggregation_choose(const EarlyAggregation *early, const JoinTree *plain,
                                         const JoinTree *grouped)
{
    ExprList keys = {0};
    FOR_EACH (key, &early->node->aggregate.keys)
        LIST_APPEND(early->graph->optimizer->arena, &keys, key->expr);
    AggregateWork work = grouping_work(early, &keys, plain);
    const double plain_ns = plain->cost_ns + aggregate_ns(&work);
    work.rows = grouped->rows;
    work.groups = MIN(work.groups, work.rows);
    const double grouped_ns =
        grouped->cost_ns + (grouped->has_final_groups ? 0 : aggregate_ns(&work));
    return grouped_ns < plain_ns * MAX_COST_RATIO ? grouped : plain;
}

PlanNode *early_aggregation_make(const EarlyAggregation *early, RelationSet set, PlanNode *input,
                                 ColumnMap *map)
{
    Optimizer *optimizer = early->graph->optimizer;
    const Grouping grouping = grouping_for(early, set);
    PlanNode *lower = plan_node_new(optimizer->plan, PLAN_AGGREGATE, input, NULL);
    *map = column_map_identity(optimizer->plan);
    FOR_EACH (key, &grouping.keys) {
        const Expr *grouped = aggregate_add_key(optimizer, lower, *key);
        if ((*key)->kind == EXPR_COLUMN)
            map->columns[(*key)->column] = grouped->column;
    }

    AggregateNode *upper = &early->node->aggregate;
    FOR_EACH (key, &upper->keys)
        key->expr = conditions_contain(&grouping.keys, key->expr)
                        ? aggregate_add_key(optimizer, lower, key->expr)
                        : column_map_expr(optimizer->plan, map, key->expr);
    FOR_EACH (aggregate, &upper->aggregates) {
        const bool counts_padding =
            aggregate->kind == AGGREGATE_COUNT_ROWS && lone_dependent(early->graph, set) != NULL;
        aggregate_add_partial(optimizer, lower, aggregate);
        if (counts_padding)
            aggregate->argument = expr_coalesce(optimizer->arena, aggregate->argument,
                                                expr_integer(optimizer->arena, 1));
    }
    return node_refresh_outputs(optimizer, lower);
}
