#include "coordinator/bind/scope.h"

#include "common/object_name.h"

#include <stdlib.h>
#include <strings.h>

bool name_matches(const AstName *name, const char *text)
{
    if (text == NULL)
        return false;
    return (name->is_quoted ? strcmp(name->text, text) : strcasecmp(name->text, text)) == 0;
}

bool qualifier_matches(const AstName *qualifier, const char *table)
{
    return table != NULL &&
           name_matches(qualifier, qualifier->schema != NULL ? table : object_own_name(table));
}

typedef struct Search {
    const AstName *qualifier, *name;
    Lookup exact, loose, hidden;
} Search;

static void consider(Search *search, const NamedColumn *column)
{
    const bool is_qualified = search->qualifier != NULL && search->qualifier->text != NULL;
    if (!name_matches(search->name, column->name) ||
        (is_qualified ? !qualifier_matches(search->qualifier, column->table)
                      : column->needs_qualifier))
        return;
    Lookup *lookup =
        strcmp(search->name->text, column->name) == 0 ? &search->exact : &search->loose;
    if (column->is_hidden)
        lookup = &search->hidden;
    if (lookup->match_count++ == 0)
        lookup->column = column;
}

static int compare_names(const void *left, const void *right)
{
    return strcasecmp((*(const NamedColumn *const *)left)->name,
                      (*(const NamedColumn *const *)right)->name);
}

void scope_index_columns(Arena *arena, Scope *scope)
{
    enum { FEWEST_INDEXED = 64 };
    if (scope->columns.count < FEWEST_INDEXED)
        return;
    FOR_EACH (column, &scope->columns)
        LIST_APPEND(arena, &scope->by_name, column);
    qsort((void *)scope->by_name.items, scope->by_name.count, sizeof(NamedColumn *), compare_names);
}

Lookup scope_find_own(const Scope *scope, const AstName *qualifier, const AstName *name)
{
    const NamedColumn *const *sorted = scope->by_name.items;
    size_t first = 0;
    for (size_t end = scope->by_name.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (strcasecmp(sorted[middle]->name, name->text) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    Search search = {.qualifier = qualifier, .name = name};
    for (; first < scope->by_name.count && strcasecmp(sorted[first]->name, name->text) == 0;
         first++)
        consider(&search, sorted[first]);
    for (size_t index = scope->by_name.count; index < scope->columns.count; index++)
        consider(&search, &scope->columns.items[index]);
    if (search.exact.column != NULL)
        return search.exact;
    return search.loose.column != NULL ? search.loose : search.hidden;
}

Lookup columns_find(const NamedColumnList *columns, const AstName *qualifier, const AstName *name)
{
    return scope_find_own(&(Scope){.columns = *columns}, qualifier, name);
}

bool columns_have_table(const NamedColumnList *columns, const AstName *table)
{
    FOR_EACH (column, columns)
        if (qualifier_matches(table, column->table))
            return true;
    return false;
}

Scope *scope_find_column(Scope *scope, const AstExpr *reference, Lookup *out)
{
    const AstName *qualifier = &reference->qualifier;
    *out = (Lookup){0};
    for (; scope != NULL; scope = scope->parent) {
        *out = scope_find_own(scope, qualifier, &reference->name);
        if (out->column != NULL ||
            (qualifier->text != NULL && columns_have_table(&scope->columns, qualifier)))
            break;
    }
    return scope;
}

const AstSelectItem *scope_find_alias(const Scope *scope, const AstExpr *reference)
{
    if (scope->aliases == NULL || reference->qualifier.text != NULL)
        return NULL;
    FOR_EACH (item, scope->aliases)
        if (name_matches(&reference->name, item->alias.text))
            return item;
    return NULL;
}

const CommonTable *scope_find_common_table(const Scope *scope, const AstName *name)
{
    for (; scope != NULL && name->schema == NULL; scope = scope->parent)
        FOR_EACH (table, &scope->common_tables)
            if (name_matches(name, table->name))
                return table;
    return NULL;
}

static bool texts_equal(const char *left, const char *right)
{
    return left == NULL || right == NULL ? left == right : strcmp(left, right) == 0;
}

static bool references_equal(Scope *scope, const AstExpr *left, const AstExpr *right)
{
    Lookup first;
    Lookup second;
    scope_find_column(scope, left, &first);
    scope_find_column(scope, right, &second);
    return first.match_count == 1 && second.match_count == 1 &&
           first.column->column == second.column->column;
}

static bool types_equal(const AstType *left, const AstType *right)
{
    if (!texts_equal(left->name.text, right->name.text) || left->is_array != right->is_array ||
        left->modifiers.count != right->modifiers.count)
        return false;
    for (size_t index = 0; index < left->modifiers.count; index++)
        if (!texts_equal(left->modifiers.items[index], right->modifiers.items[index]))
            return false;
    return true;
}

static bool details_equal(Scope *scope, const AstExpr *left, const AstExpr *right)
{
    switch (left->kind) {
    case AST_COLUMN:
        return references_equal(scope, left, right);
    case AST_PARAMETER:
        return left->number == right->number;
    case AST_BOOLEAN:
        return left->truth == right->truth;
    case AST_NUMBER:
    case AST_STRING:
        return text_equal(left->literal, right->literal);
    case AST_CAST:
        return types_equal(&left->type, &right->type);
    case AST_FUNCTION:
        return texts_equal(left->name.text, right->name.text) &&
               left->call.is_distinct == right->call.is_distinct &&
               left->call.order_by.items == right->call.order_by.items &&
               left->call.filter == right->call.filter && left->call.window == right->call.window;
    default:
        return texts_equal(left->name.text, right->name.text) && left->query == right->query &&
               left->comparison == right->comparison;
    }
}

bool trees_equal(Scope *scope, const AstExpr *left, const AstExpr *right)
{
    if (left == right)
        return true;
    if (left->kind != right->kind || left->depth != right->depth ||
        left->arguments.count != right->arguments.count || !details_equal(scope, left, right))
        return false;
    for (size_t index = 0; index < left->arguments.count; index++)
        if (!trees_equal(scope, left->arguments.items[index], right->arguments.items[index]))
            return false;
    return true;
}

Status apply_alias(Binder *binder, const AstAlias *alias, Relation *relation)
{
    if (alias->name.text == NULL)
        return STATUS_OK;
    NamedColumnList renamed = {0};
    size_t shown_count = 0;
    FOR_EACH (column, &relation->columns) {
        if (column->needs_qualifier)
            continue;
        NamedColumn named = *column;
        named.table = alias->name.text;
        shown_count += !named.is_hidden;
        if (!named.is_hidden && shown_count <= alias->columns.count) {
            named.name = alias->columns.items[shown_count - 1].text;
            binder->plan->columns.items[named.column].name = named.name;
        }
        LIST_APPEND(binder->arena, &renamed, named);
    }
    if (alias->columns.count > shown_count)
        return bind_error(binder, alias->name.position, INVALID_COLUMN_REFERENCE,
                          "table \"%s\" has %zu columns, but %zu are named", alias->name.text,
                          shown_count, alias->columns.count);
    relation->columns = renamed;
    return STATUS_OK;
}
