libcommon_a_SOURCES += common/patterns/number_pattern.c common/patterns/number_pattern.h
libcommon_a_SOURCES += common/patterns/time_pattern.c common/patterns/time_pattern.h
libcommon_a_SOURCES += common/patterns/time_reader.c
libcommon_a_SOURCES += common/patterns/time_writer.c
