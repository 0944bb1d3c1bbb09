libstorage_a_SOURCES =
nodist_libstorage_a_SOURCES =

libstorage_a_SOURCES += storage/database.c storage/database.h
libstorage_a_SOURCES += storage/database_lock.c storage/database_lock.h
libstorage_a_SOURCES += storage/database_open.c
libstorage_a_SOURCES += storage/database_state.h
libstorage_a_SOURCES += storage/format.c storage/format.h
libstorage_a_SOURCES += storage/table.c storage/table.h
libstorage_a_SOURCES += storage/temporary_directory.c storage/temporary_directory.h

EXTRA_DIST += storage/README.md

include storage/cache/local.mk
include storage/catalog/local.mk
include storage/csv/local.mk
include storage/encoding/local.mk
include storage/export/local.mk
include storage/extents/local.mk
include storage/files/local.mk
include storage/log/local.mk
include storage/parquet/local.mk
include storage/transactions/local.mk
