#!/usr/bin/env bash
# Serves a database through srun:  sbatch server-srun.sbatch DATABASE [PXQ_OPTION...]
# deploy/connect.sh reaches it. SHUTDOWN ends it, as does the coming of the time limit.
# pxq must be on PATH, and the database on a file system that every node sees.
# Edit the sizes, or give them to sbatch. A task is a worker: one per NUMA domain is a good start.
#
#SBATCH --job-name=pxq
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=16
#SBATCH --time=08:00:00
# Stop cleanly a minute before the time limit, and carry on if a node fails.
#SBATCH --signal=B:USR1@60
#SBATCH --no-kill
set -euo pipefail

database=${1:?usage: sbatch server-srun.sbatch DATABASE [PXQ_OPTION...]}

# --listen opens a TCP port, behind TLS and a password that is new for each job. Without it, clients
# must be on the first node.
# The first task is the coordinator as well. Some versions of srun do not inherit --cpus-per-task.
exec pxq launch srun --mpi=pmix --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
    pxq serve -d "$database" --listen 0.0.0.0 "${@:2}"
