#!/usr/bin/env bash
# Installs the Debian packages that pxq builds and runs with, and any named as arguments.
# When none is missing it changes nothing and needs no privilege.
set -euo pipefail

packages=(
    autoconf automake bison flex gcc libc6-dev make pkg-config protobuf-c-compiler
    libedit-dev libhwloc-dev liblz4-dev libopenmpi-dev libprotobuf-c-dev libutf8proc-dev tzdata
    libpcre2-dev libssl-dev libxxhash-dev openmpi-bin
    libbrotli-dev libsnappy-dev libzstd-dev zlib1g-dev
    "$@"
)

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Going on; pxq needs the like of: ${packages[*]}" >&2
    exit 0
fi

missing=()
for package in "${packages[@]}"; do
    if [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>&1) != installed* ]]
    then
        missing+=("$package")
    fi
done
((${#missing[@]} > 0)) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"
