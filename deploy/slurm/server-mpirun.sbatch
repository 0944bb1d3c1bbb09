#!/usr/bin/env bash
# Serves a database through mpirun:  sbatch server-mpirun.sbatch DATABASE [PXQ_OPTION...]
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

database=${1:?usage: sbatch server-mpirun.sbatch DATABASE [PXQ_OPTION...]}

# --listen opens a TCP port, behind TLS and a password that is new for each job. Without it, clients
# must be on the first node.
# The coordinator is one more rank. It needs no core of its own, so it shares the first node.
# Without --bind-to none each rank would get a single core.
exec pxq launch mpirun -np $((SLURM_NTASKS + 1)) --oversubscribe --map-by node --bind-to none \
    pxq serve -d "$database" --listen 0.0.0.0 "${@:2}"
