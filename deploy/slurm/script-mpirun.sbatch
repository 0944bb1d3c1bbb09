#!/usr/bin/env bash
# Runs a SQL script through mpirun:  sbatch script-mpirun.sbatch DATABASE SCRIPT [PXQ_OPTION...]
# pxq must be on PATH, and the database on a file system that every node sees.
# Edit the sizes, or give them to sbatch. A task is a worker: one per NUMA domain is a good start.
#
#SBATCH --job-name=pxq
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=16
#SBATCH --time=01:00:00
# Stop cleanly a minute before the time limit, and carry on if a node fails.
#SBATCH --signal=B:USR1@60
#SBATCH --no-kill
# Slurm must not start the script again from the top, since part of it may have been committed.
#SBATCH --no-requeue
set -euo pipefail

usage="usage: sbatch script-mpirun.sbatch DATABASE SCRIPT [PXQ_OPTION...]"
database=${1:?$usage}
script=${2:?$usage}

# The coordinator is one more rank. It needs no core of its own, so it shares the first node.
# Without --bind-to none each rank would get a single core.
exec pxq launch mpirun -np $((SLURM_NTASKS + 1)) --oversubscribe --map-by node --bind-to none \
    pxq -d "$database" -f "$script" "${@:3}"
