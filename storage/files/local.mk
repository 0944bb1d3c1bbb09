libstorage_a_SOURCES += storage/files/listing.h
