#!/usr/bin/env bash
# Builds pxq, installs the newest DuckDB and runs a benchmark. Try --help.
set -euo pipefail
# shellcheck source=deploy/steps.sh
source "$(dirname "$0")/../deploy/steps.sh"

{
    "$root/deploy/install-packages.sh" python3-venv
    configure_build build
    build build
    python_environment bench --upgrade --requirement "$root/bench/requirements.txt"
} >&2
exec python -m bench "$@"
