libstorage_a_SOURCES += storage/parquet/format.c storage/parquet/format.h
libstorage_a_SOURCES += storage/parquet/thrift.c storage/parquet/thrift.h storage/parquet/varint.h
