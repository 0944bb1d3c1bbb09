#include "coordinator/session/copy/copy_out.h"

#include "common/clock.h"
#include "common/file.h"
#include "coordinator/px/plan_nodes.h"
#include "proto/export_node.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

/* The names of what an export puts in a folder. Nothing else is ever deleted. */
static const char *const part_pattern = "part-[0-9][0-9][0-9][0-9][0-9][-.]*";
static const char *const partition_pattern = "?*=*";

typedef struct Staging {
    Arena *arena;
    const ExportNode *node;
    const char *target; /* absolute, and without symbolic links */
    const char *hidden;
    bool has_older;
    mode_t older_mode;
} Staging;

static bool is_exported(const char *name, mode_t mode)
{
    return (S_ISREG(mode) && fnmatch(part_pattern, name, 0) == 0) ||
           (S_ISDIR(mode) && fnmatch(partition_pattern, name, 0) == 0);
}

typedef enum { WALK_CHECK, WALK_REMOVE } WalkPurpose;

static Status walk_folder(const char *folder, WalkPurpose purpose, Error *err);

static Status walk_entries(Arena *arena, const char *folder, WalkPurpose purpose, Error *err)
{
    NameList names = {0};
    TRY(directory_list(arena, folder, &names, err));
    FOR_EACH (name, &names) {
        const char *path = arena_format(arena, "%s/%s", folder, *name);
        struct stat facts;
        if (lstat(path, &facts) != 0 || !is_exported(*name, facts.st_mode)) {
            error_fill(err, 0, SQLSTATE_OBJECT_IN_USE,
                       "OVERWRITE would delete \"%s\", which COPY did not write", path);
            return error_hint(err, "Move it away, or name another folder.");
        }
        if (S_ISDIR(facts.st_mode))
            TRY(walk_folder(path, purpose, err));
        else if (purpose == WALK_REMOVE)
            file_remove(path);
    }
    return STATUS_OK;
}

/* Stops at anything that is not an export's. */
static Status walk_folder(const char *folder, WalkPurpose purpose, Error *err)
{
    Arena arena = {0};
    const Status status = walk_entries(&arena, folder, purpose, err);
    arena_destroy(&arena);
    if (purpose == WALK_REMOVE)
        file_remove(folder);
    return status;
}

/* As far as it can. */
static void remove_folder(const char *folder)
{
    Error ignored;
    (void)walk_folder(folder, WALK_REMOVE, &ignored);
}

static Status check_older(const Staging *staging, Error *err)
{
    const ExportNode *node = staging->node;
    const bool is_folder = node->target == EXPORT_TO_FOLDER;
    if (is_folder && !S_ISDIR(staging->older_mode))
        return error_set(err, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" exists, and is not a folder",
                         node->name);
    if (node->overwrites)
        return is_folder ? walk_folder(staging->target, WALK_CHECK, err) : STATUS_OK;
    if (!is_folder)
        return error_set(err, SQLSTATE_OBJECT_IN_USE, "file \"%s\" already exists", node->name);
    NameList names = {0};
    TRY(directory_list(staging->arena, staging->target, &names, err));
    if (names.count == 0)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_OBJECT_IN_USE, "folder \"%s\" is not empty", node->name);
    return error_hint(err, "OVERWRITE replaces a folder that an earlier COPY wrote.");
}

static Status locate(Staging *staging, Error *err)
{
    Arena *arena = staging->arena;
    const char *name = staging->node->name;
    struct stat older;
    staging->has_older = stat(name, &older) == 0;
    if (staging->has_older) {
        staging->older_mode = older.st_mode;
        return path_resolve(arena, name, &staging->target, err);
    }
    const char *parent;
    if (errno != ENOENT || name[0] == '\0' ||
        path_resolve(arena, dirname(arena_format(arena, "%s", name)), &parent, err) != STATUS_OK)
        return error_system(err, "could not write \"%s\"", name);
    staging->target =
        arena_format(arena, "%s/%s", parent, basename(arena_format(arena, "%s", name)));
    return STATUS_OK;
}

static const char *hidden_name(const Staging *staging, const char *ending)
{
    Arena *arena = staging->arena;
    return arena_format(arena, "%s/.pxq-%x-%" PRIx64 ".%s",
                        dirname(arena_format(arena, "%s", staging->target)), (unsigned)gettid(),
                        clock_now_ns(), ending);
}

/* What replaces something older is at no time open to more people than that was. */
static Status copy_mode(const Staging *staging, mode_t extra, Error *err)
{
    if (staging->has_older && chmod(staging->hidden, (staging->older_mode & ALLPERMS) | extra) != 0)
        return error_system(err, "could not write \"%s\"", staging->node->name);
    return STATUS_OK;
}

static Status create_hidden(Staging *staging, Error *err)
{
    const ExportNode *node = staging->node;
    const char *hidden = hidden_name(staging, "partial");
    if (node->target == EXPORT_TO_FOLDER) {
        TRY(directory_create_output(hidden, node->name, err));
        staging->hidden = hidden;
        return copy_mode(staging, S_IRWXU, err);
    }
    File file;
    TRY(file_open_output(hidden, node->name, OUTPUT_NEW, &file, err));
    file_close(&file);
    staging->hidden = hidden;
    return copy_mode(staging, S_IWUSR, err);
}

/* No rename replaces a folder that has files, so the older one steps aside first. */
static Status replace_folder(const Staging *staging, Error *err)
{
    const char *aside = hidden_name(staging, "replaced");
    TRY(file_rename(staging->target, aside, err));
    Error ignored;
    if (file_rename(staging->hidden, staging->target, err) != STATUS_OK)
        return file_rename(aside, staging->target, &ignored) == STATUS_OK
                   ? STATUS_FAILED
                   : error_detail(err, "The older folder is now \"%s\".", aside);
    remove_folder(aside);
    return STATUS_OK;
}

/* It looks at the target again, which may have changed while the servers wrote. */
static Status publish(Staging *staging, Error *err)
{
    TRY(locate(staging, err));
    if (staging->has_older)
        TRY(check_older(staging, err));
    TRY(copy_mode(staging, 0, err));
    if (staging->has_older && staging->node->target == EXPORT_TO_FOLDER &&
        staging->node->overwrites)
        return replace_folder(staging, err);
    return file_rename(staging->hidden, staging->target, err);
}

static Status add_counts(void *context, const Batch *batch, bool *is_done, Error *err)
{
    (void)err;
    *is_done = false;
    for (size_t row = 0; row < batch->row_count; row++)
        ((Command *)context)->row_count += (uint64_t)vector_value(&batch->columns[0], row).exact;
    return STATUS_OK;
}

static Status stage_and_publish(Command *command, ExportNode *node, Staging *staging, Error *err)
{
    TRY(locate(staging, err));
    if (staging->has_older)
        TRY(check_older(staging, err));
    TRY(create_hidden(staging, err));
    node->path = staging->hidden;
    TRY(command_dispatch(command, add_counts, command, err));
    return publish(staging, err);
}

Status run_export(Command *command, Error *err)
{
    ExportNode *node = plan_find_step(command->bound.plan, PLAN_EXPORT)->export;
    if (node->target == EXPORT_TO_STREAM) {
        node->path = node->name;
        return command_dispatch(command, add_counts, command, err);
    }
    Staging staging = {.arena = command->arena, .node = node};
    const Status status = stage_and_publish(command, node, &staging, err);
    if (status != STATUS_OK && staging.hidden != NULL)
        (node->target == EXPORT_TO_FOLDER ? remove_folder : file_remove)(staging.hidden);
    return status;
}
