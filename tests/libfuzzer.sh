#!/usr/bin/env bash
# Builds the libFuzzer targets under AddressSanitizer, and runs them. Try --help.
set -euo pipefail
# shellcheck source=deploy/steps.sh
source "$(dirname "$0")/../deploy/steps.sh"

"$root/deploy/install-packages.sh" clang-14 libclang-rt-14-dev llvm-14 python3-venv
configure_build build-fuzz --enable-sanitize=address,fuzzer-no-link CC=clang-14 \
    CFLAGS='-O1 -gline-tables-only -w'
build build-fuzz fuzzers
python_environment tests --requirement "$root/tests/requirements.txt"
exec python -m tests.libfuzzer "$@"
