#include "storage/database.h"

#include "storage/database_state.h"
#include "storage/extents/data_file.h"
#include "storage/extents/file_link.h"

const char *database_directory(const Database *database)
{
    return database->directory;
}

bool database_is_durable(const Database *database)
{
    return database->kind != DATABASE_TEMPORARY;
}

bool database_is_read_only(const Database *database)
{
    return database->kind == DATABASE_SNAPSHOT;
}

Status database_check_writable(const Database *database, Error *err)
{
    if (!database_is_read_only(database))
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_READ_ONLY_TRANSACTION, "the database is open read-only");
    return error_hint(err, "Make the change in a job without --read-only.");
}

bool database_was_recovered(const Database *database)
{
    return database->kind == DATABASE_DURABLE && database->log.was_interrupted;
}

FileIdList database_list_files(Database *database, Arena *arena)
{
    return file_registry_list(&database->files, arena);
}

void database_remove_file(const Database *database, uint64_t file_id)
{
    assert(!database_is_read_only(database));
    Arena scratch = {0};
    file_link_remove(database->directory, data_file_path(&scratch, database->directory, file_id));
    arena_destroy(&scratch);
}

void database_on_files_freed(Database *database, FilesFreed callback, void *context)
{
    database->on_files_freed = callback;
    database->files_freed_context = context;
}

FileRange database_reserve_files(Database *database, uint64_t count)
{
    assert(!database_is_read_only(database));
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
            database_remove_file(database, id);
    }
    /* Small changes write no file, and would otherwise use up the ids. */
    pthread_mutex_lock(&database->mutex);
    if (database->next_file_id == files.first + files.count)
        database->next_file_id = used_end;
    pthread_mutex_unlock(&database->mutex);
}

/* Discarding gives back only the ids at the very end, and these now lie behind a gap. */
void database_retire_reserved_files(Database *database)
{
    pthread_mutex_lock(&database->mutex);
    database->next_file_id++;
    pthread_mutex_unlock(&database->mutex);
}

static void release_files(Database *database, const FileIdList *files)
{
    if (database->retention != NULL) {
        retention_release(database->retention, group_commit_position(database->commits),
                          files->items, files->count);
        return;
    }
    FOR_EACH (id, files)
        database_remove_file(database, *id);
}

void database_free_files(Database *database)
{
    Arena arena = {0};
    const FileIdList freed = file_registry_take_freed(&database->files, &arena);
    if (freed.count > 0)
        release_files(database, &freed);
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
    return group_commit_snapshot(database->commits);
}

Text database_pack_commit(Database *database, Arena *arena, const TextList *changes)
{
    if (database->kind != DATABASE_DURABLE)
        return (Text){0};
    return commit_record_pack(arena, &(CommitRecord){*changes, read_counters(database)});
}

/* The commit before it stands even if this fails: the log then stays long, or stops taking more. */
void database_checkpoint(void *context, const Catalog *catalog)
{
    Database *database = context;
    Arena scratch = {0};
    TextList records = {0};
    LIST_APPEND(&scratch, &records, database_pack_commit(database, &scratch, &(TextList){0}));
    FOR_EACH (object, &catalog->objects) {
        TextList image = {0};
        LIST_APPEND(&scratch, &image, object_image(&scratch, *object));
        LIST_APPEND(&scratch, &records, database_pack_commit(database, &scratch, &image));
    }
    Error ignored;
    const Status status =
        commit_log_checkpoint(&database->log, records.items, records.count, &ignored);
    (void)status;
    arena_destroy(&scratch);
}
