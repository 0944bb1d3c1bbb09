#include "coordinator/bind/subqueries/subquery.h"

#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/bind/subqueries/decorrelate.h"

static bool gives_any(Binder *binder, const Rows *rows, const ColumnList *columns)
{
    return columns_given_by(binder, rows->node, columns).count > 0;
}

/* In an outer join's ON, a subquery joins the side that it depends on. If it depends on both, it
 * joins `rows`, which are then correlated with the other side. */
static Rows *choose_side(Binder *binder, const Scope *scope, const PlanNode *subquery,
                         const ExprList *operands)
{
    if (scope->other_rows == NULL)
        return scope->rows;
    ColumnList needed = free_columns(binder, subquery);
    FOR_EACH (operand, operands)
        expr_collect_columns(binder->arena, *operand, &needed);
    const bool needs_other_alone =
        gives_any(binder, scope->other_rows, &needed) && !gives_any(binder, scope->rows, &needed);
    return needs_other_alone ? scope->other_rows : scope->rows;
}

Subquery subquery_of(Binder *binder, const Scope *scope, const Relation *relation,
                     const ExprList *operands, int32_t position)
{
    Rows *outer = choose_side(binder, scope, relation->node, operands);
    const Correlation correlation = correlation_of(binder, outer, relation->node, position);
    return (Subquery){.node = relation->node,
                      .values = relation_exprs(binder, relation),
                      .outer = outer,
                      .is_correlated = correlation.columns.count > 0,
                      .position = position,
                      .branch = scope->other_rows == NULL ? scope->branch : NULL};
}

Status subquery_bind(Binder *binder, Scope *scope, const AstExpr *tree, const ExprList *operands,
                     Subquery *out)
{
    Relation relation;
    TRY(charge_join(binder, tree->position));
    TRY(bind_query(binder, scope, tree->query, &relation));
    if (relation.node->kind == PLAN_SORT)
        relation.node = relation.node->inputs.items[0];
    *out = subquery_of(binder, scope, &relation, operands, tree->position);
    return STATUS_OK;
}

static Status substitute_values(Binder *binder, Subquery *subquery, const ColumnList *columns,
                                const ExprList *replacements)
{
    FOR_EACH (value, &subquery->values) {
        *value = expr_substitute(binder->arena, *value, columns, replacements);
        TRY(charge_expr(binder, *value, 1, subquery->position));
    }
    return STATUS_OK;
}

static Status lift_projection(Binder *binder, Subquery *subquery)
{
    ColumnList columns = {0};
    ExprList definitions = {0};
    FOR_EACH (assignment, &subquery->node->project) {
        LIST_APPEND(binder->arena, &columns, assignment->column);
        LIST_APPEND(binder->arena, &definitions, assignment->expr);
    }
    return substitute_values(binder, subquery, &columns, &definitions);
}

Status subquery_lift_values(Binder *binder, Subquery *subquery)
{
    for (; subquery->node->kind == PLAN_PROJECT && !plan_node_is_volatile(subquery->node);
         subquery->node = subquery->node->inputs.items[0])
        TRY(lift_projection(binder, subquery));
    return STATUS_OK;
}

static bool keeps_first_row(const PlanNode *node)
{
    return node->kind == PLAN_PROJECT || node->kind == PLAN_SORT ||
           (node->kind == PLAN_LIMIT && node->limit.offset == 0 && node->limit.limit > 0);
}

/* The node that gives exactly one row, if that is all the plan reads; else NULL. */
static const PlanNode *find_only_row(const PlanNode *node, bool may_filter)
{
    while ((keeps_first_row(node) && !plan_node_is_volatile(node)) ||
           (may_filter && node->kind == PLAN_FILTER))
        node = node->inputs.items[0];
    const bool is_one_row =
        is_keyless_aggregate(node) || (node->kind == PLAN_VALUES && node->values.row_count == 1);
    return is_one_row ? node : NULL;
}

bool subquery_has_one_row(const Subquery *subquery)
{
    return find_only_row(subquery->node, true) != NULL;
}

static Status lift_constants(Binder *binder, Subquery *subquery)
{
    const ValuesNode *row = &subquery->node->values;
    ExprList constants = {0};
    for (size_t index = 0; index < row->columns.count; index++) {
        const Type type = plan_column_type(binder->plan, row->columns.items[index]);
        LIST_APPEND(binder->arena, &constants,
                    expr_constant(binder->arena, type, row->values[index]));
    }
    return substitute_values(binder, subquery, &row->columns, &constants);
}

/* An outer row that finds no group gets what the aggregates give for no rows. */
static Status join_aggregate(Binder *binder, Subquery *subquery)
{
    Rows *outer = subquery->outer;
    Correlation correlation = correlation_of(binder, outer, subquery->node, subquery->position);
    if (correlation.columns.count == 0) {
        outer->node = make_join(binder, JOIN_INNER, outer->node, subquery->node, NULL);
        return STATUS_OK;
    }
    ColumnList counts = {0};
    ExprList safe_counts = {0};
    FOR_EACH (aggregate, &subquery->node->aggregate.aggregates) {
        if (aggregate_is_count(aggregate)) {
            LIST_APPEND(binder->arena, &counts, aggregate->column);
            LIST_APPEND(binder->arena, &safe_counts, count_or_zero(binder, aggregate->column));
        }
    }
    correlation.sparse_aggregate = subquery->node;
    Decorrelated groups;
    TRY(decorrelate(&correlation, subquery->node, &groups));
    outer->node = make_join(binder, JOIN_LEFT, outer->node, groups.node, &groups.conditions);
    return substitute_values(binder, subquery, &counts, &safe_counts);
}

Status subquery_join_one_row(Binder *binder, Subquery *subquery, const Expr **has_row)
{
    /* The filters' verdict rides as an extra value, so that it is rewritten with the others. */
    LIST_APPEND(binder->arena, &subquery->values, expr_boolean(binder->arena, true));
    const Expr **verdict = &subquery->values.items[subquery->values.count - 1];
    const PlanNode *source = find_only_row(subquery->node, true);
    for (; subquery->node != source; subquery->node = subquery->node->inputs.items[0]) {
        if (subquery->node->kind == PLAN_PROJECT)
            TRY(lift_projection(binder, subquery));
        const Expr *passes = expr_connect(binder->arena, EXPR_AND, &subquery->node->conditions);
        *verdict = expr_if(binder->arena, passes, *verdict, expr_boolean(binder->arena, false));
    }
    if (source->kind == PLAN_VALUES)
        TRY(lift_constants(binder, subquery));
    else
        TRY(join_aggregate(binder, subquery));
    *has_row = *verdict;
    subquery->values.count--;
    return STATUS_OK;
}

static Status free_subquery(Binder *binder, const Subquery *subquery, Decorrelated *out)
{
    const Correlation correlation =
        correlation_of(binder, subquery->outer, subquery->node, subquery->position);
    return decorrelate(&correlation, subquery->node, out);
}

/* Whether an outer row gets to the branch, and then meets `condition`. */
static Status reach_branch(Binder *binder, const Branch *branch, int32_t position,
                           const Expr **condition)
{
    const Expr *never = expr_boolean(binder->arena, false);
    const size_t count = branch->parts->count;
    ExprList cases = {0};
    for (size_t index = 0; index < count; index += 2) {
        LIST_APPEND(binder->arena, &cases, branch->parts->items[index]);
        LIST_APPEND(binder->arena, &cases, index + 1 == count ? *condition : never);
    }
    if (count == 0)
        return STATUS_OK;
    LIST_APPEND(binder->arena, &cases, count % 2 == 1 ? never : *condition);
    return build_case(binder->arena, &cases, position, condition, binder->err);
}

/* Outer rows that do not get to the subquery match nothing, and so cannot match twice. */
static Status join_at_most_one(Binder *binder, const Subquery *subquery, Decorrelated inner)
{
    const Expr *is_reached = expr_boolean(binder->arena, true);
    for (const Branch *branch = subquery->branch; branch != NULL; branch = branch->outer)
        TRY(reach_branch(binder, branch, subquery->position, &is_reached));
    if (!expr_is_true(is_reached) && !subquery->is_correlated)
        inner.node = make_limit(binder, inner.node, (LimitNode){.limit = 2});
    LIST_APPEND(binder->arena, &inner.conditions, is_reached);
    Rows *outer = subquery->outer;
    outer->node = make_join(binder, JOIN_SINGLE, outer->node, inner.node, &inner.conditions);
    return charge_expr(binder, is_reached, 1, subquery->position);
}

/* The value is computed above the join, and so only for the inner rows that match. */
static Status join_single(Binder *binder, Subquery *subquery, const Expr **has_row)
{
    Decorrelated inner;
    TRY(subquery_lift_values(binder, subquery));
    TRY(free_subquery(binder, subquery, &inner));
    const ColumnList given = given_columns(binder, inner.node);
    if (subquery->values.count > 1 || !expr_is_strict(subquery->values.items[0], &given)) {
        inner.node = plan_node_new(binder->plan, PLAN_PROJECT, inner.node, NULL);
        const ColumnId marker =
            add_assignment(binder, &inner.node->project, expr_boolean(binder->arena, true));
        *has_row = plan_column_expr(binder->plan, marker);
    }
    return join_at_most_one(binder, subquery, inner);
}

Status bind_scalar_subquery(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    Subquery subquery;
    TRY(subquery_bind(binder, scope, tree, &(ExprList){0}, &subquery));
    if (subquery.values.count != 1)
        return bind_error(binder, tree->position, SYNTAX_ERROR,
                          "a subquery used as a value must have one column, not %zu",
                          subquery.values.count);
    return subquery_join_scalar(binder, &subquery, out);
}

Status subquery_join_row(Binder *binder, Subquery *subquery)
{
    ExprList nulls = {0};
    FOR_EACH (value, &subquery->values)
        LIST_APPEND(binder->arena, &nulls, expr_null(binder->arena, (*value)->type));
    const Expr *has_row = expr_boolean(binder->arena, true);
    const PlanNode *source = find_only_row(subquery->node, true);
    if (source != NULL && (subquery->is_correlated || source->kind == PLAN_VALUES)) {
        TRY(subquery_join_one_row(binder, subquery, &has_row));
    } else if (subquery->is_correlated) {
        TRY(join_single(binder, subquery, &has_row));
    } else if (find_only_row(subquery->node, false) == NULL) {
        TRY(join_at_most_one(binder, subquery, (Decorrelated){.node = subquery->node}));
    } else {
        subquery->outer->node =
            make_join(binder, JOIN_INNER, subquery->outer->node, subquery->node, NULL);
    }
    assert(nulls.count == subquery->values.count);
    for (size_t index = 0; index < nulls.count; index++)
        subquery->values.items[index] =
            expr_if(binder->arena, has_row, subquery->values.items[index], nulls.items[index]);
    return STATUS_OK;
}

Status subquery_join_scalar(Binder *binder, Subquery *subquery, const Expr **out)
{
    TRY(subquery_join_row(binder, subquery));
    *out = subquery->values.items[0];
    return STATUS_OK;
}

/* Whether any one of the node's rows is as good as all of them. */
static bool needs_one_row(Binder *binder, const PlanNode *node, const ExprList *conditions)
{
    const ColumnList given = given_columns(binder, node);
    FOR_EACH (condition, conditions)
        if (expr_uses_any(*condition, &given))
            return false;
    return free_columns(binder, node).count == 0;
}

Status subquery_join_exists(Binder *binder, const Subquery *subquery, const Expr *condition,
                            Test test, const Expr **out)
{
    Decorrelated inner;
    TRY(free_subquery(binder, subquery, &inner));
    LIST_APPEND(binder->arena, &inner.conditions, condition);
    if (needs_one_row(binder, inner.node, &inner.conditions))
        inner.node = make_limit(binder, inner.node, (LimitNode){.limit = 1});

    JoinKind kind = JOIN_MARK;
    if (test.use == USE_FILTER)
        kind = test.is_negated ? JOIN_ANTI : JOIN_SEMI;
    PlanNode *join = make_join(binder, kind, subquery->outer->node, inner.node, &inner.conditions);
    subquery->outer->node = join;
    *out = kind == JOIN_MARK ? plan_column_expr(binder->plan, join->join.mark)
                             : expr_boolean(binder->arena, kind == JOIN_SEMI);
    return STATUS_OK;
}

Status bind_exists(Binder *binder, Scope *scope, const AstExpr *tree, Test test, const Expr **out)
{
    Subquery subquery;
    TRY(subquery_bind(binder, scope, tree, &(ExprList){0}, &subquery));
    subquery.values.count = 0;
    while (keeps_first_row(subquery.node) ||
           (subquery.node->kind == PLAN_AGGREGATE && !is_keyless_aggregate(subquery.node)))
        subquery.node = subquery.node->inputs.items[0];

    const PlanNode *node = subquery.node;
    if (is_keyless_aggregate(node) || (node->kind == PLAN_LIMIT && node->limit.limit == 0))
        *out = expr_boolean(binder->arena, node->kind == PLAN_AGGREGATE);
    else if (subquery_has_one_row(&subquery))
        TRY(subquery_join_one_row(binder, &subquery, out));
    else
        TRY(subquery_join_exists(binder, &subquery, expr_boolean(binder->arena, true), test, out));
    if (test.is_negated)
        *out = expr_not(binder->arena, *out);
    return STATUS_OK;
}
