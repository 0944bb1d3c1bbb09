#!/usr/bin/env bash
# Tries each way of installing pxq:  tests/packaging.sh [files | distcheck | clone | debian | conda]...
# The last three need root. They take the last commit to clean Debian 12 systems that debootstrap
# makes, as an ordinary user there. docs/installing.md says what each one checks.
set -euo pipefail
# shellcheck source=deploy/steps.sh
source "$(dirname "$0")/../deploy/steps.sh"
cd "$root"

work=${PXQ_TRIALS:-$(mktemp -d)}
[[ -n ${PXQ_TRIALS-} ]] || trap 'rm -rf --one-file-system "$work"' EXIT

fail() {
    echo "packaging.sh: $*" >&2
    exit 1
}

# expect_installed PREFIX
expect_installed() {
    local file
    for file in bin/pxq share/bash-completion/completions/pxq 'share/zsh/*/_pxq' \
        'share/man/man1/pxq.1*' share/pxq/{connect.sh,demo.sql,hostfile.example} \
        share/pxq/slurm/{script,server}-{mpirun,srun}.sbatch \
        share/doc/pxq/{README.md,CHANGELOG.md,docs/installing.md}; do
        compgen -G "$1/$file" >/dev/null || fail "$1/$file was not installed"
    done
    [[ -x $1/share/pxq/connect.sh ]] || fail "connect.sh is not executable"
}

# expect_demo PREFIX
expect_demo() {
    expect_installed "$1"
    ((EUID != 0)) || fail "this must run as an ordinary user"
    [[ $(command -v pxq) == "$1/bin/pxq" ]] || fail "$1/bin/pxq is not first on PATH"
    pxq --version
    mpirun --timeout 300 -np 3 --oversubscribe --bind-to none pxq --format csv \
        -f "$1/share/pxq/demo.sql" >demo.csv
    [[ $(grep -c ',ACTIVE$' demo.csv) == 2 ]] || fail "the demo did not have two workers"
    # Ten million sales go round a leap year 27,322 times, and 184 of its days are from July on.
    local sales
    sales=$(awk -F, '/^(Africa|Americas|Asia|Europe|Oceania),/ { n += $2 } END { print n }' demo.csv)
    ((sales == 27322 * 184)) || fail "the demo counted $sales sales"
}

# enter SYSTEM COMMAND...
# Its mounts and processes are in namespaces of their own, so they end with the command.
enter() {
    # shellcheck disable=SC2016 # The inner shell expands them.
    unshare --mount --pid --fork --kill-child sh -ec '
        mount --rbind /dev "$0/dev"
        mount -t tmpfs tmpfs "$0/dev/shm"
        mount -t proc proc "$0/proc"
        mount --rbind /sys "$0/sys"
        chroot "$0" "$@"' \
        "$work/$1" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "${@:2}"
}

# as_user SYSTEM COMMANDS
as_user() {
    enter "$1" runuser --login user --command "set -euo pipefail
        ${CFLAGS:+export CFLAGS=${CFLAGS@Q}}
        $(declare -f fail expect_installed expect_demo)
        $2"
}

# make_system NAME [PACKAGE...]
# Its user can use sudo only if that is among the packages.
make_system() {
    local system=$work/$1
    ((EUID == 0)) || fail "a clean system needs root"
    if [[ ! -d $work/base ]]; then
        deploy/install-packages.sh debootstrap
        debootstrap --variant=minbase bookworm "$work/base"
    fi
    if [[ ! -d $system ]]; then
        cp -a "$work/base" "$system"
        cp /etc/hosts "$system/etc"
        # A service would listen on this machine's network.
        printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$system/usr/sbin/policy-rc.d"
        # What this machine trusts, for where packages come through a proxy.
        cp -R /usr/local/share/ca-certificates "$system/usr/local/share" 2>/dev/null || true
        enter "$1" useradd --create-home --shell /bin/bash user
        echo 'user ALL=NOPASSWD: ALL' | install -D -m 440 /dev/stdin "$system/etc/sudoers.d/user"
        enter "$1" apt-get update -qq
    fi
    enter "$1" apt-get install -qq --no-install-recommends "${@:2}"
}

# clone_into SYSTEM
clone_into() {
    rm -rf "$work/$1"/home/user/pxq{,.git}
    git clone --quiet --bare --no-local "$root" "$work/$1/home/user/pxq.git"
    enter "$1" chown -R user: /home/user/pxq.git
    as_user "$1" 'git clone --quiet file:///home/user/pxq.git'
}

try_files() {
    configure_build build
    build build
    build build distdir distdir="$work/dist"
    diff <(git ls-files --cached --others --exclude-standard ':!.ci' ':!.git*' | sort) \
        <(find "$work/dist" -type f -printf '%P\n' | grep -vxFf <(generated_files) | sort) ||
        fail "make dist lacks the files marked <, or has no cause for those marked >"

    build build install DESTDIR="$work/stage" prefix=/usr >/dev/null
    expect_installed "$work/stage/usr"
    diff --recursive docs "$work/stage/usr/share/doc/pxq/docs"
    build build uninstall DESTDIR="$work/stage" prefix=/usr >/dev/null
    [[ -z $(find "$work/stage" -type f) ]] || fail "make uninstall left files"
    rm -r "$work/dist" "$work/stage"
}

generated_files() {
    printf '%s\n' Makefile.in aclocal.m4 config.h.in configure build-aux/*
}

try_distcheck() {
    deploy/install-packages.sh libcunit1-dev
    configure_build build
    build build distcheck
}

try_clone() {
    make_system builder ca-certificates git sudo
    clone_into builder
    as_user builder '
        pxq/deploy/demo.sh
        sudo make -C pxq/build install
        mv pxq elsewhere
        expect_demo /usr/local
        mv elsewhere pxq'
}

try_debian() {
    make_system builder ca-certificates git sudo
    clone_into builder
    as_user builder pxq/deploy/build-package.sh
    cp "$work"/builder/home/user/pxq/build/pxq_*.deb "$work/base/tmp/pxq.deb"
    rm -rf --one-file-system "$work/packaged"
    make_system packaged /tmp/pxq.deb
    as_user packaged 'expect_demo /usr'
}

try_conda() {
    make_system rootless ca-certificates git openssh-client
    install "$(command -v micromamba)" "$work/rootless/usr/local/bin"
    clone_into rootless
    # shellcheck disable=SC2016 # The user's shell expands them.
    as_user rootless '
        export CONDA_SSL_VERIFY=/etc/ssl/certs/ca-certificates.crt
        cd pxq
        micromamba create --yes --prefix ~/pxq-env --file deploy/environment.yml
        set +u
        eval "$(micromamba shell hook --shell bash)"
        micromamba activate ~/pxq-env
        ./autogen.sh
        ./configure --prefix="$CONDA_PREFIX"
        make -j "$(nproc)" install
        cd
        mv pxq elsewhere
        expect_demo "$CONDA_PREFIX"
        mv elsewhere pxq'
}

(($# > 0)) || set -- files distcheck clone debian conda
for trial; do
    declare -F "try_$trial" >/dev/null || fail "there is no trial \"$trial\""
    echo "== $trial"
    "try_$trial"
done
echo "Passed: $*"
