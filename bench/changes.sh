#!/usr/bin/env bash
# Builds pxq, installs PostgreSQL and the newest DuckDB, and measures changes. Try --help.
set -euo pipefail
# shellcheck source=deploy/steps.sh
source "$(dirname "$0")/../deploy/steps.sh"

prepare_benchmark python3-venv postgresql postgresql-client >&2
exec python -m bench.changes "$@"
