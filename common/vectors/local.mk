libcommon_a_SOURCES +=
