#!/usr/bin/env bash
# Times bench.scale on 1, 2, 4 and more of the allocation's tasks. From the top of the sources:
#     sbatch bench/scale.sbatch FOLDER [OPTION...]
# Every node must see FOLDER. python3 needs the packages of bench/requirements.txt, and pxq must be
# on PATH. Edit the sizes, or give them to sbatch. A task is a worker.
#
#SBATCH --job-name=pxq-scale
#SBATCH --nodes=8
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=16
#SBATCH --exclusive
#SBATCH --time=01:00:00
set -euo pipefail

folder=${1:?usage: sbatch bench/scale.sbatch FOLDER [OPTION...]}

exec python3 -m bench.scale --folder "$folder" --pxq "$(command -v pxq)" --scale 200 --repeats 5 \
    --fewest-workers 1 --workers "$SLURM_NTASKS" --set cpu_count="${SLURM_CPUS_PER_TASK:-1}" "${@:2}"
