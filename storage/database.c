#include "storage/database.h"

#include "common/memory.h"
#include "storage/catalog.h"
#include "storage/commit_log.h"
#include "storage/data_file.h"
#include "storage/database_lock.h"

#include <stdlib.h>

typedef LIST(uint64_t) FileIdList;

struct Database {
    Arena arena, scratch;
    const char *directory;
    bool is_temporary; /* it has no lock and no log */
    File lock;
    CommitLog log;
    Catalog catalog;
    uint64_t next_file_id;
};

static int compare_ids(const void *left, const void *right)
{
    const uint64_t first = *(const uint64_t *)left;
    const uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

static void collect_file_ids(Arena *arena, const CatalogEntry *entry, FileIdList *ids)
{
    const ExtentList extents = contents_extents(&entry->contents);
    FOR_EACH (extent, &extents)
        if (extent->index == 0)
            LIST_APPEND(arena, ids, extent->file_id);
}

static void remove_data_file(Database *database, uint64_t file_id)
{
    file_remove(data_file_path(&database->scratch, database->directory, file_id));
}

/* Deletes the data files that belong to no table: those of a load or a drop that was cut short. */
static Status remove_orphans(Database *database, Error *err)
{
    Arena *scratch = &database->scratch;
    FileIdList live = {0};
    for (size_t index = 0; index < catalog_count(&database->catalog); index++)
        collect_file_ids(scratch, catalog_entries(&database->catalog)[index], &live);
    if (live.count > 0)
        qsort(live.items, live.count, sizeof *live.items, compare_ids);

    NameList names = {0};
    TRY(directory_list(scratch, database->directory, &names, err));
    FOR_EACH (name, &names) {
        uint64_t id;
        if (!data_file_parse_name(*name, &id))
            continue;
        database->next_file_id = MAX(database->next_file_id, id + 1);
        if (live.count == 0 || bsearch(&id, live.items, live.count, sizeof id, compare_ids) == NULL)
            remove_data_file(database, id);
    }
    return STATUS_OK;
}

/* A new directory is empty, but for what an interrupted creation left. */
static Status inspect_directory(Database *database, bool *is_new, Error *err)
{
    NameList names = {0};
    TRY(directory_list(&database->scratch, database->directory, &names, err));
    const char *stranger = NULL;
    *is_new = true;
    FOR_EACH (name, &names) {
        if (strcmp(*name, COMMIT_LOG_NAME) == 0)
            *is_new = false;
        else if (strcmp(*name, COMMIT_LOG_DRAFT_NAME) != 0 &&
                 strcmp(*name, DATABASE_LOCK_NAME) != 0)
            stranger = *name;
    }
    if (!*is_new || stranger == NULL)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
               "directory \"%s\" is not empty, and is not a pxq database", database->directory);
    error_fill_detail(err, "It holds \"%s\" but no \"" COMMIT_LOG_NAME "\".", stranger);
    return error_hint(err, "Name a database, or a directory that is new or empty.");
}

static bool replay_record(void *catalog, Text record)
{
    return catalog_apply(catalog, record);
}

static Status open_durable(Database *database, const char *directory, Error *err)
{
    TRY(directory_create(directory, err));
    TRY(path_resolve(&database->arena, directory, &database->directory, err));
    /* The first look keeps a lock file out of somebody else's directory. Only the second is sure,
     * since another job may be creating the database. */
    bool is_new;
    TRY(inspect_directory(database, &is_new, err));
    TRY(database_lock_take(&database->scratch, database->directory, &database->lock, err));
    if (is_new)
        TRY(inspect_directory(database, &is_new, err));
    TRY(commit_log_open(&database->log, database->directory, is_new, replay_record,
                        &database->catalog, err));
    TRY(database_lock_sign(&database->scratch, &database->lock, err));
    database->next_file_id = database->catalog.highest_file_id + 1;
    return remove_orphans(database, err);
}

static Status open_temporary(Database *database, const char *parent, Error *err)
{
    TRY(directory_create(parent, err));
    TRY(path_resolve(&database->scratch, parent, &parent, err));
    TRY(directory_create_temporary(&database->arena, parent, &database->directory, err));
    database->is_temporary = true;
    database->next_file_id = 1;
    return STATUS_OK;
}

static Status open_with(Status (*open)(Database *, const char *, Error *), const char *path,
                        Database **out, Error *err)
{
    Database *database = memory_allocate_zeroed(sizeof *database);
    if (open(database, path, err) != STATUS_OK) {
        database_close(database);
        return STATUS_FAILED;
    }
    *out = database;
    return STATUS_OK;
}

Status database_open(const char *directory, Database **out, Error *err)
{
    return open_with(open_durable, directory, out, err);
}

Status database_open_temporary(const char *parent, Database **out, Error *err)
{
    return open_with(open_temporary, parent, out, err);
}

void database_close(Database *database)
{
    if (database == NULL)
        return;
    catalog_destroy(&database->catalog);
    Error ignored;
    /* With no tables left, every data file is an orphan. */
    if (database->is_temporary && remove_orphans(database, &ignored) == STATUS_OK)
        file_remove(database->directory);
    commit_log_close(&database->log);
    file_close(&database->lock);
    arena_destroy(&database->scratch);
    arena_destroy(&database->arena);
    memory_free(database, sizeof *database);
}

const char *database_directory(const Database *database)
{
    return database->directory;
}

bool database_is_durable(const Database *database)
{
    return !database->is_temporary;
}

const Table *database_find_table(Database *database, const char *name)
{
    CatalogEntry *entry = catalog_find(&database->catalog, name);
    return entry == NULL ? NULL : catalog_entry_table(entry);
}

void database_list_tables(const Database *database, Arena *arena, NameList *out)
{
    for (size_t index = 0; index < catalog_count(&database->catalog); index++)
        LIST_APPEND(arena, out, catalog_entries(&database->catalog)[index]->table.name);
}

FileRange database_reserve_files(Database *database, uint64_t count)
{
    const FileRange files = {database->next_file_id, count};
    database->next_file_id += count;
    return files;
}

void database_discard_files(Database *database, FileRange files)
{
    /* Files that a commit may have reached are left for the next opening to judge. */
    if (database->log.is_in_doubt || files.first <= database->catalog.highest_file_id)
        return;
    arena_reset(&database->scratch);
    for (uint64_t id = files.first; id < files.first + files.count; id++)
        remove_data_file(database, id);
}

static Status check_change(const TableChange *change, const CatalogEntry *existing, Error *err)
{
    if (change->kind == CHANGE_CREATE && existing != NULL)
        return error_set(err, SQLSTATE_DUPLICATE_TABLE, "table \"%s\" already exists",
                         change->table_name);
    if ((change->kind == CHANGE_APPEND || change->kind == CHANGE_DROP) && existing == NULL)
        return error_set(err, SQLSTATE_UNDEFINED_TABLE, "table \"%s\" does not exist",
                         change->table_name);
    return STATUS_OK;
}

static Status make_record(Arena *scratch, const TableChange *change, size_t column_count,
                          Text *record, uint64_t *row_count, Error *err)
{
    Contents rows = contents_create(column_count);
    const Status status =
        file_descriptions_merge(scratch, change->files.items, change->files.count, &rows, err);
    if (status == STATUS_OK)
        *record = change_record_pack(scratch, change, &rows);
    *row_count = rows.row_count;
    contents_destroy(&rows);
    return status;
}

/* The commit before it stands even if this fails: the log then stays long, or stops taking more. */
static void checkpoint_if_due(Database *database)
{
    if (database->is_temporary || !commit_log_wants_checkpoint(&database->log))
        return;
    Error ignored;
    const Status status = commit_log_checkpoint(
        &database->log, catalog_records(&database->scratch, &database->catalog),
        catalog_count(&database->catalog), &ignored);
    (void)status;
}

Status database_commit(Database *database, Arena *arena, const TableChange *change,
                       CommitResult *out, Error *err)
{
    *out = (CommitResult){0};
    arena_reset(&database->scratch);
    const CatalogEntry *existing = catalog_find(&database->catalog, change->table_name);
    TRY(check_change(change, existing, err));
    const bool is_append = change->kind == CHANGE_APPEND && existing != NULL;
    if (is_append && change->files.count == 0)
        return STATUS_OK;

    Text record;
    TRY(make_record(&database->scratch, change,
                    is_append ? existing->contents.column_count : change->columns.count, &record,
                    &out->row_count, err));
    if (!database->is_temporary)
        TRY(commit_log_append(&database->log, record, err));

    FileIdList freed = {0};
    if (existing != NULL && !is_append)
        collect_file_ids(&database->scratch, existing, &freed);
    if (!catalog_apply(&database->catalog, record))
        return error_set(err, SQLSTATE_INTERNAL_ERROR, "the catalog refused a commit");
    FOR_EACH (id, &freed) {
        remove_data_file(database, *id);
        LIST_APPEND(arena, &out->freed_file_ids, *id);
    }
    checkpoint_if_due(database);
    return STATUS_OK;
}
