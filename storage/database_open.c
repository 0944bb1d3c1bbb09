/* database_open.c: opening, recovering and closing a database. */
#include "common/memory.h"
#include "storage/database_lock.h"
#include "storage/database_state.h"
#include "storage/extents/data_file.h"
#include "storage/extents/file_link.h"
#include "storage/temporary_directory.h"

/* PostgreSQL's clients take lower object ids for those of the system. */
enum { FIRST_OBJECT_ID = 16384 };

typedef struct Opening {
    Database *database;
    Catalog *catalog;
    Arena scratch;
} Opening;

static void remove_released_file(void *database, uint64_t file_id)
{
    database_remove_file(database, file_id);
}

/* Deletes the data files that belong to no table: those of a load or a drop that was cut short, and
 * those that were kept for a reader. */
static Status remove_orphans(Opening *opening, Error *err)
{
    Database *database = opening->database;
    NameList names = {0};
    TRY(directory_list(&opening->scratch, database->directory, &names, err));
    FileIdList orphans = {0};
    FOR_EACH (name, &names) {
        uint64_t id;
        if (!data_file_parse_name(*name, &id) || file_registry_is_held(&database->files, id))
            continue;
        if (id < database->next_file_id)
            LIST_APPEND(&opening->scratch, &orphans, id);
        else /* no commit has named it, and its id will be given again */
            database_remove_file(database, id);
    }
    retention_release(database->retention, commit_log_position(&database->log), orphans.items,
                      orphans.count);
    return STATUS_OK;
}

/* A new directory is empty, but for what an interrupted creation left. */
static Status inspect_directory(Opening *opening, bool *is_new, Error *err)
{
    const char *directory = opening->database->directory;
    NameList names = {0};
    TRY(directory_list(&opening->scratch, directory, &names, err));
    const char *stranger = NULL;
    *is_new = true;
    FOR_EACH (name, &names) {
        if (strcmp(*name, COMMIT_LOG_NAME) == 0)
            *is_new = false;
        else if (strcmp(*name, COMMIT_LOG_DRAFT_NAME) != 0 &&
                 strcmp(*name, DATABASE_LOCK_NAME) != 0)
            stranger = *name;
    }
    if (!*is_new)
        return commit_log_check_format(&opening->scratch, directory, err);
    if (stranger == NULL)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
               "directory \"%s\" is not empty, and is not a pxq database", directory);
    error_fill_detail(err, "It holds \"%s\" but no \"" COMMIT_LOG_NAME "\".", stranger);
    return error_hint(err, "Name a database, or a directory that is new or empty.");
}

static Status check_links(Opening *opening, Error *err)
{
    const char *directory = opening->database->directory;
    NameList names = {0};
    TRY(directory_list(&opening->scratch, directory, &names, err));
    uint64_t id;
    FOR_EACH (name, &names)
        if (data_file_parse_name(*name, &id))
            TRY(file_link_check(directory, data_file_path(&opening->scratch, directory, id), err));
    return STATUS_OK;
}

static bool replay_record(void *context, Text bytes)
{
    Opening *opening = context;
    Database *database = opening->database;
    arena_reset(&opening->scratch);
    CommitRecord record;
    if (!commit_record_unpack(&opening->scratch, bytes, &record))
        return false;
    FOR_EACH (change, &record.changes)
        if (!catalog_apply(opening->catalog, *change, &opening->scratch))
            return false;
    database->highest_id = record.counters.highest_id;
    database->next_file_id = record.counters.next_file_id;
    database->next_loose_id = record.counters.next_loose_id;
    return true;
}

static Status open_durable(Opening *opening, const char *directory, Error *err)
{
    Database *database = opening->database;
    TRY(directory_create(directory, err));
    TRY(path_resolve(&database->arena, directory, &database->directory, err));
    /* The first look keeps a lock file out of somebody else's directory. Only the second is sure,
     * since another job may be creating the database. */
    bool is_new;
    TRY(inspect_directory(opening, &is_new, err));
    TRY(database_lock_take(&opening->scratch, database->directory, &database->lock, err));
    if (is_new)
        TRY(inspect_directory(opening, &is_new, err));
    TRY(check_links(opening, err));
    TRY(database_lock_sign(&opening->scratch, &database->lock, err));
    file_start_sync(&database->lock, 0, TO_THE_END); /* so that other hosts can read it */
    TRY(commit_log_open(&database->log, database->directory, is_new ? LOG_CREATE : LOG_UPDATE,
                        replay_record, opening, err));
    database->retention = retention_create(&database->lock, remove_released_file, database);
    return remove_orphans(opening, err);
}

static Status open_snapshot(Opening *opening, const char *directory, Error *err)
{
    Database *database = opening->database;
    TRY(path_resolve(&database->arena, directory, &database->directory, err));
    bool is_new;
    TRY(inspect_directory(opening, &is_new, err));
    if (is_new)
        return error_set(err, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                         "directory \"%s\" holds no pxq database", database->directory);
    TRY(database_lock_share(&opening->scratch, database->directory, &database->lock, err));
    TRY(commit_log_open(&database->log, database->directory, LOG_READ, replay_record, opening,
                        err));
    database_lock_declare_position(&database->lock, commit_log_position(&database->log));
    return STATUS_OK;
}

static Status open_temporary(Opening *opening, const char *parent, Error *err)
{
    Database *database = opening->database;
    return temporary_directory_create(&database->arena, parent, &database->directory,
                                      &database->lock, err);
}

static Status open_as(DatabaseKind kind, const char *path, Database **out, Error *err)
{
    static Status (*const openers[])(Opening *, const char *,
                                     Error *) = {[DATABASE_DURABLE] = open_durable,
                                                 [DATABASE_SNAPSHOT] = open_snapshot,
                                                 [DATABASE_TEMPORARY] = open_temporary};
    Database *database = memory_allocate(sizeof *database);
    *database = (Database){
        .kind = kind, .highest_id = FIRST_OBJECT_ID - 1, .next_loose_id = 1, .next_file_id = 1};
    pthread_mutex_init(&database->mutex, NULL);
    file_registry_init(&database->files);

    Opening opening = {database, catalog_create(&database->files), {0}};
    const Status status = openers[kind](&opening, path, err);
    file_registry_take_freed(&database->files, &opening.scratch); /* earlier jobs freed these */
    arena_destroy(&opening.scratch);
    database->commits =
        group_commit_create(opening.catalog, kind == DATABASE_DURABLE ? &database->log : NULL,
                            database_checkpoint, database);
    if (status == STATUS_OK)
        *out = database;
    else
        database_close(database);
    return status;
}

Status database_open(const char *directory, Database **out, Error *err)
{
    return open_as(DATABASE_DURABLE, directory, out, err);
}

Status database_open_snapshot(const char *directory, Database **out, Error *err)
{
    return open_as(DATABASE_SNAPSHOT, directory, out, err);
}

Status database_open_temporary(const char *parent, Database **out, Error *err)
{
    return open_as(DATABASE_TEMPORARY, parent, out, err);
}

void database_close(Database *database)
{
    if (database == NULL)
        return;
    retention_destroy(database->retention);
    group_commit_destroy(database->commits);
    if (database->kind == DATABASE_TEMPORARY && database->directory != NULL)
        temporary_directory_remove(database->directory, &database->lock);
    file_registry_destroy(&database->files);
    buffer_destroy(&database->claims);
    pthread_mutex_destroy(&database->mutex);
    commit_log_close(&database->log);
    file_close(&database->lock);
    arena_destroy(&database->arena);
    memory_free(database, sizeof *database);
}
