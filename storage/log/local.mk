libstorage_a_SOURCES += storage/log/commit_log.c storage/log/commit_log.h
libstorage_a_SOURCES += storage/log/group_commit.c storage/log/group_commit.h
libstorage_a_SOURCES += storage/log/log_frame.c storage/log/log_frame.h
libstorage_a_SOURCES += storage/log/retention.c storage/log/retention.h
