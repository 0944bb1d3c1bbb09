libworker_a_SOURCES += worker/join/join.c
libworker_a_SOURCES += worker/join/join_lookup.c
libworker_a_SOURCES += worker/join/join_probe.c
libworker_a_SOURCES += worker/join/join_table.c worker/join/join_table.h
libworker_a_SOURCES += worker/join/key_filter.c worker/join/key_filter.h
libworker_a_SOURCES += worker/join/key_set.c worker/join/key_set.h
libworker_a_SOURCES += worker/join/join_state.h
libworker_a_SOURCES += worker/join/join_merge.c
