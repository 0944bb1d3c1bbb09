libcommon_a_SOURCES += common/vectors/packed_row.c common/vectors/packed_row.h
libcommon_a_SOURCES += common/vectors/row_buffer.c common/vectors/row_buffer.h
libcommon_a_SOURCES += common/vectors/row_groups.c common/vectors/row_groups.h
libcommon_a_SOURCES += common/vectors/text_coder.c common/vectors/text_coder.h
libcommon_a_SOURCES += common/vectors/vector.c common/vectors/vector.h
libcommon_a_SOURCES += common/vectors/vector_format.c common/vectors/vector_format.h
libcommon_a_SOURCES += common/vectors/vector_read.c
