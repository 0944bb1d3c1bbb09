#include "coordinator/bind/suggestions.h"

#include "coordinator/bind/catalog/names.h"

void offer_catalog_names(Binder *binder, CatalogNames kind, Suggestion *suggestion)
{
    NameList names = {0};
    if (binder->catalog->list_names != NULL)
        binder->catalog->list_names(binder->catalog->context, binder->arena, kind, &names);
    FOR_EACH (name, &names)
        suggestion_offer(suggestion, *name);
    const NameList schemas = search_path_schemas(binder->arena, binder->catalog);
    FOR_EACH (name, &names) {
        bool is_on_path = object_is_temporary(*name);
        FOR_EACH (schema, &schemas)
            is_on_path |= object_is_in(*name, *schema);
        if (is_on_path && object_own_name(*name) != *name)
            suggestion_offer(suggestion, object_own_name(*name));
    }
}

Status refuse_unknown_table(Binder *binder, const Scope *scope, const char *name, int32_t position)
{
    Suggestion suggestion = {.written = name};
    for (; scope != NULL; scope = scope->parent)
        FOR_EACH (table, &scope->common_tables)
            suggestion_offer(&suggestion, table->name);
    offer_catalog_names(binder, NAMES_OF_RELATIONS, &suggestion);
    error_fill(binder->err, position, SQLSTATE_UNDEFINED_TABLE, "table \"%s\" does not exist",
               name);
    return suggestion_hint(&suggestion, binder->err);
}

static void offer_columns(const Scope *scope, const AstName *table, Suggestion *suggestion)
{
    FOR_EACH (column, &scope->columns)
        if (table->text == NULL ||
            (column->table != NULL && qualifier_matches(table, column->table)))
            suggestion_offer(suggestion, column->name);
    if (table->text == NULL && scope->aliases != NULL)
        FOR_EACH (item, scope->aliases)
            suggestion_offer(suggestion, item->alias.text);
}

Status refuse_unknown_column(Binder *binder, const Scope *scope, const AstExpr *reference,
                             bool has_table)
{
    const char *table = reference->qualifier.text;
    const char *name = reference->name.text;
    const bool blames_table = table != NULL && !has_table;
    Suggestion suggestion = {.written = blames_table ? table : name};
    for (; scope != NULL; scope = scope->parent) {
        if (blames_table)
            FOR_EACH (column, &scope->columns)
                suggestion_offer(&suggestion, column->table);
        else
            offer_columns(scope, &reference->qualifier, &suggestion);
    }
    if (table == NULL)
        error_fill(binder->err, reference->position, SQLSTATE_UNDEFINED_COLUMN,
                   "column \"%s\" does not exist", name);
    else if (blames_table)
        error_fill(binder->err, reference->position, SQLSTATE_UNDEFINED_TABLE,
                   "no table named \"%s\" is in scope here", table);
    else
        error_fill(binder->err, reference->name.position, SQLSTATE_UNDEFINED_COLUMN,
                   "table \"%s\" has no column \"%s\"", table, name);
    return suggestion_hint(&suggestion, binder->err);
}
