/* push_down.c: decorrelates by computing the subquery for all outer values at once. Their distinct
 * combinations, the domain, are joined in below the lowest references, and every step above keeps
 * the rows of different combinations apart. */
#include "coordinator/bind/expressions/times.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/sharing.h"
#include "coordinator/bind/subqueries/decorrelate.h"
#include "coordinator/bind/subqueries/nullability.h"

/* Each row of `node` belongs to the combination in `values`, which match correlation->columns. */
typedef struct Pushed {
    PlanNode *node;
    ExprList values;
} Pushed;

static Status push(const Correlation *correlation, PlanNode *node, Pushed *out);

static Status make_domain(const Correlation *correlation, Pushed *out)
{
    Binder *binder = correlation->binder;
    ColumnMap map;
    TRY(duplicate_rows(binder, correlation->outer, correlation->position, &map, &out->node));
    ExprList copies = {0};
    FOR_EACH (column, &correlation->columns)
        LIST_APPEND(
            binder->arena, &copies,
            exact_key(binder, plan_column_expr(binder->plan, column_map_find(&map, *column))));
    const ColumnList keys = distinct_columns(binder, &out->node, &copies);
    out->values = column_exprs(binder, &keys);
    return STATUS_OK;
}

static void require_same_values(const Correlation *correlation, const ExprList *left,
                                const ExprList *right, ExprList *conditions)
{
    Binder *binder = correlation->binder;
    assert(left->count == correlation->columns.count && right->count == left->count);
    for (size_t index = 0; index < correlation->columns.count; index++) {
        const Expr *outer = plan_column_expr(binder->plan, correlation->columns.items[index]);
        const Comparison comparison = may_be_null(binder, correlation->outer->base, outer)
                                          ? COMPARE_NOT_DISTINCT
                                          : COMPARE_EQUAL;
        LIST_APPEND(binder->arena, conditions,
                    expr_compare(binder->arena, comparison, exact_key(binder, left->items[index]),
                                 exact_key(binder, right->items[index])));
    }
}

static void localise(const Correlation *correlation, const ExprList *values, const Expr **expr)
{
    if (*expr == NULL)
        return;
    Binder *binder = correlation->binder;
    ExprList restored = {0};
    for (size_t index = 0; index < values->count; index++)
        LIST_APPEND(
            binder->arena, &restored,
            from_exact_key(binder, values->items[index],
                           plan_column_type(binder->plan, correlation->columns.items[index])));
    *expr = expr_substitute(binder->arena, *expr, &correlation->columns, &restored);
}

/* Makes the node's own work read `values` in place of the outer columns. */
static void localise_node(const Correlation *correlation, const ExprList *values, PlanNode *node)
{
    FOR_EACH (condition, &node->conditions)
        localise(correlation, values, condition);
    if (node->kind == PLAN_PROJECT)
        FOR_EACH (assignment, &node->project)
            localise(correlation, values, &assignment->expr);
    if (node->kind != PLAN_AGGREGATE)
        return;
    FOR_EACH (key, &node->aggregate.keys)
        localise(correlation, values, &key->expr);
    FOR_EACH (aggregate, &node->aggregate.aggregates)
        localise(correlation, values, &aggregate->argument);
}

static Status push_into_input(const Correlation *correlation, PlanNode *node, size_t input,
                              Pushed *out)
{
    TRY(push(correlation, node->inputs.items[input], out));
    node->inputs.items[input] = out->node;
    out->node = node;
    localise_node(correlation, &out->values, node);
    return STATUS_OK;
}

static Status push_into_join(const Correlation *correlation, PlanNode *node, Pushed *out)
{
    const JoinKind kind = node->join.kind;
    if (kind != JOIN_FULL && !subtree_is_correlated(correlation, node->inputs.items[1]))
        return push_into_input(correlation, node, 0, out);
    if (kind == JOIN_INNER && !subtree_is_correlated(correlation, node->inputs.items[0]))
        return push_into_input(correlation, node, 1, out);

    Pushed right;
    TRY(push_into_input(correlation, node, 0, out));
    TRY(push_into_input(correlation, node, 1, &right));
    require_same_values(correlation, &out->values, &right.values, &node->conditions);
    if (kind != JOIN_FULL)
        return STATUS_OK;
    Binder *binder = correlation->binder;
    for (size_t index = 0; index < right.values.count; index++)
        right.values.items[index] =
            expr_coalesce(binder->arena, out->values.items[index], right.values.items[index]);
    const ColumnList merged = project_columns(binder, &out->node, &right.values);
    out->values = column_exprs(binder, &merged);
    return STATUS_OK;
}

/* An aggregate that had no keys gives a row even for a combination that has no input. */
static Status restore_empty_groups(const Correlation *correlation, Pushed *groups)
{
    Binder *binder = correlation->binder;
    Pushed domain;
    TRY(make_domain(correlation, &domain));
    PlanNode *join = make_join(binder, JOIN_LEFT, domain.node, groups->node, NULL);
    require_same_values(correlation, &domain.values, &groups->values, &join->conditions);

    PlanNode *project = plan_node_new(binder->plan, PLAN_PROJECT, join, NULL);
    FOR_EACH (aggregate, &groups->node->aggregate.aggregates) {
        if (!aggregate_is_count(aggregate))
            continue;
        const ColumnId count = aggregate->column;
        aggregate->column = plan_add_column(binder->plan, NULL, type_of(TYPE_BIGINT));
        LIST_APPEND(binder->arena, &project->project,
                    (Assignment){count, count_or_zero(binder, aggregate->column)});
    }
    *groups = (Pushed){project->project.count > 0 ? project : join, domain.values};
    return STATUS_OK;
}

static Status push_into_aggregate(const Correlation *correlation, PlanNode *node, Pushed *out)
{
    Binder *binder = correlation->binder;
    const bool needs_every_group =
        is_keyless_aggregate(node) && node != correlation->sparse_aggregate;
    TRY(push_into_input(correlation, node, 0, out));
    FOR_EACH (value, &out->values)
        *value = plan_column_expr(binder->plan, add_group_key(binder, node, *value));
    return needs_every_group ? restore_empty_groups(correlation, out) : STATUS_OK;
}

static Status push_into_window(const Correlation *correlation, PlanNode *node, Pushed *out)
{
    Arena *arena = correlation->binder->arena;
    TRY(push_into_input(correlation, node, 0, out));
    SortKeyList keys = {0};
    FOR_EACH (value, &out->values)
        LIST_APPEND(arena, &keys, (SortKey){.column = (*value)->column});
    LIST_EXTEND(arena, &keys, &node->window.keys);
    node->window.keys = keys;
    node->window.partition_count += (uint32_t)out->values.count;
    return STATUS_OK;
}

static Status push_into_union(const Correlation *correlation, PlanNode *node, Pushed *out)
{
    Binder *binder = correlation->binder;
    assert(node->inputs.count > 0);
    for (size_t input = 0; input < node->inputs.count; input++) {
        TRY(push_into_input(correlation, node, input, out));
        FOR_EACH (value, &out->values)
            LIST_APPEND(binder->arena, &node->union_all.sources.items[input], (*value)->column);
    }
    FOR_EACH (value, &out->values) {
        const ColumnId output = plan_add_column(binder->plan, NULL, (*value)->type);
        LIST_APPEND(binder->arena, &node->outputs, output);
        *value = plan_column_expr(binder->plan, output);
    }
    return STATUS_OK;
}

/* Has each reader of the last round take only the rows of the combination at hand, which the
 * recursion will carry after its `width` own columns. */
static void correlate_readers(const Correlation *correlation, ColumnId recursion, size_t width,
                              PlanNode **node)
{
    Binder *binder = correlation->binder;
    PlanNode *scan = *node;
    FOR_EACH (input, &scan->inputs)
        correlate_readers(correlation, recursion, width, input);
    if (scan->kind != PLAN_WORKING_SCAN || scan->shared_scan.index != recursion)
        return;
    const ExprList outer = column_exprs(binder, &correlation->columns);
    ExprList carried = {0};
    ColumnList sources = {0};
    LIST_EXTEND(binder->arena, &sources, &scan->shared_scan.sources);
    FOR_EACH (value, &outer) {
        const ColumnId column = plan_add_column(binder->plan, NULL, (*value)->type);
        LIST_APPEND(binder->arena, &sources, (ColumnId)(width + carried.count));
        LIST_APPEND(binder->arena, &scan->outputs, column);
        LIST_APPEND(binder->arena, &carried, plan_column_expr(binder->plan, column));
    }
    scan->shared_scan.sources = sources;
    *node = plan_node_new(binder->plan, PLAN_FILTER, scan, NULL);
    require_same_values(correlation, &outer, &carried, &(*node)->conditions);
}

static Status push(const Correlation *correlation, PlanNode *node, Pushed *out)
{
    Binder *binder = correlation->binder;
    if (!subtree_is_correlated(correlation, node)) {
        TRY(make_domain(correlation, out));
        out->node = make_join(binder, JOIN_INNER, node, out->node, NULL);
        return STATUS_OK;
    }
    switch (node->kind) {
    case PLAN_JOIN:
        return push_into_join(correlation, node, out);
    case PLAN_AGGREGATE:
        return push_into_aggregate(correlation, node, out);
    case PLAN_RECURSION:
        correlate_readers(correlation, node->union_all.recursion, node->outputs.count,
                          &node->inputs.items[1]);
        return push_into_union(correlation, node, out);
    case PLAN_UNION_ALL:
        return push_into_union(correlation, node, out);
    case PLAN_SORT:
        return push(correlation, node->inputs.items[0], out);
    case PLAN_WINDOW:
        return push_into_window(correlation, node, out);
    default:
        return push_into_input(correlation, node, 0, out);
    }
}

/* An open aggregate cannot be shared, so its copy must come to the very same values. */
static Status check_repeatable(const Correlation *correlation)
{
    if (!correlation->outer->is_base_open)
        return STATUS_OK;
    FOR_EACH (aggregate, &correlation->outer->base->aggregate.aggregates)
        if (aggregate_may_vary(aggregate) &&
            column_position(&correlation->columns, aggregate->column) != SIZE_MAX)
            return bind_refuse(correlation->binder, correlation->position,
                               "an outer query's any_value or sum of DOUBLE in this subquery");
    return STATUS_OK;
}

Status push_down_domain(const Correlation *correlation, PlanNode *subquery, Decorrelated *out)
{
    TRY(check_repeatable(correlation));
    Pushed pushed;
    TRY(push(correlation, subquery, &pushed));
    *out = (Decorrelated){.node = pushed.node};
    const ExprList outer = column_exprs(correlation->binder, &correlation->columns);
    require_same_values(correlation, &outer, &pushed.values, &out->conditions);
    return STATUS_OK;
}
