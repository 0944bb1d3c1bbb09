#include "coordinator/shell/launcher.h"

#include "common/file.h"
#include "proto/transport/launcher.h"

static void append_words(Arena *arena, NameList *command, const char *const *words, size_t count)
{
    for (size_t index = 0; index < count; index++)
        LIST_APPEND(arena, command, words[index]);
}

static Status write_workers_command(Arena *arena, const ShellOptions *options, NameList *out,
                                    Error *err)
{
    const char *program = NULL;
    TRY(path_resolve(arena, "/proc/self/exe", &program, err));
    LIST_APPEND(arena, out, "mpirun");
    launcher_add_recovery_options(arena, out);
    /* Workers divide the cores among themselves, and the coordinator takes none. */
    static const char *const flags[] = {"--allow-run-as-root", "--oversubscribe", "--bind-to",
                                        "none", "-np"};
    append_words(arena, out, flags, COUNT_OF(flags));
    LIST_APPEND(arena, out, arena_format(arena, "%u", options->worker_count + 1));
    LIST_APPEND(arena, out, program);
    LIST_EXTEND(arena, out, &options->rank_arguments);
    return STATUS_OK;
}

static void write_given_command(Arena *arena, const ShellOptions *options, NameList *out)
{
    /* The job is to outlive a task's death, a task's end and a node's failure. */
    static const char *const srun_flags[] = {"--kill-on-bad-exit=0", "--wait=0", "--no-kill"};
    const NameList *given = &options->launch_words;
    LIST_APPEND(arena, out, given->items[0]);
    if (options->launches_srun)
        append_words(arena, out, srun_flags, COUNT_OF(srun_flags));
    else
        launcher_add_recovery_options(arena, out);
    append_words(arena, out, given->items + 1, given->count - 1);
}

Status launcher_command(Arena *arena, const ShellOptions *options, NameList *out, Error *err)
{
    if (options->worker_count > 0)
        TRY(write_workers_command(arena, options, out, err));
    else
        write_given_command(arena, options, out);
    LIST_APPEND(arena, out, NULL);
    return STATUS_OK;
}
