#include "coordinator/session/copy/saved_pipes.h"

#include "common/memory.h"
#include "coordinator/session/session_state.h"
#include "storage/extents/data_file.h"
#include "storage/temporary_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 20, CANCEL_CHECK_MS = 100 };

static Status choose_path(Session *session, SavedPipe *saved, Error *err)
{
    SavedPipes *pipes = &session->saved_pipes;
    Database *database = session->instance->database;
    if (!database_is_read_only(database)) {
        saved->id = database_reserve_files(database, 1);
        saved->file.path =
            data_file_path(&pipes->arena, database_directory(database), saved->id.first);
        return STATUS_OK;
    }
    if (pipes->directory == NULL)
        TRY(temporary_directory_create(&pipes->arena,
                                       settings_temporary_directory(&session->instance->settings),
                                       &pipes->directory, &pipes->directory_lock, err));
    saved->file.path = data_file_path(&pipes->arena, pipes->directory, pipes->list.count);
    return STATUS_OK;
}

static Status drain(Session *session, int descriptor, char *bytes, File *file, SourceFile *saved,
                    Error *err)
{
    for (;;) {
        TRY(cancellation_check(&session->cancellation, err));
        if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, CANCEL_CHECK_MS) <= 0)
            continue;
        const ssize_t length = read(descriptor, bytes, READ_BYTES);
        if (length == 0)
            return file_close_checked(file, err);
        if (length < 0 && errno != EINTR && errno != EAGAIN)
            return error_system(err, "could not read \"%s\"", saved->name);
        TRY(file_write(file, saved->bytes, bytes, (size_t)MAX(length, 0), err));
        saved->bytes += (uint64_t)MAX(length, 0);
    }
}

static Status copy_pipe(Session *session, const char *path, SourceFile *saved, Error *err)
{
    /* Standard input may be a socket, which cannot be opened by name. */
    const int descriptor = strcmp(path, "/dev/stdin") == 0
                               ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return error_system(err, "could not open file \"%s\"", saved->name);
    (void)fcntl(descriptor, F_SETPIPE_SZ, READ_BYTES);
    char *bytes = memory_allocate(READ_BYTES);
    File file = {0};
    Status status = file_open(saved->path, FILE_CREATE_NEW, &file, err);
    if (status == STATUS_OK)
        status = drain(session, descriptor, bytes, &file, saved, err);
    file_close(&file);
    memory_free(bytes, READ_BYTES);
    (void)close(descriptor);
    return status;
}

static void remove_saved(Session *session, const SavedPipe *saved)
{
    if (saved->id.count > 0)
        database_discard_files(session->instance->database, saved->id);
    else if (saved->file.path != NULL)
        file_remove(saved->file.path);
}

Status saved_pipes_save(void *context, SourceFile *file, Error *err)
{
    Session *session = context;
    SavedPipes *pipes = &session->saved_pipes;
    FOR_EACH (saved, &pipes->list) {
        if (strcmp(saved->file.name, file->name) == 0) {
            *file = saved->file;
            return STATUS_OK;
        }
    }
    SavedPipe saved = {.file = {.name = arena_format(&pipes->arena, "%s", file->name),
                                .version = ++pipes->saved_count}};
    if (choose_path(session, &saved, err) != STATUS_OK ||
        copy_pipe(session, file->path, &saved.file, err) != STATUS_OK) {
        remove_saved(session, &saved);
        return STATUS_FAILED;
    }
    LIST_APPEND(&pipes->arena, &pipes->list, saved);
    *file = saved.file;
    return STATUS_OK;
}

void saved_pipes_discard(Session *session)
{
    SavedPipes *pipes = &session->saved_pipes;
    FOR_EACH (saved, &pipes->list)
        remove_saved(session, saved);
    if (pipes->directory != NULL)
        temporary_directory_remove(pipes->directory, &pipes->directory_lock);
    arena_destroy(&pipes->arena);
    *pipes = (SavedPipes){.saved_count = pipes->saved_count};
}
