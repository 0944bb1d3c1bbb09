libworker_a_SOURCES += worker/spill/hash_partitions.c worker/spill/hash_partitions.h
libworker_a_SOURCES += worker/spill/shelf.c worker/spill/shelf.h
libworker_a_SOURCES += worker/spill/spill_file.c worker/spill/spill_file.h
libworker_a_SOURCES += worker/spill/work_area.c worker/spill/work_area.h

EXTRA_DIST += worker/spill/README.md
