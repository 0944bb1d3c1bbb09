# shellcheck shell=bash
# The steps that the demo, the tests, the benchmark and CI share. Source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Automake cannot build elsewhere once the checkout itself has been configured. Then that build
# serves, and build/ only links to its programs.
build_folder() {
    if [[ $1 == build && -f $root/config.status ]]; then
        mkdir -p "$root/build"
        ln -sf ../pxq ../unit_tests "$root/build"
        echo "$root"
    else
        echo "$root/$1"
    fi
}

# configure_build FOLDER [OPTION...]
# Without options, a folder that is already configured keeps the ones it has.
configure_build() {
    local folder
    folder=$(build_folder "$1")
    shift
    [[ -x $root/configure ]] || "$root/autogen.sh"
    if [[ ! -f $folder/Makefile ]] || (($# > 0)); then
        mkdir -p "$folder"
        (cd "$folder" && "$(realpath --relative-to=. "$root")/configure" --quiet "$@")
    fi
}

# build FOLDER [TARGET...]
build() {
    make --directory "$(build_folder "$1")" --jobs "$(nproc)" --silent --no-print-directory \
        "${@:2}"
}

# python_environment NAME PIP_ARGUMENT...
# Installs into a virtual environment under build/, and puts that first on PATH.
python_environment() {
    local folder=$root/build/python/$1
    shift
    [[ -x $folder/bin/pip ]] || python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
    PATH=$folder/bin:$PATH
    export PYTHONPATH=$root
}

# prepare_benchmark DEBIAN_PACKAGE...
prepare_benchmark() {
    "$root/deploy/install-packages.sh" "$@"
    configure_build build
    build build
    python_environment bench --upgrade --requirement "$root/bench/requirements.txt"
}
