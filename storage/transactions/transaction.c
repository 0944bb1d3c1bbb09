/* transaction.c: what a transaction sees, and its changes of definitions and entries. */
#include "storage/transactions/transaction_state.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/object_name.h"
#include "storage/catalog/definition.h"

Transaction *transaction_begin(Database *database)
{
    Transaction *transaction = memory_allocate(sizeof *transaction);
    *transaction = (Transaction){.database = database, .snapshot = database_snapshot(database)};
    transaction->first_loose_id = database->next_loose_id;
    return transaction;
}

void transaction_end_statement(Transaction *transaction)
{
    FOR_EACH (object, &transaction->lent)
        object_release(*object);
    transaction->lent.count = 0;
}

static void drop_checkpoints_after(Transaction *transaction, size_t savepoint)
{
    while (transaction->checkpoint_count > 0 &&
           transaction->checkpoints[transaction->checkpoint_count - 1].staged_count > savepoint)
        catalog_release(transaction->checkpoints[--transaction->checkpoint_count].catalog);
}

void transaction_end(Transaction *transaction)
{
    Database *database = transaction->database;
    transaction_end_statement(transaction);
    drop_checkpoints_after(transaction, 0);
    catalog_release(transaction->changed);
    catalog_release(transaction->snapshot);
    file_registry_release(&database->files, &transaction->files);
    database_free_files(database);
    arena_destroy(&transaction->scratch);
    arena_destroy(&transaction->arena);
    memory_free(transaction, sizeof *transaction);
}

/* The snapshot holds its own objects, but a later change would free one that this has changed. */
static const Table *lend_table(Transaction *transaction, CatalogObject *object)
{
    if (object == NULL || object->space != SPACE_TABLES)
        return NULL;
    if (transaction->changed != NULL)
        LIST_APPEND(&transaction->arena, &transaction->lent, object_retain(object));
    return object_table(object);
}

static CatalogObject *find_object(const Transaction *transaction, uint32_t space, const char *name)
{
    return catalog_find(transaction_catalog(transaction), space, name);
}

const Table *transaction_find_table(Transaction *transaction, const char *name)
{
    return lend_table(transaction, find_object(transaction, SPACE_TABLES, name));
}

const Table *transaction_find_table_by_id(Transaction *transaction, uint32_t id)
{
    return lend_table(transaction, catalog_find_id(transaction_catalog(transaction), id));
}

const Table *transaction_find_index_owner(Transaction *transaction, const char *index_name)
{
    CatalogObject *object = catalog_find_relation(transaction_catalog(transaction), index_name);
    const bool is_owner = object != NULL && strcmp(object->description->name, index_name) != 0;
    return is_owner ? lend_table(transaction, object) : NULL;
}

const TableDefinition *transaction_find_definition(Transaction *transaction, const char *name)
{
    const CatalogObject *object = find_object(transaction, SPACE_TABLES, name);
    return object == NULL ? NULL : &object->description->definition;
}

const Table *transaction_outline_table(Transaction *transaction, Arena *arena, const char *name)
{
    const TableDefinition *definition = transaction_find_definition(transaction, name);
    if (definition == NULL)
        return NULL;
    const CatalogObject *object = find_object(transaction, SPACE_TABLES, name);
    Table *table = ARENA_NEW(arena, Table);
    *table = (Table){.name = object->description->name,
                     .id = object->id,
                     .degree = MAX(object->degree, 1U),
                     .columns = definition->columns,
                     .definition = definition};
    return table;
}

const Table *transaction_find_original(Transaction *transaction, uint32_t id)
{
    return lend_table(transaction, catalog_find_id(transaction->snapshot, id));
}

void transaction_list_tables(Transaction *transaction, Arena *arena, TableList *out)
{
    FOR_EACH (object, &transaction_catalog(transaction)->objects)
        if ((*object)->space == SPACE_TABLES)
            LIST_APPEND(arena, out, lend_table(transaction, *object));
}

const char *transaction_find_entry(Transaction *transaction, EntryKind kind, const char *name)
{
    const CatalogObject *object = find_object(transaction, SPACE_OF_FIRST_ENTRY_KIND + kind, name);
    return object == NULL ? NULL : object->description->value;
}

void transaction_list_entries(Transaction *transaction, EntryKind kind, Arena *arena, NameList *out)
{
    FOR_EACH (object, &transaction_catalog(transaction)->objects) {
        const char *name = (*object)->description->name;
        if ((*object)->space == SPACE_OF_FIRST_ENTRY_KIND + kind)
            LIST_APPEND(arena, out, arena_string(arena, name, strlen(name)));
    }
}

static Catalog *own_catalog(Transaction *transaction)
{
    if (transaction->changed == NULL)
        transaction->changed = catalog_copy(transaction->snapshot);
    return transaction->changed;
}

static bool apply_record(Transaction *transaction, Text record)
{
    arena_reset(&transaction->scratch);
    return catalog_apply(own_catalog(transaction), record, &transaction->scratch);
}

static bool only_adds_loose_rows(const Change *change)
{
    FOR_EACH (segment, &change->segments)
        if (!segment_change_only_adds_loose_rows(segment))
            return false;
    return change->kind == CHANGE_EDIT;
}

/* What is applied is what recovery would read back, but a small insert is spared that round trip.
 */
static bool apply_staged(Transaction *transaction, const Change *change, Text record)
{
    if (!only_adds_loose_rows(change))
        return apply_record(transaction, record);
    arena_reset(&transaction->scratch);
    return catalog_apply_change(own_catalog(transaction), change);
}

Status transaction_stage(Transaction *transaction, Change change, StagedChange staged, Error *err)
{
    Arena *arena = &transaction->arena;
    change.id = staged.id;
    change.changed_at =
        change.analyzed_at != 0 || (staged.effects & ~EFFECT_MOVES) == 0 ? 0 : clock_wall_us();
    staged.name = arena_string(arena, staged.name, strlen(staged.name));
    staged.record = text_copy(arena, change_pack(&transaction->scratch, &change));
    staged.touched = staged.touched.length > 0 ? text_copy(arena, staged.touched) : text_of("");
    if (!apply_staged(transaction, &change, staged.record))
        return error_set(err, SQLSTATE_INTERNAL_ERROR, "a change does not fit \"%s\"", staged.name);
    transaction->has_temporary |= object_is_temporary(staged.name);
    LIST_APPEND(arena, &transaction->staged, staged);
    return STATUS_OK;
}

size_t transaction_savepoint(Transaction *transaction)
{
    return transaction->staged.count;
}

static void keep_checkpoint(Transaction *transaction)
{
    Checkpoint *checkpoints = transaction->checkpoints;
    if (transaction->checkpoint_count == MOST_CHECKPOINTS) {
        catalog_release(checkpoints[0].catalog);
        transaction->checkpoint_count--;
        memmove(checkpoints, checkpoints + 1, transaction->checkpoint_count * sizeof *checkpoints);
    }
    checkpoints[transaction->checkpoint_count++] =
        (Checkpoint){transaction->staged.count, catalog_copy(transaction->changed)};
}

void transaction_rollback_to(Transaction *transaction, size_t savepoint)
{
    if (savepoint >= transaction->staged.count)
        return;
    transaction->staged.count = savepoint;
    drop_checkpoints_after(transaction, savepoint);
    const Checkpoint start = transaction->checkpoint_count > 0
                                 ? transaction->checkpoints[transaction->checkpoint_count - 1]
                                 : (Checkpoint){0};
    catalog_release(transaction->changed);
    transaction->changed = start.catalog != NULL ? catalog_copy(start.catalog) : NULL;
    for (size_t index = start.staged_count; index < savepoint; index++) {
        const bool is_applied = apply_record(transaction, transaction->staged.items[index].record);
        assert(is_applied);
        (void)is_applied;
    }
    if (savepoint > start.staged_count)
        keep_checkpoint(transaction);
}

uint32_t transaction_new_id(Transaction *transaction)
{
    return ++transaction->database->highest_id;
}

static Status stage_exclusive(Transaction *transaction, uint32_t id, const char *name,
                              Change change, Error *err)
{
    return transaction_stage(transaction, change,
                             (StagedChange){.id = id, .name = name, .effects = EFFECT_EXCLUSIVE},
                             err);
}

void transaction_put_entry(Transaction *transaction, EntryKind kind, const char *name,
                           const char *value)
{
    const uint32_t space = SPACE_OF_FIRST_ENTRY_KIND + kind;
    const CatalogObject *existing = find_object(transaction, space, name);
    if (existing == NULL && value == NULL)
        return;
    const Change change = {.kind = value == NULL ? CHANGE_DROP : CHANGE_PUT,
                           .space = space,
                           .name = text_of(name),
                           .value = text_of(value == NULL ? "" : value)};
    const uint32_t id = existing != NULL ? existing->id : transaction_new_id(transaction);
    Error err;
    const Status status = stage_exclusive(transaction, id, name, change, &err);
    assert(status == STATUS_OK);
    (void)status;
}

Status transaction_require_table(const Transaction *transaction, const char *name,
                                 CatalogObject **out, Error *err)
{
    *out = find_object(transaction, SPACE_TABLES, name);
    if (*out != NULL)
        return STATUS_OK;
    if (find_object(transaction, SPACE_VIEWS, name) != NULL)
        return error_set(err, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is a view, not a table", name);
    return error_set(err, SQLSTATE_UNDEFINED_TABLE, "table \"%s\" does not exist", name);
}

static const char *describe_holder(const CatalogObject *holder, const char *name)
{
    if (holder->space == SPACE_VIEWS)
        return "view";
    return strcmp(holder->description->name, name) == 0 ? "table" : "index";
}

static Status refuse_taken(const char *holder, const char *name, Error *err)
{
    return error_set(err, SQLSTATE_DUPLICATE_TABLE, "%s \"%s\" already exists", holder, name);
}

static Status check_name(const Transaction *transaction, uint32_t id, const char *name, Error *err)
{
    const CatalogObject *holder = catalog_find_relation(transaction_catalog(transaction), name);
    if (holder == NULL || holder->id == id)
        return STATUS_OK;
    return refuse_taken(describe_holder(holder, name), name, err);
}

static Status check_names(const Transaction *transaction, uint32_t id,
                          const TableDefinition *definition, Error *err)
{
    FOR_EACH (index, &definition->indexes) {
        TRY(check_name(transaction, id, index->name, err));
        if (strcmp(index->name, definition->name) == 0)
            return refuse_taken("table", index->name, err);
        if (definition_find_index(definition, index->name) != index)
            return refuse_taken("index", index->name, err);
    }
    return check_name(transaction, id, definition->name, err);
}

static Status stage_definition(Transaction *transaction, uint32_t id,
                               const TableDefinition *definition, Change change, Error *err)
{
    TRY(check_names(transaction, id, definition, err));
    change.value = definition_pack(&transaction->scratch, definition);
    return stage_exclusive(transaction, id, definition->name, change, err);
}

Status transaction_create_table(Transaction *transaction, const TableDefinition *definition,
                                uint32_t degree, Error *err)
{
    return stage_definition(transaction, transaction_new_id(transaction), definition,
                            (Change){.kind = CHANGE_PUT, .degree = MAX(degree, 1U)}, err);
}

Status transaction_redefine_table(Transaction *transaction, const char *name,
                                  const TableDefinition *definition, const uint32_t *sources,
                                  Error *err)
{
    CatalogObject *table;
    TRY(transaction_require_table(transaction, name, &table, err));
    const size_t count = sources != NULL ? definition->columns.count : 0;
    const Change change = {.kind = CHANGE_DEFINE, .sources = {(uint32_t *)sources, count, count}};
    return stage_definition(transaction, table->id, definition, change, err);
}

static Status stage_for_table(Transaction *transaction, const char *name, Change change,
                              unsigned effects, Error *err)
{
    CatalogObject *table;
    TRY(transaction_require_table(transaction, name, &table, err));
    return transaction_stage(transaction, change,
                             (StagedChange){.id = table->id, .name = name, .effects = effects},
                             err);
}

Status transaction_drop_table(Transaction *transaction, const char *name, Error *err)
{
    return stage_for_table(transaction, name, (Change){.kind = CHANGE_DROP}, EFFECT_EXCLUSIVE, err);
}

Status transaction_set_degree(Transaction *transaction, const char *name, uint32_t degree,
                              Error *err)
{
    const Change change = {.kind = CHANGE_SET, .degree = MAX(degree, 1U)};
    return stage_for_table(transaction, name, change, EFFECT_CHANGES_ROWS, err);
}

Status transaction_note_analyzed(Transaction *transaction, const char *name, Error *err)
{
    const Change change = {.kind = CHANGE_SET, .analyzed_at = clock_wall_us()};
    return stage_for_table(transaction, name, change, EFFECT_CHANGES_ROWS, err);
}

Status transaction_truncate(Transaction *transaction, const char *name, Error *err)
{
    CatalogObject *table;
    TRY(transaction_require_table(transaction, name, &table, err));
    Change change = {.kind = CHANGE_EDIT};
    LIST_APPEND(&transaction->scratch, &change.segments, (SegmentChange){.removes_all = true});
    FOR_EACH (index, &table->description->definition.indexes)
        LIST_APPEND(&transaction->scratch, &change.segments,
                    (SegmentChange){.index_id = index->id, .removes_all = true});
    return stage_exclusive(transaction, table->id, name, change, err);
}
