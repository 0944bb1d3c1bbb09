#include "coordinator/bind/catalog/reports.h"

#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"

bool is_monitor_function(const char *name)
{
    return text_starts_with(text_of(name), text_of("dbms_sql_monitor."));
}

bool is_report_function(const char *name)
{
    return text_starts_with(text_of(name), text_of("dbms_xplan.")) || is_monitor_function(name);
}

static Status bind_argument(Binder *binder, Scope *parent, const AstExpr *tree, AstOption *out)
{
    *out = (AstOption){.name.position = tree->position};
    if (ast_is_named_argument(tree) && tree->arguments.count == 2) {
        out->name.text = tree->arguments.items[0]->name.text;
        tree = tree->arguments.items[1];
    }
    Rows rows = rows_of(make_single_row(binder));
    Scope scope = {.parent = parent, .clause = "an argument of a report", .rows = &rows};
    const Expr *expr;
    TRY(bind_expr(binder, &scope, tree, &expr));
    TRY(cast_eagerly(binder, expr, type_of(TYPE_TEXT), CAST_EXPLICIT, tree->position, &expr));
    if (expr->kind != EXPR_CONSTANT)
        return bind_refuse(binder, tree->position,
                           "an argument of a report that is not a constant");
    if (!expr->value.is_null)
        out->value = arena_string(binder->arena, expr->value.text.bytes, expr->value.text.length);
    return STATUS_OK;
}

static Status write_lines(Binder *binder, Scope *parent, AstName name, const AstExprList *arguments,
                          NameList *out)
{
    Arena *arena = binder->arena;
    AstStatement call = {.kind = AST_STATEMENT_CALL, .name = name};
    for (size_t index = 0; arguments != NULL && index < arguments->count; index++) {
        AstOption argument;
        TRY(bind_argument(binder, parent, arguments->items[index], &argument));
        LIST_APPEND(arena, &call.options, argument);
    }
    return binder->catalog->write_report(binder->catalog->context, arena, &call, out, binder->err);
}

Status bind_report(Binder *binder, Scope *parent, AstName name, const AstExprList *arguments,
                   ViewRows *out)
{
    Arena *arena = binder->arena;
    NameList lines = {0};
    TRY(write_lines(binder, parent, name, arguments, &lines));
    *out = (ViewRows){.row_count = lines.count, .values = ARENA_ZEROED(arena, Value, lines.count)};
    LIST_APPEND(arena, &out->column_names,
                is_monitor_function(name.text) ? "report" : "plan_table_output");
    LIST_APPEND(arena, &out->column_types, type_of(TYPE_TEXT));
    for (size_t row = 0; row < lines.count; row++)
        out->values[row].text = text_copy(arena, text_of(lines.items[row]));
    return STATUS_OK;
}

Status bind_report_text(Binder *binder, Scope *parent, const AstExpr *tree, const Expr **out)
{
    NameList lines = {0};
    TRY(write_lines(binder, parent, tree->name, &tree->arguments, &lines));
    Buffer joined = {0};
    FOR_EACH (line, &lines)
        buffer_format(&joined, "%s%s", line == lines.items ? "" : "\n", *line);
    const Text text = text_copy(binder->arena, text_of(buffer_string(&joined)));
    buffer_destroy(&joined);
    *out = expr_constant(binder->arena, type_of(TYPE_TEXT), (Value){.text = text});
    return STATUS_OK;
}

bool selects_only_report(const AstStatement *tree)
{
    const AstQuery *query = tree->kind == AST_STATEMENT_QUERY ? tree->query : NULL;
    if (query == NULL || query->kind != AST_QUERY_SELECT || query->select.items.count != 1 ||
        query->select.group_by.is_present)
        return false;
    const AstExpr *item = query->select.items.items[0].expr;
    return item->kind == AST_FUNCTION && is_monitor_function(item->name.text);
}
