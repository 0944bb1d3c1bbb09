/* serve.h: pxq serve, which holds a database open for PostgreSQL's clients. */
#pragma once
#include "coordinator/px/dispatch.h"
#include "coordinator/shell/options.h"

/* Returns after a signal or SHUTDOWN, having reported any failure. */
ExitStatus serve_run(const ShellOptions *options, Cluster *cluster);
