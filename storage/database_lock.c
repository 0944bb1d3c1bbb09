#include "storage/database_lock.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

Status database_lock_take(Arena *scratch, const char *directory, File *lock, Error *err)
{
    bool is_taken;
    TRY(file_open(arena_format(scratch, "%s/" DATABASE_LOCK_NAME, directory), FILE_UPDATE, lock,
                  err));
    TRY(file_try_lock(lock, &is_taken, err));
    if (is_taken)
        return STATUS_OK;

    char holder[256];
    size_t length;
    TRY(file_read_some(lock, 0, holder, sizeof holder - 1, &length, err));
    holder[length] = '\0';
    error_fill(err, 0, SQLSTATE_OBJECT_IN_USE, "database \"%s\" is in use by another job",
               directory);
    if (length > 0)
        error_fill_detail(err, "It is locked by %.*s.", (int)strcspn(holder, "\n"), holder);
    return error_hint(err, "Wait for that job to end, or use another directory.");
}

Status database_lock_sign(Arena *scratch, File *lock, Error *err)
{
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, sizeof host - 1);
    const char *holder = arena_format(scratch, "process %ld on host %s\n", (long)getpid(), host);
    TRY(file_write(lock, 0, holder, strlen(holder), err));
    return file_truncate(lock, strlen(holder), err);
}
