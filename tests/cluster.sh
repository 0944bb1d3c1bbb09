#!/usr/bin/env bash
# Installs what is missing, builds in build/, and runs the tests on several hosts and through Slurm.
# Those that need root are skipped without it. Arguments go to configure.
set -euo pipefail
# shellcheck source=deploy/steps.sh
source "$(dirname "$0")/../deploy/steps.sh"
cd "$root"

packages=(binutils postgresql-client python3-venv)
((EUID != 0)) || packages+=(dropbear-bin iproute2 munge openssh-client slurm-wlm)
deploy/install-packages.sh "${packages[@]}"
configure_build build "$@"
build build
python_environment tests --requirement tests/requirements.txt

# Most of these tests wait for timeouts and daemons, so the files run side by side.
exec python -m pytest --quiet --numprocesses 4 --dist loadfile tests/cluster
