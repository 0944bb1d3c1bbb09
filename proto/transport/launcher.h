/* launcher.h: what the environment says about how this process was started, and what it must say
 * to start a job that outlives a rank. */
#pragma once
#include "common/error.h"
#include "common/list.h"

/* Whether the process is one of several that must call MPI_Init. It fails for a launch that would
 * start several separate databases. */
MUST_CHECK Status launcher_detect(bool *is_launched, Error *err);
/* The same failure, where it shows only in the size of the job that MPI has found. */
MUST_CHECK Status launcher_check_size(uint32_t size, Error *err);

/* Chooses Open MPI's settings, except those that the user has given. Call it before MPI_Init. */
void launcher_configure_mpi(void);

/* Whether this is the first process of its launch, or the only one. It needs no MPI. */
bool launcher_started_this_first(void);
bool launcher_is_mpirun(void);
bool launcher_is_srun(void);
bool launcher_uses_one_host(void);

/* Appends the options with which this build's mpirun lets the other ranks live when one dies, and
 * sets the variables that go with them. */
void launcher_add_recovery_options(Arena *arena, NameList *words);
