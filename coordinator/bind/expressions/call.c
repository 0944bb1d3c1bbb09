/* call.c: operators and function calls. */
#include "common/expressions/function.h"
#include "coordinator/bind/catalog/catalog_functions.h"
#include "coordinator/bind/catalog/reports.h"
#include "coordinator/bind/expressions/arrays.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/expressions/parameters.h"
#include "coordinator/bind/expressions/times.h"
#include "coordinator/bind/files/csv_sources.h"
#include "coordinator/bind/functions/draws.h"
#include "coordinator/bind/functions/macros.h"
#include "coordinator/bind/functions/user_functions.h"
#include "coordinator/bind/grouping_sets/grouping_sets.h"
#include "coordinator/bind/queries/grouping.h"
#include "coordinator/bind/queries/series.h"
#include "coordinator/bind/tables/outer_marks.h"
#include "coordinator/bind/windows/window.h"

static Status check_plain_call(Binder *binder, const AstExpr *tree)
{
    const char *name = tree->name.text;
    if (strcmp(name, "set_config") == 0)
        return bind_refuse(binder, tree->position,
                           "set_config, unless it stands alone with literals,");
    if (strcmp(name, "setseed") == 0)
        return bind_refuse(binder, tree->position, "setseed");
    if (tree->call.order_by.count > 0)
        return bind_refuse(binder, tree->position, "ORDER BY in this function's arguments");
    if (tree->call.is_distinct || tree->call.filter != NULL)
        return bind_error(binder, tree->position, UNDEFINED_FUNCTION,
                          "%s is for aggregate functions, and \"%s\" is not one",
                          tree->call.is_distinct ? "DISTINCT" : "FILTER", name);
    return STATUS_OK;
}

/* An argument of COALESCE is a branch that only rows with NULLs before it take. */
static Status bind_arguments(Binder *binder, Scope *scope, const AstExpr *tree, ExprList *out)
{
    const Macro *macro = find_macro(tree);
    if (macro == NULL || !macro_is_lazy(macro))
        return bind_exprs(binder, scope, &tree->arguments, out);
    ExprList parts = {0};
    const Branch branch = {&parts, scope->branch};
    scope->branch = &branch;
    FOR_EACH (argument, &tree->arguments) {
        const Expr *value;
        TRY(bind_expr(binder, scope, *argument, &value));
        LIST_APPEND(binder->arena, out, value);
        LIST_APPEND(binder->arena, &parts,
                    expr_not(binder->arena, expr_is_null(binder->arena, value)));
        LIST_APPEND(binder->arena, &parts, value);
    }
    scope->branch = branch.outer;
    return STATUS_OK;
}

static Status bind_scalar_call(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    const char *name = tree->name.text;
    const Macro *macro = find_macro(tree);
    if (macro == NULL && (function_find(name) == NULL || quotes_internal_name(tree)))
        return bind_user_call(binder, scope, tree, out);
    ExprList arguments = {0};
    TRY(bind_arguments(binder, scope, tree, &arguments));
    if (macro != NULL)
        return macro->expand(binder, &arguments, tree->position, out);
    /* Its result depends on a column's type without a scan reading the column. */
    if (strcmp(name, "typeof") == 0 && binder->catalog->csv_sources != NULL)
        csv_sources_distrust_guesses(binder->catalog->csv_sources);
    infer_in_call(binder, name, &arguments);
    TRY(build_call(binder->arena, name, &arguments, tree->position, out, binder->err));
    name_draw(binder, scope, tree, out);
    return STATUS_OK;
}

Status bind_function(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    if (ast_is_map(tree))
        return bind_refuse(binder, tree->position, "a struct or a map");
    if (is_window_call(tree)) {
        /* A window reads every row, whatever branch of a CASE each one takes. */
        const Branch *branch = scope->branch;
        scope->branch = NULL;
        const Status status = bind_window_call(binder, scope, tree, out);
        scope->branch = branch;
        return status;
    }
    if (is_aggregate_call(tree))
        return bind_aggregate(binder, scope, tree, out);
    if (is_series_call(tree))
        return bind_series_item(binder, scope, tree, out);
    TRY(check_plain_call(binder, tree));
    if (is_grouping_call(tree))
        return bind_grouping_call(binder, scope, tree, out);
    if (is_time_call(tree))
        return bind_time_call(binder, scope, tree, out);
    if (is_monitor_function(tree->name.text))
        return bind_report_text(binder, scope, tree, out);
    if (is_catalog_call(binder, tree))
        return bind_catalog_call(binder, scope, tree, out);
    return bind_scalar_call(binder, scope, tree, out);
}

static Status bind_sign(Binder *binder, const AstExpr *tree, const ExprList *operands,
                        const Expr **out)
{
    infer_type(binder, operands->items[0], type_number());
    if (tree->name.text[0] == '-')
        return build_call(binder->arena, "negate", operands, tree->position, out, binder->err);
    *out = operands->items[0];
    if (type_is_number((*out)->type) || (*out)->type.id == TYPE_INTERVAL ||
        (*out)->type.id == TYPE_NULL)
        return STATUS_OK;
    return bind_error(binder, tree->position, UNDEFINED_FUNCTION, "operator + does not apply to %s",
                      type_name((*out)->type).text);
}

Status bind_operator(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    if (is_outer_mark(tree))
        return bind_marked_column(binder, scope, tree, out);
    ExprList operands = {0};
    TRY(bind_exprs(binder, scope, &tree->arguments, &operands));
    if (operands.count == 1)
        return bind_sign(binder, tree, &operands, out);
    if (strcmp(tree->name.text, "||") == 0 &&
        (operands.items[0]->type.id == TYPE_ARRAY || operands.items[1]->type.id == TYPE_ARRAY))
        return concatenate_arrays(binder, &operands, tree->position, out);
    const bool joins_bytes =
        strcmp(tree->name.text, "||") == 0 &&
        (operands.items[0]->type.id == TYPE_BINARY || operands.items[1]->type.id == TYPE_BINARY);
    const char *name = joins_bytes ? "$join_bytes" : tree->name.text;
    infer_in_call(binder, name, &operands);
    return build_call(binder->arena, name, &operands, tree->position, out, binder->err);
}
