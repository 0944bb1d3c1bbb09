libcoordinator_a_SOURCES += coordinator/bind/files/csv.c coordinator/bind/files/csv.h
libcoordinator_a_SOURCES += coordinator/bind/files/file_options.c coordinator/bind/files/file_options.h
libcoordinator_a_SOURCES += coordinator/bind/files/formats.c coordinator/bind/files/formats.h
libcoordinator_a_SOURCES += coordinator/bind/files/path_columns.c coordinator/bind/files/path_columns.h
libcoordinator_a_SOURCES += coordinator/bind/files/sources.c coordinator/bind/files/sources.h
libcoordinator_a_SOURCES += coordinator/bind/files/target_matching.c coordinator/bind/files/target_matching.h
libcoordinator_a_SOURCES += coordinator/bind/files/export.c coordinator/bind/files/export.h
