/* lists.c: the aggregates that take an order, and ARRAY(query), as common/aggregates/lists.c says.
 */
#include "common/aggregates/short_ranked.h"
#include "common/expressions/construct.h"
#include "common/expressions/walk.h"
#include "common/types/utf8.h"
#include "coordinator/bind/aggregates/aggregate_call.h"
#include "coordinator/bind/expressions/arrays.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/bind/subqueries/nullability.h"
#include "coordinator/bind/subqueries/subquery.h"

static Status empty_array_of(Binder *binder, const Expr *element, int32_t position,
                             const Expr **out)
{
    if (element->type.id == TYPE_ARRAY)
        return bind_refuse(binder, position, "an array of more than one dimension");
    *out =
        expr_constant(binder->arena, type_array_of(element->type), (Value){.text = text_of("{}")});
    return STATUS_OK;
}

/* The call of a function on some arguments and then the keys. */
static const Expr *with_keys(Binder *binder, const char *name, ExprList first, const ExprList *keys)
{
    ExprList arguments = {0};
    LIST_EXTEND(binder->arena, &arguments, &first);
    LIST_EXTEND(binder->arena, &arguments, keys);
    const Expr *built = NULL;
    expect_built(build_call(binder->arena, name, &arguments, 0, &built, binder->err), binder->err);
    return built;
}

static const Expr *list_item(Binder *binder, const Expr *value, const Expr *delimiter,
                             const ExprList *keys)
{
    const Expr *parts[] = {value, expr_cast(binder->arena, delimiter, type_of(TYPE_TEXT))};
    return with_keys(binder, "$item", (ExprList){parts, .count = COUNT_OF(parts)}, keys);
}

/* A list of `text`, which is computed from the call's value. */
static Status gather_items(AggregateCall *call, const Expr *text, const Expr *delimiter,
                           const Expr **out)
{
    const Expr *value = call->arguments.items[0];
    TRY(charge_expr(call->binder, value, 2, call->tree->position));
    if (call->tree->call.is_distinct && call->keys.count == 0)
        add_order_key(call->binder, &call->keys, value, false, false);
    *out = aggregate_fold(call, AGGREGATE_CONCATENATE,
                          list_item(call->binder, text, delimiter, &call->keys));
    *out = expr_call(call->binder->arena, "$string_of_items", *out, NULL);
    return STATUS_OK;
}

Status expand_string_list(AggregateCall *call, const Expr **out)
{
    Arena *arena = call->binder->arena;
    const Expr *delimiter = call->arguments.count > 1
                                ? call->arguments.items[1]
                                : expr_text(arena, text_of(call->function->variant ? "," : ""));
    if (call->keys.count == 0 && !call->tree->call.is_distinct && expr_is_value(delimiter) &&
        delimiter->type.id == TYPE_TEXT) {
        /* With no order to keep, the texts are simply joined, and the first delimiter cut off. */
        *out = aggregate_fold(call, AGGREGATE_CONCATENATE,
                              expr_call(arena, "||", delimiter, call->arguments.items[0]));
        const int64_t start = (int64_t)utf8_length(delimiter->value.text) + 1;
        *out = expr_call(arena, "substring", *out, expr_integer(arena, start));
        return STATUS_OK;
    }
    aggregate_skip_nulls(call, call->arguments.items[0]);
    return gather_items(call, call->arguments.items[0], delimiter, out);
}

Status expand_array_list(AggregateCall *call, const Expr **out)
{
    Arena *arena = call->binder->arena;
    const Expr *empty;
    TRY(empty_array_of(call->binder, call->arguments.items[0], call->tree->position, &empty));
    const Expr *element = expr_call(arena, "$element", call->arguments.items[0], NULL);
    if (call->keys.count == 0 && !call->tree->call.is_distinct)
        *out = aggregate_fold(call, AGGREGATE_CONCATENATE, element);
    else
        TRY(gather_items(call, element, expr_text(arena, text_of("")), out));
    *out = expr_call(arena, "$array_of_elements", *out, empty);
    return STATUS_OK;
}

static const Expr *unrank(const AggregateCall *call, const Expr *picked)
{
    Arena *arena = call->binder->arena;
    const char *name = picked->type.id == TYPE_TEXT ? "$unranked" : "$short_unranked";
    return expr_call(arena, name, picked, expr_null(arena, call->arguments.items[0]->type));
}

static const Expr *pick_ranked(const AggregateCall *call, const Expr *ranked)
{
    const bool picks_last = (call->function->variant & PICKS_LAST) != 0;
    return unrank(call, aggregate_fold(call, picks_last ? AGGREGATE_MAX : AGGREGATE_MIN, ranked));
}

static bool is_present_number(const AggregateCall *call, const Expr *value)
{
    return type_class(value->type) != CLASS_TEXT &&
           !may_be_null(call->binder, call->node->inputs.items[0], value);
}

/* ANY passes over NULLs, so one state holds whether the value is NULL, and another the number. */
static const Expr *pick_any_number(const AggregateCall *call, const Expr *value)
{
    Arena *arena = call->binder->arena;
    if (is_present_number(call, value))
        return aggregate_fold(call, AGGREGATE_ANY, value);
    const Expr *filled = expr_coalesce(arena, value, expr_constant(arena, value->type, (Value){0}));
    return expr_if(arena, aggregate_fold(call, AGGREGATE_ANY, expr_is_null(arena, value)),
                   expr_null(arena, value->type), aggregate_fold(call, AGGREGATE_ANY, filled));
}

Status expand_end_row(AggregateCall *call, const Expr **out)
{
    const Expr *const *key = call->keys.items;
    const Expr *argument = call->arguments.items[0];
    if (call->keys.count == 3 && !expr_is_true(key[1]) && is_present_number(call, key[0])) {
        const bool is_short = short_ranked_suits(argument->type, key[0]->type);
        if (is_short || is_present_number(call, argument)) {
            *out = pick_ranked(call, expr_call(call->binder->arena,
                                               is_short ? "$short_ranked" : "$ranked_number",
                                               argument, key[0]));
            return STATUS_OK;
        }
    }
    const ExprList value = {call->arguments.items, .count = 1};
    const Expr *ranked = with_keys(call->binder, "$ranked", value, &call->keys);
    if (call->keys.count > 0) {
        *out = pick_ranked(call, ranked);
        return STATUS_OK;
    }
    if (call->function->variant & PICKS_LAST) {
        (void)bind_error(call->binder, call->tree->position, UNDEFINED_FUNCTION,
                         "function last needs an order, and these rows have none");
        return error_hint(call->binder->err, "Write last(x ORDER BY key), or use any_value(x).");
    }
    if (type_class(argument->type) == CLASS_TEXT || expr_is_volatile(argument)) {
        *out = unrank(call, aggregate_fold(call, AGGREGATE_ANY, ranked));
        return STATUS_OK;
    }
    TRY(charge_expr(call->binder, argument, 2, call->tree->position));
    *out = pick_any_number(call, argument);
    return STATUS_OK;
}

Status expand_extreme_row(AggregateCall *call, const Expr **out)
{
    const Expr *key = call->arguments.items[1];
    TRY(require_order(call->binder, key, call->tree->position));
    const Expr *value = call->arguments.items[0];
    const bool keeps_nulls = (call->function->variant & KEEPS_NULLS) != 0;
    const bool is_short = short_ranked_suits(value->type, key->type) && !expr_is_volatile(value) &&
                          !expr_is_volatile(key);
    if (!is_short && !keeps_nulls && type_class(value->type) != CLASS_TEXT &&
        type_class(key->type) != CLASS_TEXT) {
        *out = pick_ranked(call, expr_call(call->binder->arena, "$ranked_number", value, key));
        return STATUS_OK;
    }
    aggregate_skip_nulls(call, key);
    if (!keeps_nulls)
        aggregate_skip_nulls(call, value);
    if (is_short) {
        *out = pick_ranked(call, expr_call(call->binder->arena, "$short_ranked", value, key));
        return STATUS_OK;
    }
    add_order_key(call->binder, &call->keys, key, false, false);
    return expand_end_row(call, out);
}

Status bind_array_subquery(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    Arena *arena = binder->arena;
    Relation rows;
    TRY(charge_join(binder, tree->position));
    TRY(bind_query(binder, scope, tree->query, &rows));
    if (rows.columns.count != 1)
        return bind_error(binder, tree->position, SYNTAX_ERROR,
                          "the query of an array must have one column, not %zu",
                          rows.columns.count);
    const Expr *value = relation_exprs(binder, &rows).items[0];
    ExprList keys = {0};
    add_row_order(binder, rows.node, &keys);
    if (rows.node->kind == PLAN_SORT)
        rows.node = rows.node->inputs.items[0];
    const Expr *empty;
    TRY(empty_array_of(binder, value, tree->position, &empty));

    rows.node = plan_node_new(binder->plan, PLAN_AGGREGATE, rows.node, NULL);
    const Expr *item = list_item(binder, expr_call(arena, "$element", value, NULL),
                                 expr_text(arena, text_of("")), &keys);
    *out = add_aggregate(binder, rows.node, (Aggregate){AGGREGATE_CONCATENATE, .argument = item});
    rows.columns.items[0].column = (*out)->column;
    Subquery subquery = subquery_of(binder, scope, &rows, &(ExprList){0}, tree->position);
    TRY(subquery_join_scalar(binder, &subquery, out));
    *out = expr_call(arena, "$string_of_items", *out, NULL);
    *out = expr_coalesce(arena, expr_call(arena, "$array_of_elements", *out, empty), empty);
    return STATUS_OK;
}
