#include "storage/database_lock.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_READER_BYTE = 1, SIGNATURE_BYTES = 256 };

static const char *lock_path(Arena *arena, const char *directory)
{
    return arena_format(arena, "%s/" DATABASE_LOCK_NAME, directory);
}

/* Empty if there is none. */
static const char *read_signature(Arena *arena, const File *lock)
{
    char *signature = arena_allocate_zeroed(arena, SIGNATURE_BYTES);
    size_t length;
    Error ignored;
    if (file_read_some(lock, 0, signature, SIGNATURE_BYTES - 1, &length, &ignored) != STATUS_OK)
        return "";
    signature[strcspn(signature, "\n")] = '\0';
    return signature;
}

static const char *signature_ending(Arena *arena)
{
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, sizeof host - 1);
    return arena_format(arena, " on host %s", host);
}

Status database_lock_take(Arena *scratch, const char *directory, File *lock, Error *err)
{
    bool is_taken;
    TRY(file_open(lock_path(scratch, directory), FILE_UPDATE, lock, err));
    TRY(file_try_lock(lock, LOCK_EXCLUSIVE, (ByteRange){0, 1}, &is_taken, err));
    if (is_taken)
        return STATUS_OK;

    const char *holder = read_signature(scratch, lock);
    error_fill(err, 0, SQLSTATE_OBJECT_IN_USE, "database \"%s\" is in use by another job",
               directory);
    if (*holder != '\0')
        error_fill_detail(err, "It is locked by %s.", holder);
    return error_hint(err, "Wait for that job to end, or open a snapshot with --read-only.");
}

Status database_lock_sign(Arena *scratch, File *lock, Error *err)
{
    const char *holder =
        arena_format(scratch, "process %ld%s\n", (long)getpid(), signature_ending(scratch));
    TRY(file_write(lock, 0, holder, strlen(holder), err));
    return file_truncate(lock, strlen(holder), err);
}

bool database_lock_was_signed_here(Arena *scratch, const File *lock)
{
    const char *ending = strstr(read_signature(scratch, lock), " on host ");
    return ending != NULL && strcmp(ending, signature_ending(scratch)) == 0;
}

Status database_lock_share(Arena *scratch, const char *directory, File *lock, Error *err)
{
    bool is_taken;
    TRY(file_open(lock_path(scratch, directory), FILE_READ_OR_CREATE, lock, err));
    TRY(file_try_lock(lock, LOCK_SHARED, (ByteRange){FIRST_READER_BYTE, TO_THE_END}, &is_taken,
                      err));
    if (!is_taken)
        return error_set(err, SQLSTATE_OBJECT_IN_USE, "another program has locked \"%s\"",
                         lock->path);
    return STATUS_OK;
}

void database_lock_declare_position(File *lock, uint64_t position)
{
    file_unlock(lock, (ByteRange){FIRST_READER_BYTE, position});
}

bool database_lock_has_reader_before(const File *lock, uint64_t position)
{
    bool is_found;
    uint64_t offset;
    Error ignored;
    return file_find_lock(lock, (ByteRange){FIRST_READER_BYTE, position}, &is_found, &offset,
                          &ignored) != STATUS_OK ||
           is_found;
}
