#!/usr/bin/env bash
# Installs what is missing, and builds the Debian package in build/ from what `make dist` gives.
set -euo pipefail
# shellcheck source=deploy/steps.sh
source "$(dirname "$0")/steps.sh"

"$root/deploy/install-packages.sh" build-essential debhelper libcunit1-dev
configure_build build

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
build build distdir distdir="$work/pxq"
cd "$work/pxq"
cp -R deploy/debian debian

# Written here, so that configure.ac alone holds the version.
version=$(./configure --version | sed -n 's/^pxq configure //p')
cat >debian/changelog <<END
pxq ($version) unstable; urgency=medium

  * CHANGELOG.md says what this version holds.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date --rfc-email)
END

dpkg-buildpackage --build=binary --no-sign
mv --verbose "$work"/*.deb "$root/build"
