# What pxq builds and runs with, from conda-forge. docs/installing.md has the commands.
name: pxq
channels:
  - conda-forge
  - nodefaults
dependencies:
  - autoconf
  - automake
  - binutils
  - bison
  - c-compiler
  - flex
  - make
  - pkg-config

  - brotli
  - libedit
  - libhwloc
  - libutf8proc
  - libxml2-devel  # pkg-config wants it for hwloc
  - lz4-c
  # Jobs outlive more kinds of failure under this version than under 5.
  - openmpi 4.1.*
  - openssl >=3
  - pcre2
  - protobuf-c
  - snappy
  - xxhash
  - zlib
  - zstd
