libstorage_a_SOURCES += storage/export/encoder.c storage/export/encoder.h
libstorage_a_SOURCES += storage/export/json_writer.c storage/export/json_writer.h
libstorage_a_SOURCES += storage/export/line_writer.c storage/export/line_writer.h
libstorage_a_SOURCES += storage/export/text_encoder.c storage/export/text_encoder.h
