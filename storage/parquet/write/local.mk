libstorage_a_SOURCES += storage/parquet/write/bit_packing.c storage/parquet/write/bit_packing.h
libstorage_a_SOURCES += storage/parquet/write/column_values.c storage/parquet/write/column_values.h
libstorage_a_SOURCES += storage/parquet/write/dictionaries.c storage/parquet/write/dictionaries.h
libstorage_a_SOURCES += storage/parquet/write/encoder.c storage/parquet/write/encoder.h
libstorage_a_SOURCES += storage/parquet/write/pages.c storage/parquet/write/pages.h
libstorage_a_SOURCES += storage/parquet/write/schema.c storage/parquet/write/schema.h
libstorage_a_SOURCES += storage/parquet/write/statistics.c storage/parquet/write/statistics.h
