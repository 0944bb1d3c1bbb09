#include "coordinator/bind/expressions/arrays.h"

#include "common/expressions/construct.h"
#include "common/types/array.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/expressions/parameters.h"

Status require_order(Binder *binder, const Expr *value, int32_t position)
{
    if (value->type.id == TYPE_ARRAY)
        return bind_refuse(binder, position, "comparing arrays by order");
    return STATUS_OK;
}

Status bind_array(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    if (tree->query != NULL)
        return bind_array_subquery(binder, scope, tree, out);
    ExprList elements = {0};
    TRY(bind_exprs(binder, scope, &tree->arguments, &elements));
    infer_among(binder, elements.items, elements.count);
    return build_call(binder->arena, "$array", &elements, tree->position, out, binder->err);
}

Status concatenate_arrays(Binder *binder, ExprList *operands, int32_t position, const Expr **out)
{
    infer_among(binder, operands->items, operands->count);
    FOR_EACH (operand, operands)
        if ((*operand)->type.id != TYPE_ARRAY && (*operand)->type.id != TYPE_NULL &&
            !expr_is_text_constant(*operand))
            *operand = expr_call(binder->arena, "$array", *operand, NULL);
    return build_call(binder->arena, "array_cat", operands, position, out, binder->err);
}

Status array_constants(Binder *binder, const Expr *array, int32_t position, ExprList *out)
{
    const Type type = array->type.id == TYPE_ARRAY ? type_element_of(array->type) : array->type;
    ElementList elements;
    if (array_read(binder->arena, array->value.text, type, &elements, binder->err) != STATUS_OK)
        return bind_fail_at(binder, position);
    FOR_EACH (element, &elements)
        LIST_APPEND(binder->arena, out, expr_constant(binder->arena, type, *element));
    return STATUS_OK;
}

/* An IN list or a plain OR, which the optimizer and the scans understand. */
static Status compare_with_constants(Binder *binder, const AstExpr *tree, const Expr *value,
                                     const Expr *array, const Expr **out)
{
    ExprList items = {0};
    TRY(array_constants(binder, array, tree->position, &items));
    if (tree->comparison == COMPARE_EQUAL)
        return build_in_list(binder->arena, value, &items, tree->position, out, binder->err);
    TRY(charge_expr(binder, value, items.count, tree->position));
    FOR_EACH (item, &items)
        TRY(build_compare(binder->arena, tree->comparison, value, *item, tree->position, item,
                          binder->err));
    *out = expr_connect(binder->arena, EXPR_OR, &items);
    return STATUS_OK;
}

static Status compare_with_computed(Binder *binder, const AstExpr *tree, const Expr *value,
                                    const Expr *array, const Expr **out)
{
    Arena *arena = binder->arena;
    const Expr *pair[] = {value, expr_column(arena, 0, type_element_of(array->type))};
    TRY(build_common_type(arena, pair, COUNT_OF(pair), "ANY", tree->position, binder->err));
    const Expr *arguments[] = {pair[0], expr_cast(arena, array, type_array_of(pair[0]->type)),
                               expr_integer(arena, tree->comparison)};
    return build_call(arena, "$any", &(ExprList){.items = arguments, .count = COUNT_OF(arguments)},
                      tree->position, out, binder->err);
}

Status bind_any_element(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    const Expr *value;
    const Expr *array;
    TRY(bind_expr(binder, scope, tree->arguments.items[0], &value));
    TRY(bind_expr(binder, scope, tree->arguments.items[1], &array));
    if (array->type.id == TYPE_ARRAY)
        infer_type(binder, value, type_element_of(array->type));
    else if (!expr_is_text_constant(array) && array->type.id != TYPE_NULL)
        return bind_error(binder, tree->position, DATATYPE_MISMATCH,
                          "ANY and ALL take an array or a query, not %s",
                          type_name(array->type).text);
    if (value->type.id == TYPE_ARRAY)
        return bind_refuse(binder, tree->position, "an array of more than one dimension");
    infer_type(binder, array, type_array_of(value->type));

    if (array->type.id == TYPE_NULL || (array->kind == EXPR_CONSTANT && array->value.is_null)) {
        *out = expr_null(binder->arena, type_of(TYPE_BOOLEAN));
        return STATUS_OK;
    }
    if (array->kind == EXPR_CONSTANT)
        return compare_with_constants(binder, tree, value, array, out);
    return compare_with_computed(binder, tree, value, array, out);
}
