#include "coordinator/shell/launcher.h"

#include "common/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char terminal_variable[] = "PXQ_RELAYED_TERMINAL";
/* The process id of an mpirun whose standard output is a pipe. */
static const char pipe_variable[] = "PXQ_PIPED_LAUNCHER";

Status launcher_exec(Arena *arena, const ShellOptions *options, Error *err)
{
    const char *program = NULL;
    TRY(path_resolve(arena, "/proc/self/exe", &program, err));
    const char *ranks = arena_format(arena, "%u", options->worker_count + 1);
    /* Workers divide the cores among themselves, and the coordinator takes none. --quiet leaves
     * out mpirun's own account of a failed statement's exit status. */
    const char *const launch[] = {
        "mpirun", "--quiet", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np",
        ranks,    program};
    NameList words = {0};
    for (size_t index = 0; index < COUNT_OF(launch); index++)
        LIST_APPEND(arena, &words, launch[index]);
    LIST_EXTEND(arena, &words, &options->rank_arguments);
    LIST_APPEND(arena, &words, NULL);
    if (isatty(STDIN_FILENO))
        (void)setenv(terminal_variable, "1", 1);
    struct stat output;
    if (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode))
        (void)setenv(pipe_variable, arena_format(arena, "%d", getpid()), 1);
    (void)execvp(launch[0], (char *const *)words.items);
    return error_system(err, "could not start mpirun");
}

bool launcher_relays_terminal(void)
{
    return getenv(terminal_variable) != NULL;
}

void launcher_take_over_pipe(void)
{
    const char *launcher = getenv(pipe_variable);
    if (launcher == NULL || strtol(launcher, NULL, 10) != getppid())
        return;
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/fd/1", getppid());
    const int descriptor = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)dup2(descriptor, STDOUT_FILENO);
        (void)close(descriptor);
    }
}
