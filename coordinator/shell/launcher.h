/* launcher.h: --workers, which starts this program again under mpirun. */
#pragma once
#include "coordinator/shell/options.h"

/* Replaces the process, so it returns only if that fails. */
MUST_CHECK Status launcher_exec(Arena *arena, const ShellOptions *options, Error *err);

/* Whether standard input is mpirun's pipe from the terminal where --workers was typed. */
bool launcher_relays_terminal(void);

/* Where --workers was given a pipe as its output, makes this rank write to it directly, since
 * mpirun aborts noisily when the reader leaves. */
void launcher_take_over_pipe(void);
