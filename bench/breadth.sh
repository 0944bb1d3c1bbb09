#!/usr/bin/env bash
# Builds pxq, installs the newest DuckDB and runs the breadth suite. Try --help.
set -euo pipefail
# shellcheck source=deploy/steps.sh
source "$(dirname "$0")/../deploy/steps.sh"

prepare_benchmark python3-venv >&2
exec python -m bench.breadth "$@"
