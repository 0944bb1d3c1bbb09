/* launcher.h: what the environment says about how this process was started. */
#pragma once
#include "common/error.h"

/* Whether the process is one of several that must call MPI_Init. It fails for a launch that would
 * start several separate databases. */
MUST_CHECK Status launcher_detect(bool *is_launched, Error *err);

/* Chooses Open MPI's settings, except those that the user has given. Call it before MPI_Init. */
void launcher_configure_mpi(void);

bool launcher_has_bound_process(void);
