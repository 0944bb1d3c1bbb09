libcommon_a_SOURCES = \
	common/compiler.h \
	common/error.c common/error.h
nodist_libcommon_a_SOURCES =

include common/types/local.mk
include common/vectors/local.mk
include common/kernels/local.mk
include common/expressions/local.mk
libcommon_a_SOURCES += common/file.c common/file.h
