#include "coordinator/sql/ast_shorthands.h"

#include "coordinator/sql/ast_build.h"

AstExpr *ast_slice(Parser *parser, int32_t position, AstExpr *array, AstExpr *first, AstExpr *last)
{
    AstExpr *one = ast_literal(parser, AST_NUMBER, position, text_of("1"));
    if (first == NULL)
        first = one;
    if (last == NULL)
        last = ast_operator(parser, "-", position, AST_LIST(parser, one));
    return ast_function(parser, "array_slice", position, AST_LIST(parser, array, first, last));
}

AstExpr *ast_like_several(Parser *parser, int32_t position, const char *like, bool is_all,
                          AstExpr *value, AstExprList patterns)
{
    const AstExpr *first = patterns.items[0];
    if (patterns.count == 1 && first->kind == AST_ARRAY && first->query == NULL)
        patterns = first->arguments;
    else if (patterns.count == 1)
        parser_refuse(parser, position, "matching ANY or ALL of anything but ARRAY[...] or a list");
    AstExprList arguments =
        AST_LIST(parser, ast_literal(parser, AST_STRING, position, text_of(like)),
                 ast_boolean(parser, position, is_all), value);
    LIST_EXTEND(parser->arena, &arguments, &patterns);
    AstExpr *call = ast_function(parser, "$like_several", position, arguments);
    call->call.label = like;
    return call;
}

/* The least value among the first rows is the first value once it is also the last key. */
AstExpr *ast_keep(Parser *parser, AstExpr *call, bool is_last, AstOrderList order_by)
{
    const bool is_max = strcmp(call->name.text, "max") == 0;
    if ((!is_max && strcmp(call->name.text, "min") != 0) || call->arguments.count != 1) {
        parser_refuse(parser, call->position, "KEEP with anything but min(x) or max(x)");
        return call;
    }
    FOR_EACH (item, &order_by) {
        item->is_descending ^= is_last;
        item->nulls_first ^= is_last;
    }
    LIST_APPEND(parser->arena, &order_by,
                (AstOrderItem){call->arguments.items[0], .is_descending = is_max});
    call->name.text = "first";
    call->call.is_distinct = false;
    return ast_within_group(parser, call, call->position, order_by);
}

AstExpr *ast_call_or_row(Parser *parser, AstExpr *call)
{
    const bool is_plain = !call->call.is_distinct && !call->call.ignores_nulls &&
                          call->call.filter == NULL && call->call.order_by.count == 0;
    if (strcmp(call->name.text, "row") != 0 || call->arguments.count < 2 || !is_plain)
        return call;
    return ast_expr(parser, AST_ROW, call->position, call->arguments);
}
