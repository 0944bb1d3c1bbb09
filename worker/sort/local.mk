libworker_a_SOURCES += worker/sort/crew.c worker/sort/crew.h
libworker_a_SOURCES += worker/sort/external_sort.c worker/sort/external_sort.h
libworker_a_SOURCES += worker/sort/key_packing.c worker/sort/key_packing.h
libworker_a_SOURCES += worker/sort/merged_output.c worker/sort/merged_output.h
libworker_a_SOURCES += worker/sort/presorted.c worker/sort/presorted.h
libworker_a_SOURCES += worker/sort/run_merge.c worker/sort/run_merge.h
libworker_a_SOURCES += worker/sort/run_sorter.c worker/sort/run_sorter.h
libworker_a_SOURCES += worker/sort/sort.c
libworker_a_SOURCES += worker/sort/sort_keys.c worker/sort/sort_keys.h
libworker_a_SOURCES += worker/sort/spilled_run.c worker/sort/spilled_run.h
libworker_a_SOURCES += worker/sort/team_sort.c worker/sort/team_sort.h
libworker_a_SOURCES += worker/sort/top_n.c worker/sort/top_n.h

EXTRA_DIST += worker/sort/README.md
