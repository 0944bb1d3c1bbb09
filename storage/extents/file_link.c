#include "storage/extents/file_link.h"

#include "common/clock.h"
#include "common/hash.h"
#include "common/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_CREATION_ATTEMPTS = 4 };

static const char *private_name(Arena *arena, const char *directory)
{
    return arena_format(arena, "pxq-%016" PRIx64, hash_bytes(directory, strlen(directory)));
}

static const char *parent_of(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return arena_string(arena, path, slash != NULL ? (size_t)(slash - path) : 0);
}

/* NULL unless the path is a link. */
static const char *read_target(Arena *arena, const char *path)
{
    char target[PATH_MAX];
    const ssize_t length = readlink(path, target, sizeof target);
    return length > 0 ? arena_string(arena, target, (size_t)length) : NULL;
}

static bool is_own(Arena *arena, const char *directory, const char *target)
{
    const char *name = strrchr(parent_of(arena, target), '/');
    return name != NULL && strcmp(name + 1, private_name(arena, directory)) == 0;
}

/* Its name can be guessed, so one that is there already might be somebody else's. */
static Status make_private_directory(const char *path, Error *err)
{
    struct stat facts;
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || lstat(path, &facts) != 0)
        return error_system(err, "could not create directory \"%s\"", path);
    if (!S_ISDIR(facts.st_mode) || facts.st_uid != geteuid() ||
        (facts.st_mode & (S_IWGRP | S_IWOTH)) != 0)
        return error_set(err, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                         "\"%s\" is not a private directory of this user", path);
    return STATUS_OK;
}

static Status create_linked(Arena *arena, const char *directory, const char *path,
                            const char *place, File *out, Error *err)
{
    const char *home = arena_format(arena, "%s/%s", place, private_name(arena, directory));
    /* An earlier database at the same path may have left a file with this id. */
    const char *target = arena_format(arena, "%s/%" PRIx64 "-%s", home, (uint64_t)clock_wall_us(),
                                      strrchr(path, '/') + 1);
    if (symlink(target, path) != 0)
        return error_system(err, "could not create \"%s\"", path);
    /* Whoever removes the directory's last file removes it too, perhaps between these steps. */
    for (unsigned attempt = 0; attempt < MOST_CREATION_ATTEMPTS; attempt++)
        if (make_private_directory(home, err) == STATUS_OK &&
            file_open(target, FILE_CREATE_NEW, out, err) == STATUS_OK)
            return STATUS_OK;
    return STATUS_FAILED;
}

Status file_link_create(const char *directory, const char *path, const char *place, File *out,
                        Error *err)
{
    Arena arena = {0};
    const Status status = create_linked(&arena, directory, path, place, out, err);
    arena_destroy(&arena);
    return status;
}

Status file_link_sync(const File *file, Error *err)
{
    Arena arena = {0};
    const char *home = parent_of(&arena, file->path);
    Status status = directory_sync(home, err);
    if (status == STATUS_OK)
        status = directory_sync(arena_format(&arena, "%s/", parent_of(&arena, home)), err);
    arena_destroy(&arena);
    return status;
}

Status file_link_check(const char *directory, const char *path, Error *err)
{
    Arena arena = {0};
    const char *target = read_target(&arena, path);
    Status status = STATUS_OK;
    if (target != NULL && !is_own(&arena, directory, target)) {
        error_fill(err, 0, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                   "database \"%s\" was copied or moved without its tablespaces", directory);
        error_fill_detail(err, "It links to \"%s\", which belongs to another path.", target);
        status = error_hint(err, "Open it with --read-only, or make a whole copy with cp -rL.");
    }
    arena_destroy(&arena);
    return status;
}

static void *close_descriptor(void *descriptor)
{
    close((int)(intptr_t)descriptor);
    return NULL;
}

/* Whoever last lets go of a file frees its pages and blocks, which takes a while for a large one.
 */
static void let_go_in_background(int descriptor)
{
    enum { SLOW_BYTES = 16 << 20 };
    struct stat facts;
    pthread_t thread;
    Error ignored;
    if (fstat(descriptor, &facts) == 0 && facts.st_size >= SLOW_BYTES &&
        thread_start("pxq_remove", close_descriptor, (void *)(intptr_t)descriptor, &thread,
                     &ignored) == STATUS_OK)
        pthread_detach(thread);
    else
        close(descriptor);
}

void file_link_remove(const char *directory, const char *path)
{
    const int descriptor = open(path, O_PATH | O_CLOEXEC);
    Arena arena = {0};
    const char *target = read_target(&arena, path);
    if (target != NULL && is_own(&arena, directory, target)) {
        file_remove(target);
        file_remove(parent_of(&arena, target));
    }
    file_remove(path);
    arena_destroy(&arena);
    if (descriptor >= 0)
        let_go_in_background(descriptor);
}
