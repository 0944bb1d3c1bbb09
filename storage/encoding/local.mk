libstorage_a_SOURCES += storage/encoding/bit_packing.c storage/encoding/bit_packing.h
libstorage_a_SOURCES += storage/encoding/chunk_encoding.c storage/encoding/chunk_encoding.h
libstorage_a_SOURCES += storage/encoding/symbol_training.c
libstorage_a_SOURCES += storage/encoding/symbols.c storage/encoding/symbols.h
