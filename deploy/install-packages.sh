#!/usr/bin/env bash
# Installs the Debian packages that pxq builds and runs with, and any named as arguments.
# When none is missing it changes nothing and needs no privilege.
set -euo pipefail

# The Debian package's list, less the lines with a version or a condition, which only it needs.
mapfile -t packages < <(sed -n '/^Build-Depends:/,/^[A-Z]/s/^ \([a-z0-9.+-]*\),$/\1/p' \
    "$(dirname "$0")/debian/control")
packages+=(gcc libc6-dev make "$@")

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
