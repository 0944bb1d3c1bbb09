libstorage_a_SOURCES += storage/parquet/column_reader.c storage/parquet/column_reader.h
libstorage_a_SOURCES += storage/parquet/conversion.c storage/parquet/conversion.h
libstorage_a_SOURCES += storage/parquet/data_page.c storage/parquet/data_page.h
libstorage_a_SOURCES += storage/parquet/digest.c storage/parquet/digest.h
libstorage_a_SOURCES += storage/parquet/footer.c storage/parquet/footer.h
libstorage_a_SOURCES += storage/parquet/format.c storage/parquet/format.h
libstorage_a_SOURCES += storage/parquet/group_reader.c storage/parquet/group_reader.h
libstorage_a_SOURCES += storage/parquet/pages.c storage/parquet/pages.h
libstorage_a_SOURCES += storage/parquet/plain_values.c storage/parquet/plain_values.h
libstorage_a_SOURCES += storage/parquet/runs.c storage/parquet/runs.h
libstorage_a_SOURCES += storage/parquet/schema.c storage/parquet/schema.h
libstorage_a_SOURCES += storage/parquet/source.c storage/parquet/source.h
libstorage_a_SOURCES += storage/parquet/spreading.c storage/parquet/spreading.h
libstorage_a_SOURCES += storage/parquet/thrift.c storage/parquet/thrift.h
libstorage_a_SOURCES += storage/parquet/transcoding.c storage/parquet/transcoding.h
libstorage_a_SOURCES += storage/parquet/widening.c storage/parquet/widening.h

libstorage_a_SOURCES += storage/parquet/write/bit_packing.c storage/parquet/write/bit_packing.h
libstorage_a_SOURCES += storage/parquet/write/column_values.c storage/parquet/write/column_values.h
libstorage_a_SOURCES += storage/parquet/write/dictionaries.c storage/parquet/write/dictionaries.h
libstorage_a_SOURCES += storage/parquet/write/encoder.c storage/parquet/write/encoder.h
libstorage_a_SOURCES += storage/parquet/write/pages.c storage/parquet/write/pages.h
libstorage_a_SOURCES += storage/parquet/write/schema.c storage/parquet/write/schema.h
libstorage_a_SOURCES += storage/parquet/write/statistics.c storage/parquet/write/statistics.h

EXTRA_DIST += storage/parquet/README.md
