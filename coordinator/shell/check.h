/* check.h: `pxq check`, and the lighter check with which a job recovers a database. */
#pragma once
#include "coordinator/session/instance.h"
#include "coordinator/shell/options.h"

ExitStatus check_run(const ShellOptions *options, Cluster *cluster);

/* Opens the call's database. If its last writer did not end cleanly, the servers check its files,
 * and standard error tells what they found. */
MUST_CHECK Status check_open_instance(const ShellOptions *options, Cluster *cluster, Instance **out,
                                      Error *err);
