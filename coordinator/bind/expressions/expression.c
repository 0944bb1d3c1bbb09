#include "coordinator/bind/expressions/expression.h"

#include "common/types/cast.h"
#include "common/types/parse.h"
#include "coordinator/bind/catalog/object_references.h"
#include "coordinator/bind/expressions/arrays.h"
#include "coordinator/bind/expressions/parameters.h"
#include "coordinator/bind/expressions/times.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/grouping.h"
#include "coordinator/bind/row_id.h"
#include "coordinator/bind/subqueries/subquery.h"
#include "coordinator/bind/suggestions.h"

static Status bind_number(Binder *binder, const AstExpr *tree, const Expr **out)
{
    Type type;
    Value value;
    if (parse_number_literal(tree->literal, &type, &value, binder->err) != STATUS_OK)
        return bind_fail_at(binder, tree->position);
    *out = expr_constant(binder->arena, type, value);
    return STATUS_OK;
}

Status bind_named_column(Binder *binder, const Scope *scope, const NamedColumn *named,
                         int32_t position, const Expr **out)
{
    ColumnId column = named->column;
    if (scope->grouping != NULL &&
        !grouping_find_column(binder, scope->grouping, named->column, &column))
        return bind_error(binder, position, GROUPING_ERROR,
                          "column \"%s\" must be in GROUP BY or inside an aggregate function",
                          named->name);
    *out = plan_column_expr(binder->plan, column);
    return STATUS_OK;
}

static Status bind_alias(Binder *binder, Scope *scope, const AstSelectItem *item, const Expr **out)
{
    const AstSelectItemList earlier = {.items = scope->aliases->items,
                                       .count = (size_t)(item - scope->aliases->items)};
    *out = scope->windows != NULL ? scope->alias_values[earlier.count] : NULL;
    if (*out != NULL)
        return charge_expr(binder, *out, 1, item->expr->position);
    Scope in_list = *scope;
    in_list.aliases = &earlier;
    in_list.are_aliases_last = true;
    TRY(bind_expr(binder, &in_list, item->expr, out));
    return charge_expr(binder, *out, 1, item->expr->position);
}

/* An alias yields only to a column of the query's own tables that may be used here. */
static bool hides_alias(Binder *binder, const Scope *scope, const Scope *owner,
                        const Lookup *lookup)
{
    if (scope->are_aliases_last || lookup->column == NULL)
        return owner != NULL;
    ColumnId key;
    return owner == scope &&
           (scope->grouping == NULL ||
            grouping_find_column(binder, scope->grouping, lookup->column->column, &key));
}

/* USER is not reserved, since files often have a column of that name. */
static Status bind_current_user(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    AstExpr *call = arena_copy(binder->arena, tree, sizeof *tree);
    call->kind = AST_FUNCTION;
    call->name.text = call->call.label = "current_user";
    return bind_expr(binder, scope, call, out);
}

static Status bind_column(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    Lookup lookup;
    const Scope *owner = scope_find_column(scope, tree, &lookup);
    const AstSelectItem *aliased =
        hides_alias(binder, scope, owner, &lookup) ? NULL : scope_find_alias(scope, tree);
    if (aliased != NULL)
        return bind_alias(binder, scope, aliased, out);

    const char *table = tree->qualifier.text;
    const char *name = tree->name.text;
    if (lookup.match_count == 0 && name_matches(&tree->name, "rowid"))
        owner = scope_find_row_id(binder, scope, tree, &lookup);
    if (lookup.match_count == 1)
        return bind_named_column(binder, owner, lookup.column, tree->position, out);
    if (lookup.match_count > 1)
        return bind_error(binder, tree->position, AMBIGUOUS_COLUMN,
                          "column reference \"%s\" is ambiguous", name);
    if (table == NULL && strcmp(name, "user") == 0)
        return bind_current_user(binder, scope, tree, out);
    if (table == NULL && strcmp(name, "rownum") == 0 && scope->clause != NULL &&
        strcmp(scope->clause, "ON") == 0)
        return bind_refuse(binder, tree->position, "ROWNUM in ON");
    return refuse_unknown_column(binder, scope, tree, owner != NULL);
}

Status bind_type_text(Binder *binder, const char *text, int32_t position, Type *out)
{
    AstExpr *cast;
    const Text spelling = text_of(arena_format(binder->arena, "NULL::%s", text));
    if (parse_expression(binder->arena, spelling, &cast, binder->err) != STATUS_OK ||
        cast->kind != AST_CAST || cast->arguments.items[0]->kind != AST_NULL)
        return bind_error(binder, position, UNDEFINED_OBJECT, "\"%s\" is not a type", text);
    if (bind_type(binder, &cast->type, out) != STATUS_OK)
        return bind_fail_at(binder, position);
    return STATUS_OK;
}

Status bind_type(Binder *binder, const AstType *tree, Type *out)
{
    int64_t *modifiers = ARENA_ARRAY(binder->arena, int64_t, tree->modifiers.count + 1);
    for (size_t index = 0; index < tree->modifiers.count; index++)
        if (!parse_int64(text_of(tree->modifiers.items[index]), &modifiers[index]))
            return bind_error(binder, tree->name.position, INVALID_PARAMETER_VALUE,
                              "%s is not a valid size for type \"%s\"",
                              tree->modifiers.items[index], tree->name.text);
    TRY(type_lookup(tree->name.text, modifiers, tree->modifiers.count, tree->name.position, out,
                    binder->err));
    if (tree->is_array)
        *out = type_array_of(*out);
    *out = type_in_zone(*out, binder->plan->zone);
    return STATUS_OK;
}

Status cast_eagerly(Binder *binder, const Expr *value, Type type, CastContext context,
                    int32_t position, const Expr **out)
{
    infer_type(binder, value, type);
    type = type_in_zone(type, binder->plan->zone);
    TRY(build_cast(binder->arena, value, type, context, position, out, binder->err));
    Value converted;
    if (value->kind == EXPR_CONSTANT && (*out)->kind != EXPR_CONSTANT &&
        cast_value(binder->arena, value->type, type, context == CAST_ASSIGNMENT, value->value,
                   &converted, binder->err) != STATUS_OK)
        return bind_fail_at(binder, position);
    return STATUS_OK;
}

static Status bind_cast(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    Type type;
    const Expr *value;
    const AstExpr *operand = tree->arguments.items[0];
    TRY(bind_type(binder, &tree->type, &type));
    TRY(is_object_reference(operand)
            ? bind_object_reference(binder, scope, operand, type_is_number(type), &value)
            : bind_expr(binder, scope, operand, &value));
    infer_type(binder, value, type);
    /* A literal such as DATE '2020-02-30' is wrong whether or not a row reaches it. */
    const bool is_literal = tree->type.name.position < operand->position;
    if (is_literal)
        return cast_eagerly(binder, value, type, CAST_EXPLICIT, operand->position, out);
    return build_cast(binder->arena, value, type, CAST_EXPLICIT, tree->position, out, binder->err);
}

Status bind_row(Binder *binder, Scope *scope, const AstExpr *tree, ExprList *out)
{
    if (tree->kind == AST_ROW)
        return bind_exprs(binder, scope, &tree->arguments, out);
    const Expr *value;
    TRY(bind_operand(binder, scope, tree, &value));
    LIST_APPEND(binder->arena, out, value);
    return STATUS_OK;
}

/* Compares a value or row that is already bound with `tree`. */
static Status compare_with(Binder *binder, Scope *scope, const ExprList *left,
                           Comparison comparison, const AstExpr *tree, int32_t position,
                           const Expr **out)
{
    if (left->count > 1 && tree->kind == AST_SUBQUERY) {
        (void)bind_refuse(binder, position, "comparing a row with a subquery");
        return error_hint(binder->err, "Use IN, or put ANY before the subquery.");
    }
    ExprList right = {0};
    TRY(bind_row(binder, scope, tree, &right));
    return compare_rows(binder, comparison, left, &right, position, out);
}

/* Binds the first argument, which the result will hold `uses` times. */
static Status bind_subject(Binder *binder, Scope *scope, const AstExpr *tree, size_t uses,
                           ExprList *out)
{
    *out = (ExprList){0};
    TRY(bind_row(binder, scope, tree->arguments.items[0], out));
    FOR_EACH (field, out)
        TRY(charge_expr(binder, *field, uses - 1, tree->position));
    return STATUS_OK;
}

static Status bind_compare(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    ExprList left;
    TRY(bind_subject(binder, scope, tree, 1, &left));
    return compare_with(binder, scope, &left, tree->comparison, tree->arguments.items[1],
                        tree->position, out);
}

static Status bind_between(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    ExprList value;
    const Expr *low;
    const Expr *high;
    TRY(bind_subject(binder, scope, tree, 2, &value));
    TRY(compare_with(binder, scope, &value, COMPARE_GREATER_EQUAL, tree->arguments.items[1],
                     tree->position, &low));
    TRY(compare_with(binder, scope, &value, COMPARE_LESS_EQUAL, tree->arguments.items[2],
                     tree->position, &high));
    *out = expr_and(binder->arena, low, high);
    return STATUS_OK;
}

static Status bind_row_in_list(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    ExprList row;
    ExprList terms = {0};
    TRY(bind_subject(binder, scope, tree, tree->arguments.count - 1, &row));
    for (size_t index = 1; index < tree->arguments.count; index++) {
        const AstExpr *item = tree->arguments.items[index];
        TRY(compare_with(binder, scope, &row, COMPARE_EQUAL, item, item->position, out));
        LIST_APPEND(binder->arena, &terms, *out);
    }
    *out = expr_connect(binder->arena, EXPR_OR, &terms);
    return STATUS_OK;
}

static Status bind_in_list(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    if (tree->arguments.items[0]->kind == AST_ROW)
        return bind_row_in_list(binder, scope, tree, out);
    ExprList all = {0};
    TRY(bind_operands(binder, scope, &tree->arguments, &all));
    assert(all.count >= 2);
    infer_among(binder, all.items, all.count);
    const ExprList items = {.items = all.items + 1, .count = all.count - 1};
    size_t comparison_count = 0;
    FOR_EACH (item, &items)
        comparison_count += (*item)->kind != EXPR_CONSTANT;
    TRY(charge_expr(binder, all.items[0], comparison_count, tree->position));
    return build_in_list(binder->arena, all.items[0], &items, tree->position, out, binder->err);
}

static Status bind_case(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    const bool is_simple = tree->kind == AST_SIMPLE_CASE;
    const size_t last = tree->arguments.count - 1;
    ExprList value = {0};
    if (is_simple)
        TRY(bind_subject(binder, scope, tree, last / 2, &value));
    ExprList arguments = {0};
    ExprList results = {0};
    const Branch branch = {&arguments, scope->branch};
    scope->branch = &branch;
    for (size_t index = is_simple; index <= last; index++) {
        const AstExpr *part = tree->arguments.items[index];
        if (index == last || arguments.count % 2 == 1) {
            TRY(bind_expr(binder, scope, part, out));
            LIST_APPEND(binder->arena, &results, *out);
        } else if (is_simple) {
            TRY(compare_with(binder, scope, &value, COMPARE_EQUAL, part, part->position, out));
        } else {
            TRY(bind_truth(binder, scope, part, USE_CONDITION, "WHEN", out));
        }
        LIST_APPEND(binder->arena, &arguments, *out);
    }
    scope->branch = branch.outer;
    infer_among(binder, results.items, results.count);
    return build_case(binder->arena, &arguments, tree->position, out, binder->err);
}

static Status bind_by_kind(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    if (is_object_reference(tree))
        return bind_object_reference(binder, scope, tree, binder->is_in_quantified, out);
    switch (tree->kind) {
    case AST_NULL:
        *out = expr_null(binder->arena, type_of(TYPE_NULL));
        return STATUS_OK;
    case AST_BOOLEAN:
        *out = expr_boolean(binder->arena, tree->truth);
        return STATUS_OK;
    case AST_STRING:
        *out = expr_text(binder->arena, tree->literal);
        return STATUS_OK;
    case AST_NUMBER:
        return bind_number(binder, tree, out);
    case AST_PARAMETER:
        return bind_parameter(binder, tree, out);
    case AST_ARRAY:
        return bind_array(binder, scope, tree, out);
    case AST_ANY_ELEMENT:
        return bind_any_element(binder, scope, tree, out);
    case AST_COLUMN:
        return bind_column(binder, scope, tree, out);
    case AST_DEFAULT:
        return bind_error(binder, tree->position, SYNTAX_ERROR,
                          "DEFAULT can only be the whole value of a column in INSERT or SET");
    case AST_STAR:
        return bind_error(binder, tree->position, SYNTAX_ERROR,
                          "only count takes * as its argument");
    case AST_ROW:
        return bind_refuse(binder, tree->position, "a row value outside a comparison");
    case AST_INTERVAL:
        return bind_interval(binder, scope, tree, out);
    case AST_OPERATOR:
        return bind_operator(binder, scope, tree, out);
    case AST_FUNCTION:
        return bind_function(binder, scope, tree, out);
    case AST_CAST:
        return bind_cast(binder, scope, tree, out);
    case AST_COMPARE:
        return bind_compare(binder, scope, tree, out);
    case AST_IS_NULL:
        TRY(bind_expr(binder, scope, tree->arguments.items[0], out));
        *out = expr_is_null(binder->arena, *out);
        return STATUS_OK;
    case AST_BETWEEN:
        return bind_between(binder, scope, tree, out);
    case AST_IN_LIST:
        return bind_in_list(binder, scope, tree, out);
    case AST_CASE:
    case AST_SIMPLE_CASE:
        return bind_case(binder, scope, tree, out);
    case AST_SUBQUERY:
        return bind_scalar_subquery(binder, scope, tree, out);
    default:
        return bind_truth(binder, scope, tree, USE_VALUE, NULL, out);
    }
}

Status bind_expr(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    *out = grouping_find_tree(binder, scope, tree);
    if (*out != NULL)
        return STATUS_OK;
    TRY(limit_depth(binder, ++binder->expression_depth, tree->position));
    TRY(bind_by_kind(binder, scope, tree, out));
    binder->expression_depth--;
    *out = in_session_zone(binder, *out);
    return STATUS_OK;
}

Status bind_exprs(Binder *binder, Scope *scope, const AstExprList *trees, ExprList *out)
{
    FOR_EACH (tree, trees) {
        const Expr *expr;
        TRY(bind_expr(binder, scope, *tree, &expr));
        LIST_APPEND(binder->arena, out, expr);
    }
    return STATUS_OK;
}

Status require_integer(Binder *binder, const Scope *scope, int32_t position, const Expr **out)
{
    if ((*out)->type.trims_zeros) /* a NUMBER, such as n / 2 */
        *out = expr_cast(binder->arena, expr_call(binder->arena, "trunc", *out, NULL),
                         type_of(TYPE_BIGINT));
    const Type type = (*out)->type;
    const bool is_whole = type_is_exact_number(type) && type.scale == 0;
    if (!is_whole && type.id != TYPE_NULL && type.id != TYPE_TEXT)
        return bind_error(binder, position, DATATYPE_MISMATCH, "%s takes integers, not %s",
                          scope->clause, type_name(type).text);
    return cast_eagerly(binder, *out, type_of(TYPE_BIGINT), CAST_ASSIGNMENT, position, out);
}

Status bind_integer(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    TRY(bind_expr(binder, scope, tree, out));
    assert(*out != NULL);
    return require_integer(binder, scope, tree->position, out);
}

Status bind_constant_integer(Binder *binder, Scope *parent, const AstExpr *tree, const char *clause,
                             Value *out)
{
    Rows rows = rows_of(make_single_row(binder));
    Scope scope = {.parent = parent, .clause = clause, .rows = &rows};
    const Expr *expr;
    TRY(bind_integer(binder, &scope, tree, &expr));
    if (expr_has_columns(expr))
        return bind_error(binder, tree->position, FEATURE_NOT_SUPPORTED,
                          "a column or subquery in %s is not supported", clause);
    if (expr->kind != EXPR_CONSTANT)
        return bind_error(binder, tree->position, INVALID_PARAMETER_VALUE,
                          "the value for %s cannot be computed", clause);
    *out = expr->value;
    return STATUS_OK;
}
