/* directory.c: the directories of file.h. */
#include "common/file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DIRECTORY_PERMISSIONS = 0700 };

static Status create_each_directory(Arena *arena, const char *path, Error *err)
{
    const char *end = path;
    do {
        end = strchrnul(end + strspn(end, "/"), '/');
        const char *prefix = arena_string(arena, path, (size_t)(end - path));
        if (mkdir(prefix, DIRECTORY_PERMISSIONS) == 0)
            TRY(directory_sync(arena_format(arena, "%s/..", prefix), err));
        else if (errno != EEXIST)
            return error_system(err, "could not create directory \"%s\"", prefix);
    } while (*end != '\0');
    return STATUS_OK;
}

Status directory_create(const char *path, Error *err)
{
    Arena arena = {0};
    const Status status = create_each_directory(&arena, path, err);
    arena_destroy(&arena);
    return status;
}

Status directory_create_output(const char *path, const char *name, Error *err)
{
    if (mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST)
        return error_system(err, "could not create folder \"%s\"", name);
    return STATUS_OK;
}

Status directory_create_temporary(Arena *arena, const char *parent, const char **out, Error *err)
{
    *out = mkdtemp(arena_format(arena, "%s/pxq-XXXXXX", parent));
    if (*out == NULL)
        return error_system(err, "could not create a directory in \"%s\"", parent);
    return STATUS_OK;
}

static Status read_entries(Arena *arena, DIR *directory, const char *path, NameList *out,
                           Error *err)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (entry == NULL)
            return errno == 0 ? STATUS_OK : error_system(err, "could not list \"%s\"", path);
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            LIST_APPEND(arena, out, arena_string(arena, entry->d_name, strlen(entry->d_name)));
    }
}

Status directory_list(Arena *arena, const char *path, NameList *out, Error *err)
{
    DIR *directory = opendir(path);
    if (directory == NULL)
        return error_system(err, "could not open directory \"%s\"", path);
    const Status status = read_entries(arena, directory, path, out, err);
    (void)closedir(directory);
    return status;
}

Status directory_sync(const char *path, Error *err)
{
    File directory;
    TRY(file_open(path, FILE_READ, &directory, err));
    Status status = STATUS_OK;
    if (fsync(directory.descriptor) != 0)
        status = error_system(err, "could not sync directory \"%s\"", path);
    file_close(&directory);
    return status;
}
