#include "coordinator/bind/row_values/row_list.h"

enum { FEWEST_JOINED_ROWS = 32 };

/* In VALUES a string is text, whatever it is compared with later. */
static bool are_suitable_literals(const AstExprList *rows, size_t field, Type type)
{
    const bool is_text = type.id == TYPE_TEXT;
    if (!is_text && !type_is_exact_number(type))
        return false;
    FOR_EACH (row, rows) {
        const AstExpr *value = (*row)->arguments.items[field];
        const bool is_literal =
            is_text ? value->kind == AST_STRING
                    : value->kind == AST_NUMBER && strpbrk(value->literal.bytes, "eE") == NULL;
        if (!is_literal && value->kind != AST_NULL)
            return false;
    }
    return true;
}

static bool can_join(Binder *binder, Scope *scope, const AstExpr *subject, const AstExprList *rows)
{
    FOR_EACH (row, rows)
        if ((*row)->kind != AST_ROW || (*row)->arguments.count != subject->arguments.count)
            return false;
    for (size_t field = 0; field < subject->arguments.count; field++) {
        const AstExpr *reference = subject->arguments.items[field];
        Lookup lookup = {0};
        if (reference->kind == AST_COLUMN)
            scope_find_column(scope, reference, &lookup);
        if (lookup.column == NULL ||
            !are_suitable_literals(rows, field,
                                   plan_column_type(binder->plan, lookup.column->column)))
            return false;
    }
    return true;
}

const AstExpr *row_list_as_subquery(Binder *binder, Scope *scope, const AstExpr *tree)
{
    if (tree->kind != AST_IN_LIST || tree->arguments.count <= FEWEST_JOINED_ROWS ||
        tree->arguments.items[0]->kind != AST_ROW || strcmp(scope->clause, "WHERE") != 0)
        return tree;
    const AstQuery values = {
        .kind = AST_QUERY_VALUES,
        .position = tree->position,
        .rows = {.items = tree->arguments.items + 1, .count = tree->arguments.count - 1}};
    if (!can_join(binder, scope, tree->arguments.items[0], &values.rows))
        return tree;
    const AstExpr any = {.kind = AST_ANY,
                         .position = tree->position,
                         .depth = tree->depth,
                         .arguments = {.items = tree->arguments.items, .count = 1},
                         .query = arena_copy(binder->arena, &values, sizeof values),
                         .comparison = COMPARE_EQUAL};
    return arena_copy(binder->arena, &any, sizeof any);
}
