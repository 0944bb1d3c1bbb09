#include "storage/files/listing.h"

#include "common/descriptors.h"
#include "common/file.h"
#include "common/hash.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_FOLDER_DEPTH = 32 }; /* it also ends a cycle of symbolic links */

#define ANY_FOLDERS "**"
#define WILDCARDS "*?[{~"

typedef struct Listing {
    Arena *arena;
    const char *pattern; /* as it was written */
    const char *working_directory;
    SourceFileList *files;
    Error *err;
} Listing;

static Status add_matches(const Listing *listing, const char *pattern);

static uint64_t version_of(const struct stat *facts)
{
    const int64_t fields[] = {(int64_t)facts->st_ino, facts->st_size,        facts->st_mtim.tv_sec,
                              facts->st_mtim.tv_nsec, facts->st_ctim.tv_sec, facts->st_ctim.tv_nsec,
                              (int64_t)facts->st_dev};
    return hash_bytes(fields, sizeof fields);
}

static const char *escape_wildcards(Arena *arena, const char *name)
{
    char *escaped = ARENA_ARRAY(arena, char, 2 * strlen(name) + 1);
    char *end = escaped;
    for (; *name != '\0'; name++) {
        if (strchr(WILDCARDS "\\", *name) != NULL)
            *end++ = '\\';
        *end++ = *name;
    }
    *end = '\0';
    return escaped;
}

static Status add_path(const Listing *listing, const char *name, bool enters_folders)
{
    Arena *arena = listing->arena;
    struct stat facts;
    if (stat(name, &facts) != 0)
        return error_system(listing->err, "could not open file \"%s\"", name);
    if (S_ISDIR(facts.st_mode)) {
        const char *slash = name[strlen(name) - 1] == '/' ? "" : "/";
        return enters_folders
                   ? add_matches(listing, arena_format(arena, "%s%s" ANY_FOLDERS,
                                                       escape_wildcards(arena, name), slash))
                   : STATUS_OK;
    }
    SourceFile file = {.name = arena_string(arena, name, strlen(name)),
                       .bytes = (uint64_t)facts.st_size,
                       .version = version_of(&facts)};
    file.path =
        name[0] == '/' ? file.name : arena_format(arena, "%s/%s", listing->working_directory, name);
    const char *resolved = NULL; /* by which the other ranks find it, unless it has been deleted */
    if (path_is_process_local(name) && S_ISREG(facts.st_mode) &&
        path_resolve(arena, name, &resolved, listing->err) == STATUS_OK)
        file.path = resolved;
    LIST_APPEND(arena, listing->files, file);
    return STATUS_OK;
}

/* Spark and its like leave _SUCCESS, _metadata and _temporary beside their data. */
static bool has_marker(const char *name, const char *pattern)
{
    for (const char *part = name; *part != '\0'; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        if (part[0] == '_' && strcspn(part, ".=/") == length &&
            memmem(pattern, strlen(pattern), part, length) == NULL)
            return true;
        part += length;
    }
    return false;
}

/* A folder that cannot be read would silently lose rows. */
static int stops_listing(const char *folder, int reason)
{
    (void)folder;
    return reason != ENOENT && reason != ENOTDIR;
}

/* The caller frees *out, on failure too. */
static Status find_matches(const Listing *listing, const char *pattern, glob_t *out)
{
    *out = (glob_t){0};
    const int result = glob(pattern, GLOB_NOSORT | GLOB_TILDE | GLOB_BRACE, stops_listing, out);
    if (result == 0 || result == GLOB_NOMATCH)
        return STATUS_OK;
    return error_system(listing->err, "could not list the files that match \"%s\"",
                        listing->pattern);
}

static Status add_plain_matches(const Listing *listing, const char *pattern, bool enters_folders)
{
    glob_t matches;
    Status status = find_matches(listing, pattern, &matches);
    for (size_t index = 0; status == STATUS_OK && index < matches.gl_pathc; index++)
        if (!has_marker(matches.gl_pathv[index], pattern))
            status = add_path(listing, matches.gl_pathv[index], enters_folders);
    globfree(&matches);
    return status;
}

static Status has_match(const Listing *listing, const char *pattern, bool *out)
{
    glob_t matches;
    const Status status = find_matches(listing, pattern, &matches);
    *out = matches.gl_pathc > 0;
    globfree(&matches);
    return status;
}

/* glob(3) does not know ANY_FOLDERS, so it is given one depth after another. */
static Status add_matches(const Listing *listing, const char *pattern)
{
    Arena *arena = listing->arena;
    const char *mark = strstr(pattern, ANY_FOLDERS);
    if (mark == NULL)
        return add_plain_matches(listing, pattern, true);
    const char *rest = mark + strlen(ANY_FOLDERS);
    if (strstr(rest, ANY_FOLDERS) != NULL)
        return error_set(listing->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "a pattern with more than one " ANY_FOLDERS " is not supported");
    rest = rest[0] == '/' && rest[1] != '\0' ? rest + 1 : arena_format(arena, "*%s", rest);
    const char *folders = arena_string(arena, pattern, (size_t)(mark - pattern));
    for (size_t depth = 0; depth < MOST_FOLDER_DEPTH; depth++) {
        TRY(add_plain_matches(listing, arena_format(arena, "%s%s", folders, rest), false));
        folders = arena_format(arena, "%s*/", folders);
        bool goes_deeper;
        TRY(has_match(listing, folders, &goes_deeper));
        if (!goes_deeper)
            return STATUS_OK;
    }
    return error_set(listing->err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                     "the folders of \"%s\" are more than %d deep", listing->pattern,
                     MOST_FOLDER_DEPTH);
}

/* By bytes, so that the order of the rows does not depend on the locale. */
static int compare_names(const void *left, const void *right)
{
    return strcmp(((const SourceFile *)left)->name, ((const SourceFile *)right)->name);
}

Status list_source_files(Arena *arena, const char *pattern, SourceFileList *files, Error *err)
{
    Listing listing = {arena, pattern, .files = files, .err = err};
    TRY(descriptor_check_path(pattern, err));
    if (pattern[0] != '/')
        TRY(path_resolve(arena, ".", &listing.working_directory, err));
    const size_t first = files->count;
    struct stat facts;
    const bool exists = stat(pattern, &facts) == 0;
    if (!exists && strstr(pattern, "://") != NULL) {
        error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED, "reading from a URL is not supported");
        return error_hint(err, "Copy the files to a directory that every rank can read.");
    }
    if (exists || strpbrk(pattern, WILDCARDS) == NULL)
        TRY(add_path(&listing, pattern, true));
    else
        TRY(add_matches(&listing, pattern));
    if (files->count == first)
        return error_set(err, SQLSTATE_UNDEFINED_FILE,
                         exists ? "folder \"%s\" has no files" : "no file matches \"%s\"", pattern);
    qsort(files->items + first, files->count - first, sizeof(SourceFile), compare_names);
    return STATUS_OK;
}

bool path_is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}
