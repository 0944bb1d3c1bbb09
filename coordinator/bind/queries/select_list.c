#include "coordinator/bind/queries/select_list.h"

#include "common/object_name.h"
#include "common/types/parse.h"
#include "coordinator/bind/catalog/view.h"
#include "coordinator/bind/expressions/expression.h"

static const char *own_name(const AstExpr *tree);

static const char *first_column_name(const AstQuery *query)
{
    if (query->kind == AST_QUERY_VALUES)
        return "column1";
    if (query->kind == AST_QUERY_DESCRIBE)
        return "column_name";
    if (query->kind != AST_QUERY_SELECT)
        return first_column_name(query->operands.items[0]);
    const AstSelectItem *item = &query->select.items.items[0];
    return item->alias.text != NULL ? item->alias.text : own_name(item->expr);
}

/* The name of the column or function that the value comes from, or NULL. */
static const char *own_name(const AstExpr *tree)
{
    switch (tree->kind) {
    case AST_COLUMN:
        return tree->name.text;
    case AST_FUNCTION:
        return tree->call.label != NULL ? object_own_name(tree->call.label) : NULL;
    case AST_ARRAY:
        return "array";
    case AST_EXISTS:
        return "exists";
    case AST_SUBQUERY:
        return first_column_name(tree->query);
    case AST_CAST:
    case AST_CASE:
    case AST_SIMPLE_CASE:
        return own_name(tree->arguments.items[tree->arguments.count - 1]);
    default:
        return NULL;
    }
}

static const char *item_name(const AstSelectItem *item)
{
    const AstExpr *tree = item->expr;
    const char *name = item->alias.text != NULL ? item->alias.text : own_name(tree);
    if (name != NULL)
        return name;
    if (tree->kind == AST_CAST)
        return tree->type.name.text;
    return tree->kind == AST_CASE || tree->kind == AST_SIMPLE_CASE ? "case" : UNNAMED_COLUMN;
}

/* Applies one entry of EXCLUDE or REPLACE to the items of a *, which start at `first`. */
static Status change_star_item(Binder *binder, const AstStarChange *change, size_t first,
                               SelectList *list)
{
    size_t kept = first;
    bool is_found = false;
    for (size_t index = first; index < list->count; index++) {
        SelectItem item = list->items[index];
        const bool is_named =
            item.column != NULL && name_matches(&change->name, item.name) &&
            (change->table.text == NULL || qualifier_matches(&change->table, item.column->table));
        is_found |= is_named;
        if (is_named && change->replacement == NULL)
            continue;
        if (is_named)
            item =
                (SelectItem){item.name, change->replacement->position, .tree = change->replacement};
        list->items[kept++] = item;
    }
    list->count = kept;
    if (!is_found)
        return bind_error(binder, change->name.position, UNDEFINED_COLUMN,
                          "this * has no column \"%s\" left to exclude or replace",
                          change->name.text);
    return STATUS_OK;
}

static Status expand_star(Binder *binder, const Scope *scope, const AstExpr *star, SelectList *out)
{
    const AstName *table = &star->qualifier;
    if (table->text != NULL && !columns_have_table(&scope->columns, table))
        return bind_error(binder, star->position, UNDEFINED_TABLE,
                          "no table named \"%s\" is in this query's FROM", table->text);
    if (scope->columns.count == 0)
        return bind_error(binder, star->position, SYNTAX_ERROR, "SELECT * needs a FROM clause");
    FOR_EACH (column, &scope->columns)
        if (!column->is_hidden && (table->text != NULL ? qualifier_matches(table, column->table)
                                                       : !column->needs_qualifier)) {
            LIST_APPEND(binder->arena, out,
                        (SelectItem){column->name, star->position, .column = column});
            view_note_star_column(binder, column->name);
        }
    return STATUS_OK;
}

Status select_list_expand(Binder *binder, const Scope *scope, const AstSelectItemList *items,
                          SelectList *out)
{
    *out = (SelectList){0};
    FOR_EACH (item, items) {
        const AstExpr *tree = item->expr;
        const size_t first = out->count;
        const AstSelectItemList earlier = {.items = items->items,
                                           .count = (size_t)(item - items->items)};
        if (tree->kind == AST_STAR)
            TRY(expand_star(binder, scope, tree, out));
        else
            LIST_APPEND(
                binder->arena, out,
                (SelectItem){item_name(item), tree->position, .tree = tree, .earlier = earlier});
        FOR_EACH (change, &item->star_changes)
            TRY(change_star_item(binder, change, first, out));
        TRY(limit_columns(binder, out->count, tree->position));
    }
    if (out->count == 0 && items->count > 0)
        return bind_error(binder, items->items[0].expr->position, SYNTAX_ERROR,
                          "EXCLUDE leaves no column to select");
    return STATUS_OK;
}

Status select_item_bind(Binder *binder, Scope *scope, const SelectItem *item, const Expr **out)
{
    if (item->tree == NULL)
        return bind_named_column(binder, scope, item->column, item->position, out);
    Scope in_list = *scope;
    in_list.aliases = &item->earlier;
    in_list.are_aliases_last = true;
    return bind_expr(binder, &in_list, item->tree, out);
}

static const NamedColumn *plain_column(Scope *scope, const SelectItem *item)
{
    if (item->tree == NULL || item->tree->kind != AST_COLUMN)
        return item->column;
    Lookup lookup;
    scope_find_column(scope, item->tree, &lookup);
    return lookup.column;
}

static bool items_equal(Scope *scope, const SelectItem *left, const SelectItem *right)
{
    if (left->tree != NULL && right->tree != NULL)
        return trees_equal(scope, left->tree, right->tree);
    return plain_column(scope, left) == plain_column(scope, right);
}

static Status find_by_name(Binder *binder, Scope *scope, const SelectList *list,
                           const AstName *name, const SelectItem **out)
{
    FOR_EACH (item, list) {
        if (!name_matches(name, item->name))
            continue;
        if (*out != NULL && !items_equal(scope, *out, item))
            return bind_error(binder, name->position, AMBIGUOUS_COLUMN, "%s \"%s\" is ambiguous",
                              scope->clause, name->text);
        *out = item;
    }
    return STATUS_OK;
}

Status select_list_find(Binder *binder, Scope *scope, const SelectList *list, const AstExpr *tree,
                        const SelectItem **out)
{
    *out = NULL;
    if (tree->kind == AST_COLUMN && tree->qualifier.text == NULL)
        return find_by_name(binder, scope, list, &tree->name, out);
    if (tree->kind != AST_NUMBER)
        return STATUS_OK;
    int64_t number;
    if (!parse_int64(tree->literal, &number) || number < 1 || (uint64_t)number > list->count)
        return bind_error(binder, tree->position, INVALID_COLUMN_REFERENCE,
                          "%s position %s is not in the select list", scope->clause,
                          tree->literal.bytes);
    *out = &list->items[number - 1];
    return STATUS_OK;
}
