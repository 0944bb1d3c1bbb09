#!/usr/bin/env bash
# Builds pxq, installs the newest DuckDB and runs a benchmark. Try --help.
set -euo pipefail
# shellcheck source=deploy/steps.sh
source "$(dirname "$0")/../deploy/steps.sh"

prepare_benchmark python3-venv >&2
if [[ " $* " == *" --peers "* ]]; then
    # One at a time: the report names any that cannot be installed.
    while read -r package; do
        python_environment bench --upgrade "$package" >&2 || true
    done < <(grep -v '^#' "$root/bench/peers/requirements.txt")
fi
exec python -m bench "$@"
