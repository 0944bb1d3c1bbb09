/* shell.h: runs the scripts that the command line names, or a prompt, in one session. */
#pragma once
#include "coordinator/px/dispatch.h"
#include "coordinator/shell/options.h"

/* On rank 0. It reports its own errors. */
ExitStatus shell_run(const ShellOptions *options, Cluster *cluster);
