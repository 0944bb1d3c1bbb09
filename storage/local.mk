libstorage_a_SOURCES =
nodist_libstorage_a_SOURCES =

include storage/csv/local.mk
libstorage_a_SOURCES += storage/database.h storage/extent_reader.h storage/table.h
