AC_INIT([pxq], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([common/error.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB

AC_DEFUN([PXQ_MISSING],
  [AC_MSG_ERROR([$1 is missing; docs/installing.md says how to get it, with or without root])])
AC_DEFUN([PXQ_REQUIRE_PROGRAM],
  [AC_CHECK_PROGS([$1], [$2])
   AS_IF([test -z "$$1"], [PXQ_MISSING([m4_bpatsubst([$2], [ ], [ or ])])])])
PXQ_REQUIRE_PROGRAM([BISON], [bison])
PXQ_REQUIRE_PROGRAM([FLEX], [flex])
# Debian's protobuf-c comes without protoc, and conda-forge's without protoc-c.
PXQ_REQUIRE_PROGRAM([PROTOC_C], [protoc protoc-c])
PXQ_REQUIRE_PROGRAM([PROTOC_PLUGIN], [protoc-gen-c])

PKG_CHECK_MODULES([LIBRARIES],
  [ompi-c libprotobuf-c hwloc libxxhash libedit libutf8proc libpcre2-8 openssl >= 3
   liblz4 libzstd zlib libbrotlidec libbrotlienc], [],
  [AC_MSG_NOTICE([$LIBRARIES_PKG_ERRORS])
   PXQ_MISSING([a library])])
# Only some distributions give Snappy a file for pkg-config.
AC_SEARCH_LIBS([snappy_compress], [snappy], [], [PXQ_MISSING([Snappy])])
# Where GNU libiconv is installed, as with conda, its iconv.h hides that of the C library.
AC_SEARCH_LIBS([libiconv_open], [iconv])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR_FLAGS], [-Werror])])

AC_ARG_ENABLE([sanitize],
  [AS_HELP_STRING([--enable-sanitize=LIST], [build with sanitizers, such as address,undefined])])
AS_IF([test -n "$enable_sanitize" && test "$enable_sanitize" != no],
  [AC_SUBST([SANITIZE_FLAGS],
     ["-fsanitize=$enable_sanitize -fno-sanitize-recover=all -fno-omit-frame-pointer"])])

# Clang, which the fuzzers need, has no such option.
AC_CHECK_DECL([__clang__], [], [AC_SUBST([VECTOR_COST_FLAGS], [-fvect-cost-model=dynamic])])

AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
