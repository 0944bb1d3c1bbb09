libworker_a_SOURCES += worker/export/export.c
libworker_a_SOURCES += worker/export/exporter.h
libworker_a_SOURCES += worker/export/group_exporter.c
libworker_a_SOURCES += worker/export/layout.c worker/export/layout.h
libworker_a_SOURCES += worker/export/line_exporter.c
libworker_a_SOURCES += worker/export/lineup.c worker/export/lineup.h
libworker_a_SOURCES += worker/export/ordered_file.c worker/export/ordered_file.h
libworker_a_SOURCES += worker/export/partition_exporter.c
libworker_a_SOURCES += worker/export/partition_files.c worker/export/partition_files.h

EXTRA_DIST += worker/export/README.md
