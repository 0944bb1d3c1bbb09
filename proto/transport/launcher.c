#include "proto/transport/launcher.h"

#include <mpi.h>
#include <stdlib.h>

/* 0 if the variable is not set. */
static long environment_count(const char *name)
{
    const char *value = getenv(name);
    return value == NULL ? 0 : strtol(value, NULL, 10);
}

bool launcher_is_mpirun(void)
{
    return environment_count("OMPI_COMM_WORLD_SIZE") > 0;
}

/* mpirun starts its own daemons with srun, whose variables its ranks then inherit. */
bool launcher_is_srun(void)
{
    return !launcher_is_mpirun() && environment_count("SLURM_STEP_NUM_TASKS") > 0;
}

bool launcher_started_this_first(void)
{
    if (launcher_is_mpirun())
        return environment_count("OMPI_COMM_WORLD_RANK") == 0;
    return environment_count(launcher_is_srun() ? "SLURM_PROCID" : "PMI_RANK") == 0;
}

Status launcher_check_size(uint32_t size, Error *err)
{
    if (size > 1 || launcher_is_mpirun())
        return STATUS_OK;
    const long task_count =
        environment_count(launcher_is_srun() ? "SLURM_STEP_NUM_TASKS" : "PMI_SIZE");
    if (task_count <= 1)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
               "%s started %ld tasks that cannot reach each other",
               launcher_is_srun() ? "srun" : "the launcher of another MPI", task_count);
    return error_hint(err, "Use srun --mpi=pmix, or the mpirun of Open MPI %d.",
                      OMPI_MAJOR_VERSION);
}

Status launcher_detect(bool *is_launched, Error *err)
{
    if (launcher_is_mpirun())
        *is_launched = environment_count("OMPI_COMM_WORLD_SIZE") > 1;
    else
        *is_launched =
            getenv("PMIX_RANK") != NULL && environment_count("SLURM_STEP_NUM_TASKS") != 1;
    return *is_launched ? STATUS_OK : launcher_check_size(1, err);
}

bool launcher_uses_one_host(void)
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
    /* No window is used, and the other components complain of absent hardware. */
    setenv("OMPI_MCA_osc", "sm", false);
    if (launcher_uses_one_host()) {
        /* Nothing listens on TCP, and start-up probes for no networks. */
        setenv("OMPI_MCA_pml", "ob1", false);
        setenv("OMPI_MCA_btl", "self,vader", false);
    } else if (OMPI_MAJOR_VERSION < 5) {
        /* When a send meets a dead peer, Open MPI can go on watching the socket that it has closed.
         * With poll, that socket is ready for ever, and the call to MPI does not return. */
        setenv("OMPI_MCA_opal_event_include", "epoll", false);
    }
}

void launcher_add_recovery_options(Arena *arena, NameList *words)
{
    if (OMPI_MAJOR_VERSION < 5) {
        LIST_APPEND(arena, words, "--enable-recovery");
        /* Otherwise each daemon's ssh stays open and its death ends the job, and daemons reach
         * mpirun through each other. */
        setenv("OMPI_MCA_plm_rsh_no_tree_spawn", "1", false);
        setenv("OMPI_MCA_routed", "direct", false);
        /* For the srun with which mpirun starts its daemons in an allocation. */
        setenv("OMPI_MCA_plm_slurm_args", "--no-kill", false);
        return;
    }
    LIST_APPEND(arena, words, "--with-ft");
    LIST_APPEND(arena, words, "ulfm");
}
