#include "storage/database.h"

#include "common/memory.h"
#include "storage/data_file.h"
#include "storage/database_lock.h"
#include "storage/database_state.h"

#include <stdlib.h>

/* PostgreSQL's clients take lower object ids for those of the system. */
enum { FIRST_OBJECT_ID = 16384 };

static int compare_ids(const void *left, const void *right)
{
    const uint64_t first = *(const uint64_t *)left;
    const uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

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
    Buffer live = {0};
    FOR_EACH (object, &database->catalog->objects)
        contents_list_files(&(*object)->contents, &live);
    const size_t live_count = live.length / sizeof(uint64_t);
    if (live_count > 0)
        qsort(live.bytes, live_count, sizeof(uint64_t), compare_ids);

    FOR_EACH (name, &names) {
        uint64_t id;
        if (!data_file_parse_name(*name, &id))
            continue;
        database->next_file_id = MAX(database->next_file_id, id + 1);
        if (live_count == 0 || bsearch(&id, live.bytes, live_count, sizeof id, compare_ids) == NULL)
            remove_data_file(database, id);
    }
    if (live_count > 0) /* even if that file is missing */
        database->next_file_id =
            MAX(database->next_file_id, ((const uint64_t *)live.bytes)[live_count - 1] + 1);
    buffer_destroy(&live);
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
        if (!catalog_apply(database->catalog, *change))
            return false;
    database->highest_id = record.highest_id;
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
    database->catalog = catalog_create();
    database->next_file_id = 1;
    database->highest_id = FIRST_OBJECT_ID - 1;
    if (open(database, path, err) != STATUS_OK) {
        database_close(database);
        return STATUS_FAILED;
    }
    database->first_new_file_id = database->next_file_id;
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

static void remove_directory(Database *database)
{
    /* With no tables left, every data file is an orphan. */
    catalog_release(database->catalog, NULL);
    database->catalog = catalog_create();
    Error ignored;
    if (remove_orphans(database, &ignored) == STATUS_OK)
        file_remove(database->directory);
}

void database_close(Database *database)
{
    if (database == NULL)
        return;
    if (database->is_temporary)
        remove_directory(database);
    catalog_release(database->catalog, NULL);
    buffer_destroy(&database->taken_files);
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
    buffer_pad(&database->taken_files,
               (database->next_file_id - database->first_new_file_id) / 8 + 1);
    pthread_mutex_unlock(&database->mutex);
    return files;
}

void database_take_files(Database *database, const uint64_t *ids, size_t count)
{
    pthread_mutex_lock(&database->mutex);
    uint8_t *bits = (uint8_t *)database->taken_files.bytes;
    for (size_t index = 0; index < count; index++) {
        assert(ids[index] >= database->first_new_file_id && ids[index] < database->next_file_id);
        const uint64_t bit = ids[index] - database->first_new_file_id;
        bits[bit / 8] |= (uint8_t)(1U << bit % 8);
    }
    pthread_mutex_unlock(&database->mutex);
}

static bool is_file_loose(Database *database, uint64_t id)
{
    pthread_mutex_lock(&database->mutex);
    const uint8_t *bits = (const uint8_t *)database->taken_files.bytes;
    const uint64_t bit = id - database->first_new_file_id;
    const bool is_loose = id >= database->first_new_file_id && id < database->next_file_id &&
                          (bits[bit / 8] >> bit % 8 & 1) == 0;
    pthread_mutex_unlock(&database->mutex);
    return is_loose;
}

void database_discard_files(Database *database, FileRange files)
{
    for (uint64_t id = files.first; id < files.first + files.count; id++)
        if (is_file_loose(database, id))
            remove_data_file(database, id);
}

void database_free_files(Database *database, const uint64_t *ids, size_t count)
{
    for (size_t index = 0; index < count; index++)
        remove_data_file(database, ids[index]);
    if (count > 0 && database->on_files_freed != NULL)
        database->on_files_freed(database->files_freed_context, ids, count);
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
    const CommitRecord no_changes = {.highest_id = database->highest_id};
    LIST(Text) records = {0};
    LIST_APPEND(scratch, &records, commit_record_pack(scratch, &no_changes));
    FOR_EACH (object, &database->catalog->objects) {
        CommitRecord record = no_changes;
        LIST_APPEND(scratch, &record.changes, catalog_object_record(scratch, *object));
        LIST_APPEND(scratch, &records, commit_record_pack(scratch, &record));
    }
    Error ignored;
    const Status status =
        commit_log_checkpoint(&database->log, records.items, records.count, &ignored);
    (void)status;
    arena_destroy(scratch);
}

Status database_publish(Database *database, CommitRecord record, Catalog *next, Error *err)
{
    if (!database->is_temporary) {
        arena_reset(&database->scratch);
        record.highest_id = database->highest_id;
        TRY(commit_log_append(&database->log, commit_record_pack(&database->scratch, &record),
                              err));
    }
    pthread_mutex_lock(&database->mutex);
    Catalog *previous = database->catalog;
    database->catalog = catalog_retain(next);
    pthread_mutex_unlock(&database->mutex);
    catalog_release(previous, NULL);
    if (!database->is_temporary && commit_log_wants_checkpoint(&database->log))
        checkpoint(database);
    return STATUS_OK;
}
