/* allocation.h: how much of this host the job's processes may use, all together. */
#pragma once
#include "common/compiler.h"

/* The least of the host's memory, the limits of this process's control groups, and Slurm's. */
size_t allocation_memory_bytes(void);
/* The CPUs that control groups give time for, or that Slurm has given, whichever is fewer;
 * SIZE_MAX if neither says. It is a number and no choice of CPUs, which a binding is. */
size_t allocation_cpu_count(void);
