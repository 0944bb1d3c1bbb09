libstorage_a_SOURCES += storage/files/compression.c storage/files/compression.h
libstorage_a_SOURCES += storage/files/listing.c storage/files/listing.h
libstorage_a_SOURCES += storage/files/memo.c storage/files/memo.h
libstorage_a_SOURCES += storage/files/text_stream.c storage/files/text_stream.h
