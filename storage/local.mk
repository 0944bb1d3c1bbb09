libstorage_a_SOURCES =
nodist_libstorage_a_SOURCES =

include storage/csv/local.mk
