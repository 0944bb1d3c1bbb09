#include "storage/temporary_directory.h"

#include "storage/database_lock.h"
#include "storage/extents/data_file.h"
#include "storage/extents/file_link.h"

#include <fnmatch.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Only a temporary database has a file of this name. */
#define MARK_NAME "temporary.pxq"
/* What a server leaves for its clients. */
#define CONNECTION_FILES_PATTERN "connection.*"

static bool is_own_file(const char *name)
{
    uint64_t id;
    return data_file_parse_name(name, &id) || fnmatch(CONNECTION_FILES_PATTERN, name, 0) == 0;
}

void temporary_directory_remove(const char *directory, File *lock)
{
    Arena arena = {0};
    NameList names = {0};
    Error ignored;
    const bool is_listed = directory_list(&arena, directory, &names, &ignored) == STATUS_OK;
    FOR_EACH (name, &names)
        if (is_own_file(*name))
            file_link_remove(directory, arena_format(&arena, "%s/%s", directory, *name));
    file_close(lock); /* NFS keeps a removed file while it is open */
    if (is_listed) {
        file_remove(arena_format(&arena, "%s/" MARK_NAME, directory));
        file_remove(directory);
    }
    arena_destroy(&arena);
}

/* Another host's lock may be invisible from here, and an unsigned one is about to be taken. */
static void remove_if_abandoned(Arena *scratch, const char *directory)
{
    struct stat facts;
    if (lstat(directory, &facts) != 0 || !S_ISDIR(facts.st_mode) || facts.st_uid != geteuid())
        return;
    File mark = {0};
    bool is_locked;
    uint64_t offset;
    Error ignored;
    if (file_open(arena_format(scratch, "%s/" MARK_NAME, directory), FILE_READ, &mark, &ignored) ==
            STATUS_OK &&
        database_lock_was_signed_here(scratch, &mark) &&
        file_find_lock(&mark, (ByteRange){0, TO_THE_END}, &is_locked, &offset, &ignored) ==
            STATUS_OK &&
        !is_locked)
        temporary_directory_remove(directory, &mark);
    file_close(&mark);
}

static void remove_abandoned(Arena *scratch, const char *parent)
{
    NameList names = {0};
    Error ignored;
    if (directory_list(scratch, parent, &names, &ignored) != STATUS_OK)
        return;
    FOR_EACH (name, &names)
        if (fnmatch("pxq-??????", *name, 0) == 0)
            remove_if_abandoned(scratch, arena_format(scratch, "%s/%s", parent, *name));
}

Status temporary_directory_create(Arena *arena, const char *parent, const char **directory,
                                  File *lock, Error *err)
{
    TRY(directory_create(parent, err));
    TRY(path_resolve(arena, parent, &parent, err));
    Arena scratch = {0};
    remove_abandoned(&scratch, parent);
    arena_destroy(&scratch);

    TRY(directory_create_temporary(arena, parent, directory, err));
    TRY(file_open(arena_format(arena, "%s/" MARK_NAME, *directory), FILE_CREATE_NEW, lock, err));
    /* Where the file system has no locks, the database works but is never taken for abandoned. */
    bool is_taken;
    Error ignored;
    if (file_try_lock(lock, LOCK_EXCLUSIVE, (ByteRange){0, 1}, &is_taken, &ignored) != STATUS_OK)
        return STATUS_OK;
    return database_lock_sign(arena, lock, err);
}

static bool is_writable_disk(const char *directory)
{
    struct statfs facts;
    return directory != NULL && access(directory, W_OK) == 0 && statfs(directory, &facts) == 0 &&
           facts.f_type != TMPFS_MAGIC && facts.f_type != RAMFS_MAGIC;
}

Status temporary_file_open(const char *chosen_directory, File *out, Error *err)
{
    if (*chosen_directory != '\0') {
        TRY(directory_create(chosen_directory, err));
        return file_open_unnamed(chosen_directory, out, err);
    }
    const char *const usual[] = {getenv("TMPDIR"), P_tmpdir, "/var/tmp"};
    for (size_t index = 0; index < COUNT_OF(usual); index++)
        if (is_writable_disk(usual[index]))
            return file_open_unnamed(usual[index], out, err);
    return file_open_unnamed(P_tmpdir, out, err);
}
