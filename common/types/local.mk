libcommon_a_SOURCES +=
libcommon_a_SOURCES += common/types/type.c common/types/type.h
