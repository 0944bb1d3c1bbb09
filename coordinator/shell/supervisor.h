/* supervisor.h: `pxq launch` and --workers, which run a launcher so that the job outlives a worker.
 *
 * A launcher in that mode may report success for a failed job, or never end. So this process stays
 * beside it, and rank 0 connects to it (supervision.h). Its exit status is rank 0's, or 1 if rank 0
 * gave none or the launcher ended the job unasked. It passes the signals that stop a job straight
 * to rank 0, which then has all the time that it needs. */
#pragma once
#include "coordinator/shell/options.h"

/* Runs the launcher of `pxq launch` or --workers, and returns when it has ended. */
MUST_CHECK Status supervisor_run(Arena *arena, const ShellOptions *options, ExitStatus *out,
                                 Error *err);
