libstorage_a_SOURCES += storage/csv/csv_convert.c storage/csv/csv_convert.h
libstorage_a_SOURCES += storage/csv/csv_diagnosis.c storage/csv/csv_diagnosis.h
libstorage_a_SOURCES += storage/csv/csv_ranges.c storage/csv/csv_ranges.h
libstorage_a_SOURCES += storage/csv/csv_reader.c storage/csv/csv_reader.h
libstorage_a_SOURCES += storage/csv/csv_records.c storage/csv/csv_records.h
libstorage_a_SOURCES += storage/csv/csv_source.c storage/csv/csv_source.h
libstorage_a_SOURCES += storage/csv/csv_writer.c storage/csv/csv_writer.h
libstorage_a_SOURCES += storage/csv/text_format.c storage/csv/text_format.h
