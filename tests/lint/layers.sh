#!/usr/bin/env bash
# Checks that includes point down the layers, and that only the transport knows MPI.
set -euo pipefail
cd "$(dirname "$0")/../.."
status=0

# forbid RULE PATTERN PATHSPEC...
forbid() {
    if git grep --untracked --line-number --extended-regexp "$2" -- "${@:3}"; then
        echo "The lines above break a rule: $1." >&2
        status=1
    fi
}

# layer FOLDER 'ALLOWED|...'
layer() {
    local all=(common proto storage partitioning worker coordinator tests) forbidden='\.\.' other
    for other in "${all[@]}"; do
        [[ $other =~ ^($1|$2)$ ]] || forbidden+="|$other"
    done
    forbid "$1/ may not include that" "^ *# *include *[\"<]($forbidden)/" "$1/*.[chly]"
}

layer common common
layer proto common
layer storage 'common|proto|partitioning'
layer partitioning 'common|proto|storage'
layer worker 'common|proto|storage|partitioning'
layer coordinator 'common|proto|storage|partitioning'
forbid "only proto/transport/ uses MPI" '<mpi\.h>|\bMPI_[A-Z][a-z_]+ *\(' '*.[chly]' \
    ':!proto/transport'
exit $status
