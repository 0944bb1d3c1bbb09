/* A transaction applies each change to a private copy of its snapshot, and keeps its record.
 * Undoing to a savepoint applies fewer records to a new copy. Committing applies them all to a copy
 * of the latest catalog, unless that is still the snapshot. */
#include "storage/transaction.h"

#include "common/clock.h"
#include "common/memory.h"
#include "storage/database_state.h"

enum { SPACE_VIEWS = SPACE_OF_FIRST_ENTRY_KIND + ENTRY_VIEW };

typedef struct StagedChange {
    ChangeKind kind;
    uint32_t space, id;
    const char *name;
    Text record;
    Text file_ids; /* uint64_t */
} StagedChange;

struct Transaction {
    Database *database;
    Catalog *snapshot;
    Catalog *changed; /* the snapshot with the staged changes; NULL if there are none */
    Arena arena;
    LIST(StagedChange) staged;
    /* Ids of the files to delete at the end, when no statement of its own can be reading them. */
    Buffer freed;
};

Transaction *transaction_begin(Database *database)
{
    Transaction *transaction = memory_allocate(sizeof *transaction);
    *transaction = (Transaction){.database = database, .snapshot = database_snapshot(database)};
    return transaction;
}

static void end_transaction(Transaction *transaction)
{
    Buffer *freed = &transaction->freed;
    catalog_release(transaction->changed, freed);
    catalog_release(transaction->snapshot, freed);
    database_free_files(transaction->database, (const uint64_t *)freed->bytes,
                        freed->length / sizeof(uint64_t));
    buffer_destroy(freed);
    arena_destroy(&transaction->arena);
    memory_free(transaction, sizeof *transaction);
}

static const Catalog *visible_catalog(const Transaction *transaction)
{
    return transaction->changed != NULL ? transaction->changed : transaction->snapshot;
}

static CatalogObject *find_object(const Transaction *transaction, uint32_t space, const char *name)
{
    return catalog_find(visible_catalog(transaction), space, name);
}

static void list_space(const Transaction *transaction, uint32_t space, Arena *arena, NameList *out)
{
    FOR_EACH (object, &visible_catalog(transaction)->objects) {
        const char *name = (*object)->table.name;
        if ((*object)->space == space)
            LIST_APPEND(arena, out, arena_string(arena, name, strlen(name)));
    }
}

const Table *transaction_find_table(Transaction *transaction, const char *name)
{
    CatalogObject *object = find_object(transaction, SPACE_TABLES, name);
    return object == NULL ? NULL : catalog_object_table(object);
}

void transaction_list_tables(Transaction *transaction, Arena *arena, TableList *out)
{
    FOR_EACH (object, &visible_catalog(transaction)->objects)
        if ((*object)->space == SPACE_TABLES)
            LIST_APPEND(arena, out, catalog_object_table(*object));
}

const char *transaction_find_entry(Transaction *transaction, EntryKind kind, const char *name)
{
    const CatalogObject *object = find_object(transaction, SPACE_OF_FIRST_ENTRY_KIND + kind, name);
    return object == NULL ? NULL : object->value;
}

void transaction_list_entries(Transaction *transaction, EntryKind kind, Arena *arena, NameList *out)
{
    list_space(transaction, SPACE_OF_FIRST_ENTRY_KIND + kind, arena, out);
}

static void apply_checked_change(Catalog *catalog, const StagedChange *change)
{
    const bool is_applied = catalog_apply(catalog, change->record);
    assert(is_applied);
    (void)is_applied;
}

/* Makes the changed catalog anew, from `base` and the staged changes. */
static void restage(Transaction *transaction, const Catalog *base)
{
    catalog_release(transaction->changed, &transaction->freed);
    transaction->changed = transaction->staged.count == 0 ? NULL : catalog_copy(base);
    FOR_EACH (change, &transaction->staged)
        apply_checked_change(transaction->changed, change);
}

/* The change is known to fit. `existing` is what has its name now, if anything. */
static void stage(Transaction *transaction, Arena *scratch, ChangeRecord record,
                  const CatalogObject *existing, const Contents *rows)
{
    const bool is_new = existing == NULL || change_kind_creates(record.kind);
    record.id = is_new ? ++transaction->database->highest_id : existing->table.id;
    record.changed_at = clock_wall_us();
    record.analyzed_at = record.kind == CHANGE_ANALYZE ? record.changed_at : 0;

    Arena *arena = &transaction->arena;
    StagedChange change = {.kind = record.kind,
                           .space = record.space,
                           .id = record.id,
                           .name = arena_string(arena, record.name, strlen(record.name)),
                           .record = text_copy(arena, change_record_pack(scratch, &record, rows))};
    Buffer ids = {0};
    contents_list_files(rows, &ids);
    database_take_files(transaction->database, (const uint64_t *)ids.bytes,
                        ids.length / sizeof(uint64_t));
    change.file_ids = text_copy(arena, (Text){buffer_string(&ids), ids.length});
    buffer_destroy(&ids);

    if (transaction->changed == NULL)
        transaction->changed = catalog_copy(transaction->snapshot);
    apply_checked_change(transaction->changed, &change);
    LIST_APPEND(arena, &transaction->staged, change);
}

void transaction_put_entry(Transaction *transaction, EntryKind kind, const char *name,
                           const char *value)
{
    const ChangeRecord record = {.kind = value == NULL ? CHANGE_DROP : CHANGE_REPLACE,
                                 .space = SPACE_OF_FIRST_ENTRY_KIND + kind,
                                 .name = name,
                                 .value = value == NULL ? "" : value};
    const CatalogObject *existing = find_object(transaction, record.space, name);
    if (existing == NULL && value == NULL)
        return;
    Arena scratch = {0};
    stage(transaction, &scratch, record, existing, &(Contents){0});
    arena_destroy(&scratch);
}

static Status check_change(const Transaction *transaction, const TableChange *change,
                           const CatalogObject *existing, Error *err)
{
    const char *name = change->table_name;
    if (find_object(transaction, SPACE_VIEWS, name) != NULL)
        return error_set(err,
                         change->kind == CHANGE_CREATE ? SQLSTATE_DUPLICATE_TABLE
                                                       : SQLSTATE_WRONG_OBJECT_TYPE,
                         "\"%s\" is a view, not a table", name);
    if (change->kind == CHANGE_CREATE && existing != NULL)
        return error_set(err, SQLSTATE_DUPLICATE_TABLE, "table \"%s\" already exists", name);
    if (!change_kind_creates(change->kind) && existing == NULL)
        return error_set(err, SQLSTATE_UNDEFINED_TABLE, "table \"%s\" does not exist", name);
    return STATUS_OK;
}

Status transaction_change(Transaction *transaction, Arena *arena, const TableChange *change,
                          uint64_t *row_count, Error *err)
{
    *row_count = 0;
    const CatalogObject *existing = find_object(transaction, SPACE_TABLES, change->table_name);
    TRY(check_change(transaction, change, existing, err));
    const bool is_append = change->kind == CHANGE_APPEND && existing != NULL;
    if (is_append && change->files.count == 0)
        return STATUS_OK;

    ChangeRecord record = {.kind = change->kind,
                           .space = SPACE_TABLES,
                           .name = change->table_name,
                           .value = "",
                           .degree = MAX(change->degree, 1U)};
    if (change_kind_creates(change->kind))
        record.columns = change->columns;
    Contents rows =
        contents_create(is_append ? existing->contents.column_count : record.columns.count);
    const Status status =
        file_descriptions_merge(arena, change->files.items, change->files.count, &rows, err);
    if (status == STATUS_OK) {
        stage(transaction, arena, record, existing, &rows);
        *row_count = rows.row_count;
    }
    contents_destroy(&rows);
    return status;
}

size_t transaction_savepoint(Transaction *transaction)
{
    return transaction->staged.count;
}

static void abandon_files(Transaction *transaction, const StagedChange *change)
{
    buffer_append(&transaction->freed, change->file_ids.bytes, change->file_ids.length);
}

void transaction_rollback_to(Transaction *transaction, size_t savepoint)
{
    if (savepoint >= transaction->staged.count)
        return;
    while (transaction->staged.count > savepoint)
        abandon_files(transaction, &transaction->staged.items[--transaction->staged.count]);
    restage(transaction, transaction->snapshot);
}

void transaction_rollback(Transaction *transaction)
{
    if (transaction == NULL)
        return;
    transaction_rollback_to(transaction, 0);
    end_transaction(transaction);
}

static bool removes_existing(const StagedChange *change)
{
    return change->kind == CHANGE_DROP || change->kind == CHANGE_REPLACE;
}

/* Appends commute with each other, but a drop must not take rows that its transaction never saw. */
static bool has_conflict(const Catalog *snapshot, const Catalog *latest, uint32_t space,
                         const StagedChange *change)
{
    const CatalogObject *seen = catalog_find(snapshot, space, change->name);
    const CatalogObject *now = catalog_find(latest, space, change->name);
    if (seen == NULL || now == NULL)
        return seen != now;
    return seen->table.id != now->table.id ||
           (removes_existing(change) && seen->contents.row_count != now->contents.row_count);
}

static Status check_conflicts(const Transaction *transaction, const Catalog *latest, Error *err)
{
    const Catalog *snapshot = transaction->snapshot;
    FOR_EACH (change, &transaction->staged) {
        const bool is_relation = change->space == SPACE_TABLES || change->space == SPACE_VIEWS;
        if (is_relation ? has_conflict(snapshot, latest, SPACE_TABLES, change) ||
                              has_conflict(snapshot, latest, SPACE_VIEWS, change)
                        : has_conflict(snapshot, latest, change->space, change)) {
            error_fill(err, 0, SQLSTATE_SERIALIZATION_FAILURE,
                       "could not commit: another transaction has changed \"%s\"", change->name);
            return error_hint(err, "Nothing was changed. Run the transaction again.");
        }
    }
    return STATUS_OK;
}

/* After a commit: arranges for the files that it left in no table to be deleted. */
static void retire_files(Transaction *transaction, const Catalog *previous)
{
    FOR_EACH (change, &transaction->staged) {
        CatalogObject *removed =
            removes_existing(change) ? catalog_find(previous, change->space, change->name) : NULL;
        if (removed != NULL)
            catalog_object_condemn(removed);
        const CatalogObject *now = find_object(transaction, change->space, change->name);
        if (now == NULL || now->table.id != change->id)
            abandon_files(transaction, change);
    }
}

static Status commit_onto(Transaction *transaction, const Catalog *latest, Error *err)
{
    if (latest != transaction->snapshot) {
        TRY(check_conflicts(transaction, latest, err));
        restage(transaction, latest);
    }
    CommitRecord record = {0};
    FOR_EACH (change, &transaction->staged)
        LIST_APPEND(&transaction->arena, &record.changes, change->record);
    TRY(database_publish(transaction->database, record, transaction->changed, err));
    retire_files(transaction, latest);
    return STATUS_OK;
}

static Status commit_changes(Transaction *transaction, Error *err)
{
    Database *database = transaction->database;
    pthread_mutex_lock(&database->commit_mutex);
    Catalog *latest = catalog_retain(database->catalog);
    const bool was_in_doubt = database->log.is_in_doubt;
    const Status status = commit_onto(transaction, latest, err);
    const bool may_be_logged = !was_in_doubt && database->log.is_in_doubt;
    pthread_mutex_unlock(&database->commit_mutex);
    /* Files that the log may name are left for the next opening to judge. */
    if (status != STATUS_OK && !may_be_logged)
        transaction_rollback_to(transaction, 0);
    catalog_release(latest, &transaction->freed);
    return status;
}

Status transaction_commit(Transaction *transaction, Error *err)
{
    const Status status =
        transaction->staged.count == 0 ? STATUS_OK : commit_changes(transaction, err);
    end_transaction(transaction);
    return status;
}
