libcoordinator_a_SOURCES += coordinator/bind/files/file_options.h
libcoordinator_a_SOURCES += coordinator/bind/files/formats.h
