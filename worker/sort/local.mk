libworker_a_SOURCES += worker/sort/key_packing.c worker/sort/key_packing.h
libworker_a_SOURCES += worker/sort/radix_sort.c worker/sort/radix_sort.h
libworker_a_SOURCES += worker/sort/run_sorter.c worker/sort/run_sorter.h
libworker_a_SOURCES += worker/sort/sort_keys.c worker/sort/sort_keys.h
libworker_a_SOURCES += worker/sort/team_sort.c worker/sort/team_sort.h
libworker_a_SOURCES += worker/sort/top_n.c worker/sort/top_n.h
libworker_a_SOURCES += worker/sort/sort.c
EXTRA_DIST += worker/sort/README.md
