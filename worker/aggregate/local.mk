libworker_a_SOURCES += worker/aggregate/accumulator.c worker/aggregate/accumulator.h
libworker_a_SOURCES += worker/aggregate/aggregate.c
libworker_a_SOURCES += worker/aggregate/group_index.c worker/aggregate/group_index.h
libworker_a_SOURCES += worker/aggregate/group_table.c worker/aggregate/group_table.h
libworker_a_SOURCES += worker/aggregate/key_packer.c worker/aggregate/key_packer.h
libworker_a_SOURCES += worker/aggregate/text_states.c worker/aggregate/text_states.h
libworker_a_SOURCES += worker/aggregate/totals.c worker/aggregate/totals.h
libworker_a_SOURCES += worker/aggregate/aggregate_state.h worker/aggregate/group_merge.c
