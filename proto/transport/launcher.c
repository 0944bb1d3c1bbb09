#include "proto/transport/launcher.h"

#include <stdlib.h>

/* 0 if the variable is not set. */
static long environment_count(const char *name)
{
    const char *value = getenv(name);
    return value == NULL ? 0 : strtol(value, NULL, 10);
}

Status launcher_detect(bool *is_launched, Error *err)
{
    const long mpirun_ranks = environment_count("OMPI_COMM_WORLD_SIZE");
    const long srun_tasks = environment_count("SLURM_STEP_NUM_TASKS");
    if (mpirun_ranks > 0) {
        *is_launched = mpirun_ranks > 1;
        return STATUS_OK;
    }
    *is_launched = getenv("PMIX_RANK") != NULL && srun_tasks != 1;
    if (srun_tasks <= 1 || *is_launched)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
               "srun started %ld tasks that cannot reach each other", srun_tasks);
    return error_hint(err, "Run srun with --mpi=pmix.");
}

static bool is_single_host(void)
{
    const long ranks = environment_count("OMPI_COMM_WORLD_SIZE");
    if (ranks > 0)
        return environment_count("OMPI_COMM_WORLD_LOCAL_SIZE") == ranks;
    return environment_count("SLURM_STEP_NUM_NODES") == 1;
}

void launcher_configure_mpi(void)
{
    /* A poll that yields gives the core away for a whole time slice. Open MPI 4's mpirun sets this
     * variable itself when it oversubscribes, so it is overwritten. */
    setenv("OMPI_MCA_mpi_yield_when_idle", "0", true);
    /* The only window is the doorbells', and other components complain of absent hardware. */
    setenv("OMPI_MCA_osc", "sm", false);
    if (is_single_host()) {
        /* Nothing listens on TCP, and start-up probes for no networks. */
        setenv("OMPI_MCA_pml", "ob1", false);
        setenv("OMPI_MCA_btl", "self,vader", false);
    }
}

bool launcher_has_bound_process(void)
{
    return environment_count("OMPI_MCA_orte_bound_at_launch") != 0;
}
