/* quantified.c: `x op ANY (subquery)`, in which IN and ALL are written too. It is TRUE if the
 * comparison is true for some row, or else NULL if it is NULL for some row, or else FALSE. Joins
 * answer only yes or no, so each of those two questions has joins of its own. */
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/sharing.h"
#include "coordinator/bind/subqueries/nullability.h"
#include "coordinator/bind/subqueries/subquery.h"

typedef struct Quantified {
    Binder *binder;
    Test test;
    Comparison comparison;
    ExprList operands;
    Subquery subquery;
} Quantified;

static Status compare(const Quantified *any, const ExprList *values, const Expr **out)
{
    return compare_rows(any->binder, any->comparison, &any->operands, values,
                        any->subquery.position, out);
}

static const Expr *true_or_unknown(const Quantified *any, const Expr *is_true,
                                   const Expr *is_unknown)
{
    Arena *arena = any->binder->arena;
    if (any->test.use == USE_VALUE)
        return expr_or(arena, is_true,
                       expr_and(arena, is_unknown, expr_null(arena, type_of(TYPE_BOOLEAN))));
    /* Under a negation, an unknown result rejects the row as a true one does. */
    return any->test.is_negated ? expr_or(arena, is_true, is_unknown) : is_true;
}

static Status compare_with_one_row(Quantified *any, const Expr **out)
{
    Arena *arena = any->binder->arena;
    const Expr *has_row;
    TRY(subquery_join_one_row(any->binder, &any->subquery, &has_row));
    TRY(compare(any, &any->subquery.values, out));
    *out = expr_if(arena, has_row, *out, expr_boolean(arena, false));
    return STATUS_OK;
}

static Status compare_with_extreme(const Quantified *any, PlanNode *summary, AggregateKind kind,
                                   const Expr **result)
{
    const Aggregate aggregate = {.kind = kind, .argument = any->subquery.values.items[0]};
    const Expr *extreme = add_aggregate(any->binder, summary, aggregate);
    const Expr *holds;
    TRY(compare(any, &(ExprList){.items = &extreme, .count = 1}, &holds));
    *result = expr_or(any->binder->arena, *result, holds);
    return STATUS_OK;
}

/* An inequality holds for some value if it holds for the least or the greatest. */
static Status compare_with_extremes(const Quantified *any, const Expr **out)
{
    Binder *binder = any->binder;
    Arena *arena = binder->arena;
    const Subquery *subquery = &any->subquery;
    PlanNode *summary = plan_node_new(binder->plan, PLAN_AGGREGATE, subquery->node, NULL);
    const Expr *holds = expr_boolean(arena, false);
    if (any->comparison != COMPARE_LESS && any->comparison != COMPARE_LESS_EQUAL)
        TRY(compare_with_extreme(any, summary, AGGREGATE_MIN, &holds));
    if (any->comparison != COMPARE_GREATER && any->comparison != COMPARE_GREATER_EQUAL)
        TRY(compare_with_extreme(any, summary, AGGREGATE_MAX, &holds));

    const Expr *row_count =
        add_aggregate(binder, summary, (Aggregate){.kind = AGGREGATE_COUNT_ROWS});
    const Expr *value_count =
        add_aggregate(binder, summary,
                      (Aggregate){.kind = AGGREGATE_COUNT, .argument = subquery->values.items[0]});
    const Expr *has_rows = expr_compare(arena, COMPARE_GREATER, row_count, expr_integer(arena, 0));
    const Expr *has_nulls = expr_compare(arena, COMPARE_GREATER, row_count, value_count);
    *out = expr_and(arena, has_rows, true_or_unknown(any, holds, has_nulls));
    subquery->outer->node = make_join(binder, JOIN_INNER, subquery->outer->node, summary, NULL);
    return STATUS_OK;
}

/* For each expression, the test that it is NULL on a row of the node: FALSE if it never is. */
static ExprList null_tests(Binder *binder, const PlanNode *node, const ExprList *exprs)
{
    ExprList tests = {0};
    FOR_EACH (expr, exprs)
        LIST_APPEND(binder->arena, &tests,
                    may_be_null(binder, node, *expr) ? expr_is_null(binder->arena, *expr)
                                                     : expr_boolean(binder->arena, false));
    return tests;
}

/* That no field of the two rows is known to differ. A single field that has a NULL never is. */
static const Expr *might_be_equal(const Quantified *any, const ExprList *null_operands,
                                  const ExprList *null_values)
{
    Arena *arena = any->binder->arena;
    assert(null_operands->count == any->operands.count &&
           null_values->count == any->operands.count);
    ExprList fields = {0};
    for (size_t index = 0; any->operands.count > 1 && index < any->operands.count; index++) {
        const Expr *is_equal = expr_compare(arena, COMPARE_EQUAL, any->operands.items[index],
                                            any->subquery.values.items[index]);
        const Expr *has_null =
            expr_or(arena, null_operands->items[index], null_values->items[index]);
        LIST_APPEND(arena, &fields, expr_or(arena, is_equal, has_null));
    }
    return expr_connect(arena, EXPR_AND, &fields);
}

/* Asks a copy of the subquery for a row that passes `filter` and meets `condition`, and adds the
 * answer to *found. */
static Status search_copy(const Quantified *any, const Expr *filter, const Expr *condition,
                          const Expr **found)
{
    if (expr_is_never_true(filter) || expr_is_never_true(condition))
        return STATUS_OK;
    Binder *binder = any->binder;
    Subquery copy = any->subquery;
    const Rows original = rows_of(copy.node);
    ColumnMap map;
    TRY(duplicate_rows(binder, &original, copy.position, &map, &copy.node));
    copy.node = make_filter(binder, copy.node, column_map_expr(binder->plan, &map, filter));
    const Expr *exists;
    TRY(subquery_join_exists(binder, &copy, column_map_expr(binder->plan, &map, condition),
                             any->test, &exists));
    *found = expr_or(binder->arena, *found, exists);
    return STATUS_OK;
}

/* One join that tested both causes would compare every pair of correlated rows. Apart, each only
 * asks whether a correlated row exists. */
static Status find_unknown_field(const Quantified *any, const Expr *has_null_operand,
                                 const Expr *has_null_value, const Expr **out)
{
    Arena *arena = any->binder->arena;
    const Expr *always = expr_boolean(arena, true);
    TRY(search_copy(any, has_null_value, always, out));
    if (expr_is_never_true(has_null_operand))
        return STATUS_OK;
    Quantified marking = *any;
    marking.test = (Test){.use = USE_VALUE};
    const Expr *has_rows = expr_boolean(arena, false);
    TRY(search_copy(&marking, always, always, &has_rows));
    *out = expr_or(arena, *out, expr_and(arena, has_null_operand, has_rows));
    return STATUS_OK;
}

/* Whether the comparison is NULL for some row. */
static Status find_unknown(const Quantified *any, const Expr **out)
{
    Binder *binder = any->binder;
    Arena *arena = binder->arena;
    const ExprList null_operands = null_tests(binder, any->subquery.outer->node, &any->operands);
    const ExprList null_values = null_tests(binder, any->subquery.node, &any->subquery.values);
    const Expr *has_null_operand = expr_connect(arena, EXPR_OR, &null_operands);
    const Expr *has_null_value = expr_connect(arena, EXPR_OR, &null_values);
    const Expr *has_null = expr_or(arena, has_null_operand, has_null_value);
    if (expr_is_never_true(has_null))
        return STATUS_OK;

    if (any->subquery.is_correlated && any->operands.count == 1)
        return find_unknown_field(any, has_null_operand, has_null_value, out);
    const Expr *every_row = expr_boolean(arena, true);
    if (any->comparison != COMPARE_EQUAL) {
        const Expr *holds;
        TRY(compare(any, &any->subquery.values, &holds));
        return search_copy(any, every_row, expr_is_null(arena, holds), out);
    }
    const Expr *is_close = might_be_equal(any, &null_operands, &null_values);
    if (any->subquery.is_correlated)
        return search_copy(any, every_row, expr_and(arena, has_null, is_close), out);
    /* No correlation supplies a join key, so the two causes are sought apart: each search then
     * needs few of the subquery's rows, or none in particular. */
    share_if_costly(binder, any->subquery.node);
    TRY(search_copy(any, has_null_value, is_close, out));
    return search_copy(any, every_row, expr_and(arena, has_null_operand, is_close), out);
}

static Status compare_by_joins(Quantified *any, const Expr **out)
{
    Binder *binder = any->binder;
    if (any->subquery.is_correlated)
        TRY(subquery_lift_values(binder, &any->subquery));
    const Expr *condition;
    TRY(compare(any, &any->subquery.values, &condition));
    /* The copies come first, since joining the subquery takes its plan. */
    const Expr *is_unknown = expr_boolean(binder->arena, false);
    if (any->test.use == USE_VALUE || any->test.is_negated)
        TRY(find_unknown(any, &is_unknown));
    const Expr *is_true;
    TRY(subquery_join_exists(binder, &any->subquery, condition, any->test, &is_true));
    *out = true_or_unknown(any, is_true, is_unknown);
    return STATUS_OK;
}

static Status compare_with_subquery(Quantified *any, const Expr **out)
{
    const Subquery *subquery = &any->subquery;
    /* Whichever way is taken, these are the types that must suit. */
    TRY(compare(any, &subquery->values, out));
    if (subquery_has_one_row(subquery))
        return compare_with_one_row(any, out);
    if (any->comparison == COMPARE_EQUAL || any->operands.count > 1)
        return compare_by_joins(any, out);
    return subquery->is_correlated ? compare_by_joins(any, out) : compare_with_extremes(any, out);
}

Status bind_any(Binder *binder, Scope *scope, const AstExpr *tree, Test test, const Expr **out)
{
    enum { MAX_OPERAND_REPEATS = 4 };
    Quantified any = {.binder = binder, .test = test, .comparison = tree->comparison};
    TRY(bind_row(binder, scope, tree->arguments.items[0], &any.operands));
    FOR_EACH (operand, &any.operands)
        TRY(charge_expr(binder, *operand, MAX_OPERAND_REPEATS, tree->position));
    const bool was_in_quantified = binder->is_in_quantified;
    binder->is_in_quantified = true;
    TRY(subquery_bind(binder, scope, tree, &any.operands, &any.subquery));
    binder->is_in_quantified = was_in_quantified;
    TRY(compare_with_subquery(&any, out));
    if (test.is_negated)
        *out = expr_not(binder->arena, *out);
    return STATUS_OK;
}
