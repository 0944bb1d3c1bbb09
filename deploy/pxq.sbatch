#!/usr/bin/env bash
# Runs a SQL script in a Slurm allocation:  sbatch pxq.sbatch DATABASE SCRIPT
# The database, and any file that the script loads, must be on a file system that every node sees.
# Edit the sizes: a task is a worker, and one worker per NUMA domain is a good start.
#
#SBATCH --job-name=pxq
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=16
#SBATCH --time=01:00:00
set -euo pipefail

usage="usage: sbatch pxq.sbatch DATABASE SCRIPT"
database=${1:?$usage}
script=${2:?$usage}

# The coordinator is one more rank. It needs no core of its own, so it shares the first node.
# Without --bind-to none each rank would get a single core.
mpirun -np $((SLURM_NTASKS + 1)) --oversubscribe --map-by node --bind-to none \
    pxq -d "$database" -f "$script"
