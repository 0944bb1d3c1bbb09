libstorage_a_SOURCES +=
