#include "coordinator/bind/expressions/parameters.h"

#include "coordinator/bind/catalog/catalog_functions.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/functions/user_functions.h"

void parameters_start_inferring(Binder *binder)
{
    binder->placeholders = ARENA_ARRAY(binder->arena, Expr, binder->arguments.count);
    const Expr *unknown = expr_null(binder->arena, type_of(TYPE_TEXT));
    for (size_t index = 0; index < binder->arguments.count; index++)
        binder->placeholders[index] = *unknown;
}

Status bind_parameter(Binder *binder, const AstExpr *tree, const Expr **out)
{
    const Arguments *arguments = &binder->arguments;
    const size_t index = tree->number - 1;
    if (binder->catalog_arguments != NULL)
        return bind_catalog_argument(binder, tree, out);
    if (binder->function != NULL)
        return bind_function_parameter(binder, tree, out);
    if (binder->view != NULL)
        return bind_refuse(binder, tree->position, "a parameter in a view");
    if (index >= arguments->count)
        return bind_error(binder, tree->position, UNDEFINED_PARAMETER, "there is no parameter $%zu",
                          index + 1);
    const Type type = arguments->types[index];
    const Value value =
        arguments->values != NULL ? arguments->values[index] : (Value){.is_null = true};
    if (type.id == TYPE_NULL && binder->placeholders != NULL) {
        *out = &binder->placeholders[index];
        return STATUS_OK;
    }
    const bool is_written = type.id == TYPE_NULL || type.id == TYPE_ARRAY;
    *out = expr_constant(binder->arena, is_written ? type_of(TYPE_TEXT) : type, value);
    if (type.id == TYPE_ARRAY)
        return cast_eagerly(binder, *out, type, CAST_ASSIGNMENT, tree->position, out);
    return STATUS_OK;
}

/* Where the type of a placeholder goes, or NULL for any other expression. */
static Type *inferred_type(const Binder *binder, const Expr *expr)
{
    const size_t index = ((uintptr_t)expr - (uintptr_t)binder->placeholders) / sizeof(Expr);
    if (binder->placeholders == NULL || index >= binder->arguments.count)
        return NULL;
    return &binder->arguments.types[index];
}

/* A parameter must not be rounded or cut to the size of the column that it meets. */
static Type without_limits(Type type)
{
    if (type.id == TYPE_ARRAY)
        return type_array_of(without_limits(type_element_of(type)));
    if (type.id != TYPE_DECIMAL)
        return type_of(type.id);
    const Type number = type_number();
    const bool fits =
        type.scale <= number.scale && type_whole_digits(type) <= type_whole_digits(number);
    return fits ? number : type_decimal(DECIMAL_MAX_DIGITS, type.scale);
}

void infer_type(Binder *binder, const Expr *expr, Type type)
{
    Type *inferred = inferred_type(binder, expr);
    if (inferred != NULL && inferred->id == TYPE_NULL)
        *inferred = without_limits(type);
}

/* The type that the expressions have in common, leaving out those that could take on any. */
static Type peer_type(const Expr *const *exprs, size_t count)
{
    Type peer = type_of(TYPE_NULL);
    for (size_t index = 0; index < count; index++) {
        const Expr *expr = exprs[index];
        Type common;
        if ((expr->kind != EXPR_CONSTANT || expr->type.id != TYPE_TEXT) &&
            type_common(peer, expr->type, &common))
            peer = common;
    }
    return peer;
}

void infer_among(Binder *binder, const Expr *const *exprs, size_t count)
{
    if (binder->placeholders == NULL)
        return;
    const Type peer = peer_type(exprs, count);
    for (size_t index = 0; index < count; index++)
        infer_type(binder, exprs[index], peer);
}

void infer_in_call(Binder *binder, const char *name, const ExprList *arguments)
{
    if (binder->placeholders == NULL)
        return;
    const Type peer = peer_type(arguments->items, arguments->count);
    for (size_t index = 0; index < arguments->count; index++)
        if (inferred_type(binder, arguments->items[index]) != NULL)
            infer_type(binder, arguments->items[index],
                       call_wanted_type(binder->arena, name, arguments, index, peer));
}
