#include "coordinator/sql/ast_build.h"

#include "coordinator/sql/ast_window.h"

#include "common/expressions/build.h"

#define DEPTH_OF(node) ((node) != NULL ? (node)->depth : 0)

void ast_fail_too_deep(Parser *parser, int32_t position)
{
    parser_fail(parser, position, SQLSTATE_STATEMENT_TOO_COMPLEX,
                "statement is nested more than %d levels deep", SQL_MAX_DEPTH);
}

/* Raises *depth above that of a child. */
static void deepen(Parser *parser, int32_t position, uint32_t *depth, uint32_t child_depth)
{
    *depth = MAX(*depth, child_depth + 1);
    if (*depth > SQL_MAX_DEPTH)
        ast_fail_too_deep(parser, position);
}

#define ADOPT(parser, parent, child) \
    deepen(parser, (parent)->position, &(parent)->depth, DEPTH_OF(child))

AstExprList ast_list(Parser *parser, AstExpr *const *items)
{
    AstExprList list = {0};
    for (; *items != NULL; items++)
        LIST_APPEND(parser->arena, &list, *items);
    return list;
}

AstExpr *ast_expr(Parser *parser, AstExprKind kind, int32_t position, AstExprList arguments)
{
    AstExpr *expr = ARENA_NEW(parser->arena, AstExpr);
    expr->kind = kind;
    expr->position = position;
    expr->arguments = arguments;
    FOR_EACH (argument, &arguments)
        ADOPT(parser, expr, *argument);
    return expr;
}

AstExpr *ast_literal(Parser *parser, AstExprKind kind, int32_t position, Text text)
{
    AstExpr *expr = ast_expr(parser, kind, position, NO_OPERANDS);
    expr->literal = text;
    return expr;
}

AstExpr *ast_boolean(Parser *parser, int32_t position, bool truth)
{
    AstExpr *expr = ast_expr(parser, AST_BOOLEAN, position, NO_OPERANDS);
    expr->truth = truth;
    return expr;
}

AstExpr *ast_parameter(Parser *parser, int32_t position, uint32_t number)
{
    AstExpr *expr = ast_expr(parser, AST_PARAMETER, position, NO_OPERANDS);
    expr->number = number;
    parser->statement->parameter_count = MAX(parser->statement->parameter_count, number);
    return expr;
}

AstExpr *ast_column(Parser *parser, AstName qualifier, AstName name)
{
    const int32_t position = qualifier.text != NULL ? qualifier.position : name.position;
    AstExpr *expr = ast_expr(parser, AST_COLUMN, position, NO_OPERANDS);
    expr->qualifier = qualifier;
    expr->name = name;
    return expr;
}

AstExpr *ast_star(Parser *parser, int32_t position, AstName qualifier)
{
    AstExpr *expr = ast_expr(parser, AST_STAR, position, NO_OPERANDS);
    expr->qualifier = qualifier;
    return expr;
}

AstExpr *ast_operator(Parser *parser, const char *symbol, int32_t position, AstExprList operands)
{
    AstExpr *expr = ast_expr(parser, AST_OPERATOR, position, operands);
    expr->name = (AstName){.text = symbol, .position = position};
    return expr;
}

AstExpr *ast_function(Parser *parser, const char *name, int32_t position, AstExprList arguments)
{
    AstExpr *expr = ast_operator(parser, name, position, arguments);
    expr->kind = AST_FUNCTION;
    expr->call.label = name;
    return expr;
}

AstExpr *ast_named_call(Parser *parser, AstName name, int32_t position, AstExprList arguments)
{
    AstExpr *expr = ast_function(parser, name.text, position, arguments);
    expr->name.schema = name.schema;
    expr->name.is_quoted = name.is_quoted;
    return expr;
}

AstExpr *ast_extract(Parser *parser, int32_t position, const char *field, AstExpr *source)
{
    AstExpr *name = ast_literal(parser, AST_STRING, position, text_of(field));
    return ast_function(parser, "extract", position, AST_LIST(parser, name, source));
}

AstExpr *ast_trim(Parser *parser, int32_t position, const char *side, AstExpr *source,
                  AstExpr *characters)
{
    const char *name = "trim";
    if (strcmp(side, "leading") == 0)
        name = "ltrim";
    else if (strcmp(side, "trailing") == 0)
        name = "rtrim";
    return ast_function(parser, name, position, AST_LIST(parser, source, characters));
}

AstExpr *ast_filter(Parser *parser, AstExpr *call, AstExpr *filter)
{
    call->call.filter = filter;
    ADOPT(parser, call, filter);
    return call;
}

AstExpr *ast_order_call(Parser *parser, AstExpr *call, AstOrderList order_by)
{
    call->call.order_by = order_by;
    FOR_EACH (item, &order_by)
        ADOPT(parser, call, item->expr);
    return call;
}

AstExpr *ast_within_group(Parser *parser, AstExpr *call, int32_t position, AstOrderList order_by)
{
    if (call->call.order_by.count > 0)
        parser_refuse(parser, position, "a second order for one aggregate");
    return ast_order_call(parser, call, order_by);
}

AstExpr *ast_subscript(Parser *parser, int32_t position, AstExpr *array, AstExpr *index)
{
    AstExpr *call = ast_function(parser, "array_element", position, AST_LIST(parser, array, index));
    if (array->kind == AST_COLUMN)
        call->call.label = array->name.text;
    return call;
}

AstExpr *ast_cast(Parser *parser, int32_t position, AstExpr *operand, AstType type)
{
    AstExpr *expr = ast_expr(parser, AST_CAST, position, AST_LIST(parser, operand));
    expr->type = type;
    return expr;
}

AstExpr *ast_typed_literal(Parser *parser, AstName type, int32_t position, Text text)
{
    if (strcmp(type.text, "x") == 0) {
        type.text = "bytea";
        text = text_of(arena_format(parser->arena, "\\x%s", text.bytes));
    }
    return ast_cast(parser, type.position, ast_literal(parser, AST_STRING, position, text),
                    (AstType){.name = type});
}

AstExpr *ast_interval(Parser *parser, int32_t position, AstExpr *amount, AstName unit)
{
    AstExpr *expr = ast_expr(parser, AST_INTERVAL, position, AST_LIST(parser, amount));
    expr->name = unit;
    return expr;
}

AstExpr *ast_compare(Parser *parser, int32_t position, Comparison comparison, AstExpr *left,
                     AstExpr *right)
{
    AstExpr *expr = ast_expr(parser, AST_COMPARE, position, AST_LIST(parser, left, right));
    expr->comparison = comparison;
    return expr;
}

AstExpr *ast_connect(Parser *parser, AstExprKind kind, int32_t position, AstExpr *left,
                     AstExpr *right)
{
    if (left->kind != kind)
        return ast_expr(parser, kind, position, AST_LIST(parser, left, right));
    LIST_APPEND(parser->arena, &left->arguments, right);
    ADOPT(parser, left, right);
    return left;
}

AstExpr *ast_not_if(Parser *parser, bool is_negated, AstExpr *operand)
{
    if (!is_negated)
        return operand;
    return ast_expr(parser, AST_NOT, operand->position, AST_LIST(parser, operand));
}

AstExpr *ast_in_list(Parser *parser, int32_t position, AstExpr *value, AstExprList items)
{
    AstExprList arguments = AST_LIST(parser, value);
    LIST_EXTEND(parser->arena, &arguments, &items);
    return ast_expr(parser, AST_IN_LIST, position, arguments);
}

AstExpr *ast_case(Parser *parser, int32_t position, AstExpr *value, AstExprList branches,
                  AstExpr *otherwise)
{
    AstExprList arguments = AST_LIST(parser, value);
    LIST_EXTEND(parser->arena, &arguments, &branches);
    if (otherwise == NULL)
        otherwise = ast_expr(parser, AST_NULL, position, NO_OPERANDS);
    LIST_APPEND(parser->arena, &arguments, otherwise);
    return ast_expr(parser, value != NULL ? AST_SIMPLE_CASE : AST_CASE, position, arguments);
}

AstExpr *ast_subquery(Parser *parser, AstExprKind kind, int32_t position, AstQuery *query)
{
    AstExpr *expr = ast_expr(parser, kind, position, NO_OPERANDS);
    expr->query = query;
    ADOPT(parser, expr, query);
    return expr;
}

AstExpr *ast_any(Parser *parser, int32_t position, AstExpr *value, Comparison comparison,
                 AstQuery *query)
{
    AstExpr *expr = ast_subquery(parser, AST_ANY, position, query);
    expr->comparison = comparison;
    expr->arguments = AST_LIST(parser, value);
    ADOPT(parser, expr, value);
    return expr;
}

AstExpr *ast_all(Parser *parser, int32_t position, AstExpr *value, Comparison comparison,
                 AstQuery *query)
{
    AstExpr *exception = ast_any(parser, position, value, comparison_negate(comparison), query);
    return ast_not_if(parser, true, exception);
}

AstExpr *ast_compare_elements(Parser *parser, int32_t position, AstExpr *value,
                              Comparison comparison, bool is_all, AstExpr *array)
{
    /* As a subquery it runs as a join, where an array would be searched once for each row. */
    if (array->kind == AST_ARRAY && array->query != NULL)
        return (is_all ? ast_all : ast_any)(parser, position, value, comparison, array->query);
    AstExpr *any = ast_expr(parser, AST_ANY_ELEMENT, position, AST_LIST(parser, value, array));
    any->comparison = is_all ? comparison_negate(comparison) : comparison;
    return ast_not_if(parser, is_all, any);
}

AstTable *ast_table(Parser *parser, AstTable table)
{
    if (table.kind == AST_TABLE_FUNCTION)
        ADOPT(parser, &table, table.function);
    else if (table.kind == AST_TABLE_QUERY)
        ADOPT(parser, &table, table.query);
    return arena_copy(parser->arena, &table, sizeof table);
}

AstTable *ast_join(Parser *parser, int32_t position, AstJoin join)
{
    AstTable table = {.kind = AST_TABLE_JOIN, .position = position, .join = join};
    ADOPT(parser, &table, join.left);
    ADOPT(parser, &table, join.right);
    ADOPT(parser, &table, join.condition);
    return ast_table(parser, table);
}

static AstQuery *new_query(Parser *parser, AstQueryKind kind, int32_t position)
{
    AstQuery *query = ARENA_NEW(parser->arena, AstQuery);
    query->kind = kind;
    query->position = position;
    return query;
}

static void adopt_all(Parser *parser, AstQuery *query, const AstExprList *exprs)
{
    FOR_EACH (expr, exprs)
        ADOPT(parser, query, *expr);
}

AstQuery *ast_select(Parser *parser, int32_t position, AstSelect select)
{
    AstQuery *query = new_query(parser, AST_QUERY_SELECT, position);
    query->select = select;
    FOR_EACH (item, &select.items) {
        ADOPT(parser, query, item->expr);
        FOR_EACH (change, &item->star_changes)
            ADOPT(parser, query, change->replacement);
    }
    FOR_EACH (table, &select.from)
        ADOPT(parser, query, *table);
    adopt_all(parser, query, &select.group_by.keys);
    ADOPT(parser, query, select.where);
    ADOPT(parser, query, select.having);
    ADOPT(parser, query, select.qualify);
    adopt_all(parser, query, &select.distinct_on);
    FOR_EACH (window, &select.windows) {
        const AstExprList exprs = ast_window_exprs(parser->arena, window);
        adopt_all(parser, query, &exprs);
    }
    return query;
}

AstQuery *ast_select_table(Parser *parser, AstName table, AstNameList columns)
{
    AstSelect select = {0};
    FOR_EACH (name, &columns)
        LIST_APPEND(parser->arena, &select.items,
                    (AstSelectItem){.expr = ast_column(parser, (AstName){0}, *name)});
    if (columns.count == 0)
        LIST_APPEND(parser->arena, &select.items,
                    (AstSelectItem){.expr = ast_star(parser, table.position, (AstName){0})});
    const AstTable source = {.kind = AST_TABLE_NAMED, .position = table.position, .name = table};
    LIST_APPEND(parser->arena, &select.from, ast_table(parser, source));
    return ast_select(parser, table.position, select);
}

AstQuery *ast_values(Parser *parser, int32_t position, AstExprList rows)
{
    AstQuery *query = new_query(parser, AST_QUERY_VALUES, position);
    query->rows = rows;
    adopt_all(parser, query, &rows);
    return query;
}

static AstQuery *add_operand(Parser *parser, AstQuery *query, AstQuery *operand)
{
    LIST_APPEND(parser->arena, &query->operands, operand);
    ADOPT(parser, query, operand);
    return query;
}

AstQuery *ast_describe(Parser *parser, int32_t position, AstQuery *described)
{
    return add_operand(parser, new_query(parser, AST_QUERY_DESCRIBE, position), described);
}

AstQuery *ast_set_operation(Parser *parser, AstQueryKind kind, int32_t position, AstQuery *left,
                            AstQuery *right)
{
    if (left->kind != kind || ast_query_has_clauses(left))
        left = add_operand(parser, new_query(parser, kind, position), left);
    return add_operand(parser, left, right);
}

AstQuery *ast_add_clauses(Parser *parser, AstWithList with, AstQuery *query, AstOrderList order_by,
                          AstLimit limit)
{
    if (ast_query_has_clauses(query))
        query = add_operand(parser, new_query(parser, AST_QUERY_NESTED, query->position), query);
    query->with = with;
    query->order_by = order_by;
    query->limit = limit;
    FOR_EACH (definition, &with)
        ADOPT(parser, query, definition->query);
    FOR_EACH (item, &order_by)
        ADOPT(parser, query, item->expr);
    ADOPT(parser, query, limit.count);
    ADOPT(parser, query, limit.offset);
    return query;
}

const AstExpr *ast_lone_expression(const AstStatement *tree)
{
    if (tree->kind != AST_STATEMENT_QUERY || tree->explain != EXPLAIN_NONE ||
        tree->query->kind != AST_QUERY_SELECT || ast_query_has_clauses(tree->query))
        return NULL;
    const AstSelect *select = &tree->query->select;
    const bool is_alone = select->items.count == 1 && select->from.count == 0 &&
                          select->where == NULL && select->having == NULL &&
                          select->qualify == NULL && !select->group_by.is_present;
    return is_alone ? select->items.items->expr : NULL;
}
