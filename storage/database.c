#include "storage/database.h"

#include "common/memory.h"
#include "storage/data_file.h"
#include "storage/database_lock.h"
#include "storage/database_state.h"

/* PostgreSQL's clients take lower object ids for those of the system. */
enum { FIRST_OBJECT_ID = 16384 };

static void remove_data_file(const Database *database, uint64_t file_id)
{
    Arena scratch = {0};
    file_remove(data_file_path(&scratch, database->directory, file_id));
    arena_destroy(&scratch);
}

/* Deletes the data files that belong to no table: those of a load or a drop that was cut short. */
static Status remove_orphans(Database *database, Error *err)
{
    NameList names = {0};
    TRY(directory_list(&database->scratch, database->directory, &names, err));
    FOR_EACH (name, &names) {
        uint64_t id;
        if (data_file_parse_name(*name, &id) && !file_registry_is_held(&database->files, id))
            remove_data_file(database, id);
    }
    file_registry_take_freed(&database->files, &database->scratch);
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

static bool replay_record(void *context, Text bytes)
{
    Database *database = context;
    arena_reset(&database->scratch);
    CommitRecord record;
    if (!commit_record_unpack(&database->scratch, bytes, &record))
        return false;
    FOR_EACH (change, &record.changes)
        if (!catalog_apply(database->catalog, *change, &database->scratch))
            return false;
    database->highest_id = record.counters.highest_id;
    database->next_file_id = record.counters.next_file_id;
    database->next_loose_id = record.counters.next_loose_id;
    return true;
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
    TRY(commit_log_open(&database->log, database->directory, is_new, replay_record, database, err));
    TRY(database_lock_sign(&database->scratch, &database->lock, err));
    return remove_orphans(database, err);
}

static Status open_temporary(Database *database, const char *parent, Error *err)
{
    TRY(directory_create(parent, err));
    TRY(path_resolve(&database->scratch, parent, &parent, err));
    TRY(directory_create_temporary(&database->arena, parent, &database->directory, err));
    database->is_temporary = true;
    return STATUS_OK;
}

static Status open_with(Status (*open)(Database *, const char *, Error *), const char *path,
                        Database **out, Error *err)
{
    Database *database = memory_allocate_zeroed(sizeof *database);
    pthread_mutex_init(&database->commit_mutex, NULL);
    pthread_mutex_init(&database->mutex, NULL);
    file_registry_init(&database->files);
    database->catalog = catalog_create(&database->files);
    database->next_file_id = 1;
    database->next_loose_id = 1;
    database->highest_id = FIRST_OBJECT_ID - 1;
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

/* With no tables left, every data file is an orphan. */
static void remove_directory(Database *database)
{
    Error ignored;
    if (remove_orphans(database, &ignored) == STATUS_OK)
        file_remove(database->directory);
}

void database_close(Database *database)
{
    if (database == NULL)
        return;
    catalog_release(database->catalog);
    if (database->is_temporary)
        remove_directory(database);
    file_registry_destroy(&database->files);
    buffer_destroy(&database->claims);
    pthread_mutex_destroy(&database->mutex);
    pthread_mutex_destroy(&database->commit_mutex);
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

void database_on_files_freed(Database *database, FilesFreed callback, void *context)
{
    database->on_files_freed = callback;
    database->files_freed_context = context;
}

FileRange database_reserve_files(Database *database, uint64_t count)
{
    pthread_mutex_lock(&database->mutex);
    const FileRange files = {database->next_file_id, count};
    database->next_file_id += count;
    pthread_mutex_unlock(&database->mutex);
    return files;
}

void database_discard_files(Database *database, FileRange files)
{
    uint64_t used_end = files.first;
    for (uint64_t id = files.first; id < files.first + files.count; id++) {
        if (file_registry_is_held(&database->files, id))
            used_end = id + 1;
        else
            remove_data_file(database, id);
    }
    /* Small changes write no file, and would otherwise use up the ids. */
    pthread_mutex_lock(&database->mutex);
    if (database->next_file_id == files.first + files.count)
        database->next_file_id = used_end;
    pthread_mutex_unlock(&database->mutex);
}

void database_free_files(Database *database)
{
    Arena arena = {0};
    const FileIdList freed = file_registry_take_freed(&database->files, &arena);
    FOR_EACH (id, &freed)
        remove_data_file(database, *id);
    if (freed.count > 0 && database->on_files_freed != NULL)
        database->on_files_freed(database->files_freed_context, freed.items, freed.count);
    arena_destroy(&arena);
}

static IdCounters read_counters(Database *database)
{
    pthread_mutex_lock(&database->mutex);
    const IdCounters counters = {database->highest_id, database->next_file_id,
                                 database->next_loose_id};
    pthread_mutex_unlock(&database->mutex);
    return counters;
}

Catalog *database_snapshot(Database *database)
{
    pthread_mutex_lock(&database->mutex);
    Catalog *catalog = catalog_retain(database->catalog);
    pthread_mutex_unlock(&database->mutex);
    return catalog;
}

/* The commit before it stands even if this fails: the log then stays long, or stops taking more. */
static void checkpoint(Database *database)
{
    Arena *scratch = &database->scratch;
    const CommitRecord no_changes = {.counters = read_counters(database)};
    LIST(Text) records = {0};
    LIST_APPEND(scratch, &records, commit_record_pack(scratch, &no_changes));
    FOR_EACH (object, &database->catalog->objects) {
        CommitRecord record = no_changes;
        LIST_APPEND(scratch, &record.changes, object_image(scratch, *object));
        LIST_APPEND(scratch, &records, commit_record_pack(scratch, &record));
    }
    Error ignored;
    const Status status =
        commit_log_checkpoint(&database->log, records.items, records.count, &ignored);
    (void)status;
    arena_destroy(scratch);
}

Status database_publish(Database *database, const TextList *changes, Catalog *next, Error *err)
{
    if (!database->is_temporary) {
        arena_reset(&database->scratch);
        const CommitRecord record = {*changes, read_counters(database)};
        TRY(commit_log_append(&database->log, commit_record_pack(&database->scratch, &record),
                              err));
    }
    pthread_mutex_lock(&database->mutex);
    Catalog *previous = database->catalog;
    database->catalog = catalog_retain(next);
    pthread_mutex_unlock(&database->mutex);
    catalog_release(previous);
    if (!database->is_temporary && commit_log_wants_checkpoint(&database->log))
        checkpoint(database);
    return STATUS_OK;
}
