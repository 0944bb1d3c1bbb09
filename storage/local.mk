libstorage_a_SOURCES =
nodist_libstorage_a_SOURCES =

include storage/catalog/local.mk
include storage/csv/local.mk
libstorage_a_SOURCES += storage/database.h storage/extent_reader.h storage/table.h
libstorage_a_SOURCES += storage/chunk.c storage/chunk.h
libstorage_a_SOURCES += storage/chunk_builder.c storage/chunk_builder.h
libstorage_a_SOURCES += storage/column_facts.c storage/column_facts.h
libstorage_a_SOURCES += storage/commit_log.c storage/commit_log.h
libstorage_a_SOURCES += storage/data_file.c storage/data_file.h
libstorage_a_SOURCES += storage/database_lock.c storage/database_lock.h
libstorage_a_SOURCES += storage/extent_cache.c storage/extent_cache.h
libstorage_a_SOURCES += storage/format.c storage/format.h
libstorage_a_SOURCES += storage/sample.c storage/sample.h
libstorage_a_SOURCES += storage/sketch.c storage/sketch.h
libstorage_a_SOURCES += storage/table_writer.c storage/table_writer.h
libstorage_a_SOURCES += storage/chunk_numbers.c
libstorage_a_SOURCES += storage/chunk_text.c
libstorage_a_SOURCES += storage/database.c
libstorage_a_SOURCES += storage/extent_reader.c
libstorage_a_SOURCES += storage/database_state.h storage/transaction.c storage/transaction.h
libstorage_a_SOURCES += storage/cache_policy.c storage/cache_policy.h
libstorage_a_SOURCES += storage/load_report.c storage/load_report.h
libstorage_a_SOURCES += storage/stored_ids.c storage/stored_ids.h
libstorage_a_SOURCES += storage/summary.c storage/summary.h
libstorage_a_SOURCES += storage/table.c
libstorage_a_SOURCES += storage/transaction_commit.c storage/transaction_edit.c
libstorage_a_SOURCES += storage/transaction_state.h
EXTRA_DIST += storage/README.md
libstorage_a_SOURCES += storage/file_check.c storage/file_check.h
libstorage_a_SOURCES += storage/log_frame.c storage/log_frame.h
libstorage_a_SOURCES += storage/retention.c storage/retention.h
libstorage_a_SOURCES += storage/temporary_directory.c storage/temporary_directory.h
libstorage_a_SOURCES += storage/database_open.c storage/group_commit.c storage/group_commit.h
libstorage_a_SOURCES += storage/temporary_objects.c storage/temporary_objects.h
libstorage_a_SOURCES += storage/file_usage.c storage/file_usage.h
libstorage_a_SOURCES += storage/entry_fields.c storage/entry_fields.h
libstorage_a_SOURCES += storage/file_link.c storage/file_link.h
include storage/files/local.mk
include storage/parquet/local.mk
include storage/export/local.mk
include storage/parquet/write/local.mk
include storage/encoding/local.mk
libstorage_a_SOURCES += storage/loaded_chunk.c storage/loaded_chunk.h
