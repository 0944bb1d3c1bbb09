/* expansion.c: writes grouping sets out as plain steps, in one of two ways.
 *
 * As a lattice, each set has an aggregate step that reads the groups of the smallest set around it,
 * and a union collects them. That needs shared subplans, which cannot refer to outer rows and
 * should be few. Otherwise rows are repeated for each set, with NULLs for the keys that it lacks,
 * and one step groups them all. */
#include "coordinator/bind/grouping_sets/grouping_sets.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/bind/queries/sharing.h"
#include "proto/steps/step.h"

enum { LATTICE_MAX_SETS = 64 };
#define NO_PARENT SIZE_MAX

/* Rows from which groups can be made. */
typedef struct Source {
    PlanNode *node;
    ExprList keys;            /* by position; NULL for one that is gone */
    AggregateNode aggregates; /* what to compute over these rows; it has no keys */
} Source;

static bool can_merge(const AggregateNode *node)
{
    FOR_EACH (aggregate, &node->aggregates)
        if (aggregate->is_distinct)
            return false;
    return true;
}

static Source input_of(Binder *binder, const PlanNode *whole)
{
    Source input = {.node = whole->inputs.items[0]};
    for (size_t key = 0; key + 1 < whole->aggregate.keys.count; key++)
        LIST_APPEND(binder->arena, &input.keys, whole->aggregate.keys.items[key].expr);
    LIST_EXTEND(binder->arena, &input.aggregates.aggregates, &whole->aggregate.aggregates);
    return input;
}

/* With no set, by every key. The argument of each of the result's aggregates is its value. */
static Source group_by_set(Binder *binder, const Source *source, const KeyPositions *set)
{
    Plan *plan = binder->plan;
    Source groups = {.node = plan_node_new(plan, PLAN_AGGREGATE, source->node, NULL)};
    AggregateNode *step = &groups.node->aggregate;
    for (size_t key = 0; key < source->keys.count; key++) {
        const Expr *value = NULL;
        if (set == NULL || grouping_set_has(set, key))
            value = plan_column_expr(plan,
                                     add_assignment(binder, &step->keys, source->keys.items[key]));
        LIST_APPEND(binder->arena, &groups.keys, value);
    }
    FOR_EACH (aggregate, &source->aggregates.aggregates) {
        Aggregate own = *aggregate;
        own.column = plan_add_column(plan, NULL, plan_column_type(plan, aggregate->column));
        LIST_APPEND(binder->arena, &step->aggregates, own);
        LIST_APPEND(binder->arena, &groups.aggregates.aggregates,
                    (Aggregate){.kind = aggregate_merge_kind(own.kind),
                                .column = own.column,
                                .argument = plan_column_expr(plan, own.column)});
    }
    return groups;
}

/* Another reader of the rows, which are computed once for all. */
static Source read_again(Binder *binder, const Source *source)
{
    Plan *plan = binder->plan;
    if (source->node->kind != PLAN_SHARED_SCAN)
        share_subtree(binder, source->node, given_columns(binder, source->node));
    ColumnMap map;
    Source copy = {.node = plan_copy(plan, source->node, &map)};
    FOR_EACH (key, &source->keys)
        LIST_APPEND(binder->arena, &copy.keys,
                    *key != NULL ? column_map_expr(plan, &map, *key) : NULL);
    FOR_EACH (aggregate, &source->aggregates.aggregates) {
        Aggregate own = *aggregate;
        if (own.argument != NULL)
            own.argument = column_map_expr(plan, &map, own.argument);
        LIST_APPEND(binder->arena, &copy.aggregates.aggregates, own);
    }
    return copy;
}

static bool is_within(const KeyPositions *inner, const KeyPositions *outer)
{
    FOR_EACH (position, inner)
        if (!grouping_set_has(outer, *position))
            return false;
    return true;
}

static size_t find_parent(const GroupingSets *sets, size_t number)
{
    const KeyPositions *set = &sets->items[number];
    size_t parent = NO_PARENT;
    for (size_t other = 0; other < sets->count; other++) {
        const KeyPositions *candidate = &sets->items[other];
        const bool comes_first = candidate->count > set->count || other < number;
        if (comes_first && is_within(set, candidate) &&
            (parent == NO_PARENT || candidate->count < sets->items[parent].count))
            parent = other;
    }
    return parent;
}

typedef struct Lattice {
    Binder *binder;
    const PlanNode *whole;
    size_t parents[LATTICE_MAX_SETS]; /* by set: the set that it is made from */
    PlanNode *united;
} Lattice;

static void add_to_result(const Lattice *lattice, const Source *groups, size_t number)
{
    Binder *binder = lattice->binder;
    ExprList values = {0};
    for (size_t key = 0; key < groups->keys.count; key++) {
        const Expr *value = groups->keys.items[key];
        const Type type = lattice->whole->aggregate.keys.items[key].expr->type;
        LIST_APPEND(binder->arena, &values, value != NULL ? value : expr_null(binder->arena, type));
    }
    LIST_APPEND(binder->arena, &values, expr_integer(binder->arena, (int64_t)number));
    FOR_EACH (aggregate, &groups->aggregates.aggregates)
        LIST_APPEND(binder->arena, &values, aggregate->argument);
    add_union_input(binder, lattice->united, groups->node, &values);
}

/* Adds the sets that are made from `source`, and its own rows unless it is the input. */
static void add_sets_below(const Lattice *lattice, const Source *source, size_t parent)
{
    Binder *binder = lattice->binder;
    const GroupingSets *sets = lattice->whole->aggregate.sets;
    size_t reader_count = parent != NO_PARENT;
    for (size_t number = 0; number < sets->count; number++)
        reader_count += lattice->parents[number] == parent;
    if (parent != NO_PARENT) {
        const Source own = reader_count > 1 ? read_again(binder, source) : *source;
        add_to_result(lattice, &own, parent);
    }
    for (size_t number = 0; number < sets->count; number++) {
        if (lattice->parents[number] != parent)
            continue;
        const Source rows = reader_count > 1 ? read_again(binder, source) : *source;
        const Source groups = group_by_set(binder, &rows, &sets->items[number]);
        add_sets_below(lattice, &groups, number);
    }
}

static PlanNode *expand_as_lattice(Binder *binder, const PlanNode *whole)
{
    const GroupingSets *sets = whole->aggregate.sets;
    Lattice lattice = {binder, whole,
                       .united = plan_node_new(binder->plan, PLAN_UNION_ALL, NULL, NULL)};
    for (size_t number = 0; number < sets->count; number++)
        lattice.parents[number] =
            can_merge(&whole->aggregate) ? find_parent(sets, number) : NO_PARENT;
    const Source input = input_of(binder, whole);
    add_sets_below(&lattice, &input, NO_PARENT);
    lattice.united->outputs = (ColumnList){0};
    plan_node_defined_columns(binder->arena, whole, &lattice.united->outputs);
    return lattice.united;
}

/* The keys, the set's number and the aggregates' arguments, for each row in each set. */
static void add_repeated_rows(Binder *binder, const Source *source, const GroupingSets *sets,
                              PlanNode *united)
{
    Arena *arena = binder->arena;
    PlanNode *repeated =
        make_repeat(binder, source->node, expr_integer(arena, (int64_t)sets->count));
    const Expr *set_number = expr_cast(
        arena, plan_column_expr(binder->plan, repeated->repeat.index), type_of(TYPE_INTEGER));
    ExprList values = {0};
    for (size_t key = 0; key < source->keys.count; key++) {
        ExprList numbers = {0};
        for (size_t number = 0; number < sets->count; number++)
            if (grouping_set_has(&sets->items[number], key))
                LIST_APPEND(arena, &numbers, expr_integer(arena, (int64_t)number));
        const Expr *value = source->keys.items[key];
        LIST_APPEND(arena, &values,
                    expr_if(arena, expr_in_list(arena, set_number, &numbers), value,
                            expr_null(arena, value->type)));
    }
    LIST_APPEND(arena, &values, set_number);
    FOR_EACH (aggregate, &source->aggregates.aggregates)
        LIST_APPEND(arena, &values,
                    aggregate->argument != NULL ? aggregate->argument : expr_boolean(arena, true));
    add_union_input(binder, united, repeated, &values);
}

/* A set with no keys has its group even if there are no rows. Aggregates skip these NULLs. */
static void add_placeholder_row(Binder *binder, size_t key_count, size_t number, PlanNode *united)
{
    ExprList values = {0};
    FOR_EACH (column, &united->outputs)
        LIST_APPEND(binder->arena, &values,
                    expr_null(binder->arena, plan_column_type(binder->plan, *column)));
    assert(key_count < values.count);
    values.items[key_count] = expr_integer(binder->arena, (int64_t)number);
    add_union_input(binder, united, make_single_row(binder), &values);
}

static PlanNode *expand_by_repeating(Binder *binder, const PlanNode *whole)
{
    Plan *plan = binder->plan;
    const GroupingSets *sets = whole->aggregate.sets;
    Source source = input_of(binder, whole);
    if (can_merge(&whole->aggregate) && source.keys.count > 0)
        source = group_by_set(binder, &source, NULL);
    PlanNode *united = plan_node_new(plan, PLAN_UNION_ALL, NULL, NULL);
    add_repeated_rows(binder, &source, sets, united);
    for (size_t number = 0; number < sets->count; number++)
        if (sets->items[number].count == 0)
            add_placeholder_row(binder, source.keys.count, number, united);

    PlanNode *step = plan_node_new(plan, PLAN_AGGREGATE, united, NULL);
    assert(source.aggregates.aggregates.count == whole->aggregate.aggregates.count);
    const ColumnId *column = united->outputs.items;
    FOR_EACH (key, &whole->aggregate.keys)
        LIST_APPEND(binder->arena, &step->aggregate.keys,
                    (Assignment){key->column, plan_column_expr(plan, *column++)});
    for (size_t index = 0; index < whole->aggregate.aggregates.count; index++) {
        Aggregate aggregate = source.aggregates.aggregates.items[index];
        if (aggregate.kind == AGGREGATE_COUNT_ROWS)
            aggregate.kind = AGGREGATE_COUNT;
        aggregate.column = whole->aggregate.aggregates.items[index].column;
        aggregate.argument = plan_column_expr(plan, *column++);
        LIST_APPEND(binder->arena, &step->aggregate.aggregates, aggregate);
    }
    return step;
}

void expand_grouping_sets(Binder *binder, PlanNode *node)
{
    if (node->kind != PLAN_AGGREGATE || node->aggregate.sets == NULL)
        return;
    const bool suits_lattice =
        node->aggregate.sets->count <= LATTICE_MAX_SETS && free_columns(binder, node).count == 0;
    *node = *(suits_lattice ? expand_as_lattice(binder, node) : expand_by_repeating(binder, node));
}
