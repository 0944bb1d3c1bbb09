#!/usr/bin/env bash
# Installs what is missing, builds in build/, and runs demo.sql on two workers under mpirun.
set -euo pipefail
# shellcheck source=deploy/steps.sh
source "$(dirname "$0")/steps.sh"

"$root/deploy/install-packages.sh"
configure_build build
build build

# Open MPI refuses root without these, and root is all that a fresh container has.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
set -x
mpirun --timeout 300 -np 3 --oversubscribe --bind-to none "$root/build/pxq" --timing \
    -f "$root/deploy/demo.sql"
