#!/usr/bin/env bash
# Prints the share of pxq's processor time that monitoring takes while it runs some scripts.
#     bench/monitoring.sh DATABASE SCRIPT...
# Monitoring cannot be turned off, so this samples one job with perf. It counts every reading of a
# clock, whatever it is for, and every function that is named like one of monitoring's own.
set -euo pipefail
# shellcheck source=deploy/steps.sh
source "$(dirname "$0")/../deploy/steps.sh"

if (($# < 2)) || [[ ! -d $1 ]]; then
    echo "usage: $0 DATABASE SCRIPT..." >&2
    exit 2
fi
rounds=${ROUNDS:-10}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
folder=$(build_folder build)

scripts=()
for ((round = 0; round < rounds; round++)); do
    for script in "${@:2}"; do
        scripts+=(-f "$script")
    done
done
perf record --quiet --event cpu-clock --freq 5000 --output "$scratch/samples" \
    "$folder/pxq" -d "$1" --read-only "${scripts[@]}" >/dev/null 2> >(grep -v '^SELECT' >&2)

nm --defined-only --format=just-symbols "$folder"/coordinator/{monitor,explain}/*.o \
    "$folder"/worker/{step_clock,wait_history,server_meter}.o "$folder"/proto/server_codec.o \
    >"$scratch/functions"
perf script --input "$scratch/samples" --fields ip,sym,dso | awk '
    NR == FNR { is_monitoring[$1] = 1; next }
    { samples++ }
    is_monitoring[$2] || /vdso|clock_gettime|execution_progress|statement_measure/ { counted++ }
    END { printf "Monitoring has %d of %d samples: %.2f%%\n", counted, samples, 100 * counted / samples }
' "$scratch/functions" -
