libcommon_a_SOURCES =
nodist_libcommon_a_SOURCES =

libcommon_a_SOURCES += common/arena.c common/arena.h
libcommon_a_SOURCES += common/background_sync.c common/background_sync.h
libcommon_a_SOURCES += common/buffer.c common/buffer.h
libcommon_a_SOURCES += common/clock.h
libcommon_a_SOURCES += common/compiler.h
libcommon_a_SOURCES += common/descriptors.c common/descriptors.h
libcommon_a_SOURCES += common/directory.c
libcommon_a_SOURCES += common/error.c common/error.h
libcommon_a_SOURCES += common/file.c common/file.h
libcommon_a_SOURCES += common/hash.c common/hash.h
libcommon_a_SOURCES += common/hash_slots.c common/hash_slots.h
libcommon_a_SOURCES += common/list.c common/list.h
libcommon_a_SOURCES += common/list_index.c common/list_index.h
libcommon_a_SOURCES += common/memory.c common/memory.h
libcommon_a_SOURCES += common/name_list.h
libcommon_a_SOURCES += common/object_name.c common/object_name.h
libcommon_a_SOURCES += common/path_keys.c common/path_keys.h
libcommon_a_SOURCES += common/radix_sort.c common/radix_sort.h
libcommon_a_SOURCES += common/row_set.c common/row_set.h
libcommon_a_SOURCES += common/short_text.h
libcommon_a_SOURCES += common/spelling.c common/spelling.h
libcommon_a_SOURCES += common/tally.h
libcommon_a_SOURCES += common/text.h
libcommon_a_SOURCES += common/text_set.c common/text_set.h
libcommon_a_SOURCES += common/thread.c common/thread.h
libcommon_a_SOURCES += common/varint.h
libcommon_a_SOURCES += common/wait_event.c common/wait_event.h

include common/aggregates/local.mk
include common/expressions/local.mk
include common/kernels/local.mk
include common/patterns/local.mk
include common/types/local.mk
include common/vectors/local.mk
