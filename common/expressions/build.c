/* Constants, casts, logic and branches. Comparisons and calls have files of their own. */
#include "common/expressions/construct.h"
#include "common/types/cast.h"
#include "common/types/parse.h"

#include <stdio.h>
#include <stdlib.h>

void expect_built(Status status, const Error *err)
{
    if (status == STATUS_OK)
        return;
    (void)fprintf(stderr, "pxq: internal error: %s\n", err->message);
    abort();
}

Expr *expr_node(Arena *arena, ExprKind kind, Type type, const Expr *const *arguments, size_t count)
{
    Expr *expr = ARENA_NEW(arena, Expr);
    expr->kind = kind;
    expr->type = type;
    expr->arguments =
        (ExprList){arena_copy(arena, arguments, count * sizeof(const Expr *)), count, count};
    return expr;
}

const Expr *expr_constant(Arena *arena, Type type, Value value)
{
    Expr *expr = expr_node(arena, EXPR_CONSTANT, type, NULL, 0);
    if (value.is_null)
        expr->value.is_null = true;
    else if (type_class(type) == CLASS_TEXT)
        expr->value.text = text_copy(arena, value.text);
    else
        expr->value = value;
    return expr;
}

const Expr *expr_null(Arena *arena, Type type)
{
    return expr_constant(arena, type, (Value){.is_null = true});
}

const Expr *expr_boolean(Arena *arena, bool value)
{
    return expr_constant(arena, type_of(TYPE_BOOLEAN), (Value){.exact = value});
}

const Expr *expr_integer(Arena *arena, int64_t value)
{
    return expr_constant(arena, type_for_integers(value, value), (Value){.exact = value});
}

const Expr *expr_text(Arena *arena, Text text)
{
    return expr_constant(arena, type_of(TYPE_TEXT), (Value){.text = text});
}

const Expr *expr_column(Arena *arena, ColumnId column, Type type)
{
    Expr *expr = expr_node(arena, EXPR_COLUMN, type, NULL, 0);
    expr->column = column;
    return expr;
}

void expr_range(const Expr *expr, Int128 *min, Int128 *max)
{
    if (expr_is_value(expr))
        *min = *max = expr->value.exact;
    else
        type_range(expr->type, min, max);
}

static const Expr *make_condition(Arena *arena, ExprKind kind, const Expr *const *arguments,
                                  size_t count)
{
    return expr_simplify(arena, expr_node(arena, kind, type_of(TYPE_BOOLEAN), arguments, count));
}

const Expr *expr_is_null(Arena *arena, const Expr *argument)
{
    return make_condition(arena, EXPR_IS_NULL, &argument, 1);
}

const Expr *expr_not(Arena *arena, const Expr *condition)
{
    return make_condition(arena, EXPR_NOT, &condition, 1);
}

const Expr *expr_connect(Arena *arena, ExprKind kind, const ExprList *conditions)
{
    return make_condition(arena, kind, conditions->items, conditions->count);
}

const Expr *expr_and(Arena *arena, const Expr *left, const Expr *right)
{
    return make_condition(arena, EXPR_AND, (const Expr *[]){left, right}, 2);
}

const Expr *expr_or(Arena *arena, const Expr *left, const Expr *right)
{
    return make_condition(arena, EXPR_OR, (const Expr *[]){left, right}, 2);
}

static const Expr *make_cast(Arena *arena, const Expr *argument, Type type, bool is_assignment)
{
    if (type_equal(argument->type, type))
        return argument;
    if (argument->type.id == TYPE_NULL)
        return expr_null(arena, type);
    Expr *cast = expr_node(arena, EXPR_CAST, type, &argument, 1);
    cast->is_assignment = is_assignment;
    return expr_simplify(arena, cast);
}

const Expr *expr_cast(Arena *arena, const Expr *argument, Type type)
{
    assert(argument->type.id == type.id || type_can_cast(argument->type, type, CAST_EXPLICIT));
    return make_cast(arena, argument, type, false);
}

const Expr *expr_at_scale(Arena *arena, const Expr *number, unsigned scale)
{
    if (number->type.scale == scale)
        return number;
    Type type = type_decimal(type_whole_digits(number->type) + scale, scale);
    type.trims_zeros = number->type.trims_zeros;
    return expr_cast(arena, number, type);
}

Status build_cast(Arena *arena, const Expr *argument, Type type, CastContext context,
                  int32_t position, const Expr **out, Error *err)
{
    const CastContext allowed = expr_is_text_constant(argument) ? CAST_EXPLICIT : context;
    if (type_can_cast(argument->type, type, allowed)) {
        *out = make_cast(arena, argument, type, context != CAST_EXPLICIT);
        return STATUS_OK;
    }
    const SqlState sqlstate =
        context == CAST_EXPLICIT ? SQLSTATE_CANNOT_COERCE : SQLSTATE_DATATYPE_MISMATCH;
    (void)error_at(err, position, sqlstate, "cannot convert %s to %s",
                   type_name(argument->type).text, type_name(type).text);
    if (type_can_cast(argument->type, type, CAST_EXPLICIT))
        return error_hint(err, "Use CAST to ask for the conversion.");
    return STATUS_FAILED;
}

static Status parse_like_peer(Arena *arena, Text text, Type peer, Type *type, Value *value,
                              Error *err)
{
    int32_t days;
    int64_t timestamp;
    double real;
    *type = peer;
    if (peer.id == TYPE_BINARY)
        type->max_length = 0;
    if (type_class(peer) == CLASS_TEXT)
        return cast_value(arena, type_of(TYPE_TEXT), *type, true, (Value){.text = text}, value,
                          err);
    if (type_is_exact_number(peer) && parse_double(text, &real))
        return parse_number_literal(text, type, value, err);
    if (peer.id == TYPE_DATE && !parse_date(text, &days) && parse_timestamp(text, &timestamp))
        *type = type_of(TYPE_TIMESTAMP);
    return parse_value(text, *type, value, err);
}

Status adapt_text_constant(Arena *arena, const Expr **expr, Type peer, int32_t position, Error *err)
{
    if (!expr_is_text_constant(*expr) || peer.id == TYPE_TEXT || peer.id == TYPE_NULL)
        return STATUS_OK;
    Type type = peer;
    Value value = (*expr)->value;
    if (!value.is_null &&
        parse_like_peer(arena, value.text, peer, &type, &value, err) != STATUS_OK) {
        err->position = position;
        return STATUS_FAILED;
    }
    *expr = expr_constant(arena, type, value);
    return STATUS_OK;
}

Status build_condition(Arena *arena, const Expr *argument, const char *clause, int32_t position,
                       const Expr **out, Error *err)
{
    TRY(adapt_text_constant(arena, &argument, type_of(TYPE_BOOLEAN), position, err));
    if (argument->type.id != TYPE_BOOLEAN && argument->type.id != TYPE_NULL)
        return error_at(err, position, SQLSTATE_DATATYPE_MISMATCH,
                        "argument of %s must be BOOLEAN, not %s", clause,
                        type_name(argument->type).text);
    *out = expr_cast(arena, argument, type_of(TYPE_BOOLEAN));
    return STATUS_OK;
}

/* The first type that text constants could take on. */
static Type find_peer_type(const Expr *const *exprs, size_t count)
{
    for (size_t index = 0; index < count; index++)
        if (!expr_is_text_constant(exprs[index]) && exprs[index]->type.id != TYPE_NULL)
            return exprs[index]->type;
    return type_of(TYPE_NULL);
}

Status build_common_type(Arena *arena, const Expr **exprs, size_t count, const char *construct,
                         int32_t position, Error *err)
{
    const Type peer = find_peer_type(exprs, count);
    Type common = type_of(TYPE_NULL);
    for (size_t index = 0; index < count; index++) {
        TRY(adapt_text_constant(arena, &exprs[index], peer, position, err));
        if (!type_common(common, exprs[index]->type, &common))
            return error_at(err, position, SQLSTATE_DATATYPE_MISMATCH,
                            "%s types %s and %s cannot be matched", construct,
                            type_name(common).text, type_name(exprs[index]->type).text);
    }
    for (size_t index = 0; index < count; index++)
        exprs[index] = expr_cast(arena, exprs[index], common);
    return STATUS_OK;
}

Status build_case(Arena *arena, const ExprList *arguments, int32_t position, const Expr **out,
                  Error *err)
{
    Expr *node =
        expr_node(arena, EXPR_CASE, type_of(TYPE_NULL), arguments->items, arguments->count);
    if (arguments->count % 2 == 0)
        LIST_APPEND(arena, &node->arguments, expr_null(arena, type_of(TYPE_NULL)));
    const Expr **items = node->arguments.items;

    ExprList results = {0};
    for (size_t index = 0; index < node->arguments.count; index++) {
        if (case_is_result(node, index))
            LIST_APPEND(arena, &results, items[index]);
        else
            TRY(build_condition(arena, items[index], "WHEN", position, &items[index], err));
    }
    TRY(build_common_type(arena, results.items, results.count, "CASE", position, err));
    for (size_t index = 0; index < node->arguments.count; index++)
        if (case_is_result(node, index)) {
            items[index] = results.items[index / 2];
            node->type = items[index]->type;
        }
    *out = expr_simplify(arena, node);
    return STATUS_OK;
}

Status build_coalesce(Arena *arena, const ExprList *arguments, int32_t position, const Expr **out,
                      Error *err)
{
    if (arguments->count == 0)
        return error_at(err, position, SQLSTATE_SYNTAX_ERROR, "COALESCE needs an argument");
    Expr *node =
        expr_node(arena, EXPR_COALESCE, type_of(TYPE_NULL), arguments->items, arguments->count);
    TRY(build_common_type(arena, node->arguments.items, arguments->count, "COALESCE", position,
                          err));
    node->type = expr_argument(node, 0)->type;
    *out = expr_simplify(arena, node);
    return STATUS_OK;
}

const Expr *expr_if(Arena *arena, const Expr *condition, const Expr *result, const Expr *otherwise)
{
    const ExprList arguments = {(const Expr *[]){condition, result, otherwise}, 3, 3};
    const Expr *built = NULL;
    Error err;
    expect_built(build_case(arena, &arguments, 0, &built, &err), &err);
    return built;
}

const Expr *expr_coalesce(Arena *arena, const Expr *first, const Expr *second)
{
    const ExprList arguments = {(const Expr *[]){first, second}, 2, 2};
    const Expr *built = NULL;
    Error err;
    expect_built(build_coalesce(arena, &arguments, 0, &built, &err), &err);
    return built;
}
