#include "coordinator/ddl/constraints/links.h"

#include "storage/catalog/definition.h"

LinkList links_to(Transaction *transaction, Arena *arena, uint32_t parent_id)
{
    LinkList links = {0};
    const Table *parent = transaction_find_table_by_id(transaction, parent_id);
    FOR_EACH (id, &parent->definition->child_ids) {
        const Table *child = transaction_find_table_by_id(transaction, *id);
        FOR_EACH (constraint, &child->definition->constraints)
            if (constraint->parent_id == parent_id)
                LIST_APPEND(arena, &links, (Link){parent, child, constraint});
    }
    return links;
}

Status links_hold_table(Transaction *transaction, uint32_t id, Error *err)
{
    const Table *table = transaction_find_table_by_id(transaction, id);
    return transaction_redefine_table(transaction, table->name, table->definition, NULL, err);
}

static bool refers_to(const TableDefinition *definition, uint32_t parent_id)
{
    FOR_EACH (constraint, &definition->constraints)
        if (constraint->parent_id == parent_id)
            return true;
    return false;
}

static Status tell_parent(Transaction *transaction, Arena *arena, uint32_t parent_id,
                          uint32_t child_id, bool is_child, Error *err)
{
    const TableDefinition *old = transaction_find_table_by_id(transaction, parent_id)->definition;
    if ((ordinal_position(&old->child_ids, child_id) != SIZE_MAX) == is_child)
        return STATUS_OK;
    TableDefinition definition = *old;
    definition.child_ids = (OrdinalList){0};
    FOR_EACH (id, &old->child_ids)
        if (*id != child_id)
            LIST_APPEND(arena, &definition.child_ids, *id);
    if (is_child)
        LIST_APPEND(arena, &definition.child_ids, child_id);
    return transaction_redefine_table(transaction, old->name, &definition, NULL, err);
}

/* Tells the parents that `named` has whether the table, which is now `current`, is their child. */
static Status tell_parents(Transaction *transaction, Arena *arena, uint32_t id,
                           const TableDefinition *named, const TableDefinition *current, Error *err)
{
    FOR_EACH (constraint, &named->constraints)
        if (constraint->kind == CONSTRAINT_REFERENCES)
            TRY(tell_parent(transaction, arena, constraint->parent_id, id,
                            refers_to(current, constraint->parent_id), err));
    return STATUS_OK;
}

Status links_define_table(Transaction *transaction, Arena *arena, const Table *old,
                          TableDefinition *definition, const uint32_t *sources, uint32_t degree,
                          Error *err)
{
    FOR_EACH (index, &definition->indexes)
        if (index->id == 0)
            index->id = transaction_new_id(transaction);
    if (old == NULL) {
        TRY(transaction_create_table(transaction, definition, degree, err));
        if (definition->constraints.count == 0)
            return STATUS_OK;
        old = transaction_find_table(transaction, definition->name);
    }
    FOR_EACH (constraint, &definition->constraints)
        if (constraint->kind == CONSTRAINT_REFERENCES && constraint->parent_id == 0)
            constraint->parent_id = old->id;
    TRY(transaction_redefine_table(transaction, old->name, definition, sources, err));
    TRY(tell_parents(transaction, arena, old->id, definition, definition, err));
    FOR_EACH (constraint, &old->definition->constraints)
        if (constraint->parent_id != 0 && !refers_to(definition, constraint->parent_id))
            TRY(tell_parent(transaction, arena, constraint->parent_id, old->id, false, err));
    return STATUS_OK;
}

static Status drop_link(Transaction *transaction, Arena *arena, const Link *link, bool cascades,
                        Error *err)
{
    if (!cascades) {
        error_fill(err, 0, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                   "constraint \"%s\" of table \"%s\" refers to table \"%s\"",
                   link->reference->name, link->child->name, link->parent->name);
        return error_hint(err, "Drop that constraint first, or add CASCADE.");
    }
    const Table *child = transaction_find_table_by_id(transaction, link->child->id);
    TableDefinition definition = definition_copy(arena, child->definition);
    definition_drop_constraint(&definition, link->reference->name);
    return links_define_table(transaction, arena, child, &definition, NULL, 0, err);
}

Status links_drop_tables(Transaction *transaction, Arena *arena, const NameList *names,
                         bool cascades, Error *err)
{
    FOR_EACH (name, names) {
        const Table *table = transaction_find_table(transaction, *name);
        const LinkList links = links_to(transaction, arena, table->id);
        FOR_EACH (link, &links)
            TRY(drop_link(transaction, arena, link,
                          cascades || names_have(names, link->child->name), err));
        TRY(tell_parents(transaction, arena, table->id, table->definition, &(TableDefinition){0},
                         err));
        TRY(transaction_drop_table(transaction, *name, err));
    }
    return STATUS_OK;
}

Status links_require_keys(Transaction *transaction, Arena *arena, uint32_t parent_id, bool cascades,
                          Error *err)
{
    const LinkList links = links_to(transaction, arena, parent_id);
    FOR_EACH (link, &links)
        if (definition_find_key(link->parent->definition, &link->reference->parent_columns) == NULL)
            TRY(drop_link(transaction, arena, link, cascades, err));
    return STATUS_OK;
}

Status links_widen_truncation(Transaction *transaction, Arena *arena, NameList *names,
                              bool cascades, Error *err)
{
    for (size_t index = 0; index < names->count; index++) {
        const Table *table = transaction_find_table(transaction, names->items[index]);
        const LinkList links = links_to(transaction, arena, table->id);
        FOR_EACH (link, &links) {
            if (names_have(names, link->child->name))
                continue;
            if (!cascades) {
                error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED,
                           "cannot truncate table \"%s\", since table \"%s\" refers to it",
                           table->name, link->child->name);
                return error_hint(err, "Truncate both in one statement, or add CASCADE.");
            }
            LIST_APPEND(arena, names, link->child->name);
        }
    }
    return STATUS_OK;
}
