/* metadata.h: file descriptions and catalog records, to and from stored.proto. */
#pragma once
#include "storage/contents.h"
#include "storage/database.h"

/* What a load says about one data file. */
typedef struct FileDescription {
    Contents contents;   /* without facts */
    Buffer sequences;    /* a uint64_t per extent, never falling: its place in the input */
    Buffer extent_facts; /* a ColumnFacts per extent and column */
} FileDescription;

Text file_description_pack(Arena *arena, const FileDescription *description);
/* Adds the files of one load to the contents, with their extents in the order of the input. */
MUST_CHECK Status file_descriptions_merge(Arena *scratch, const Text *files, size_t count,
                                          Contents *contents, Error *err);

/* One commit, as the catalog's log holds it. */
typedef struct ChangeRecord {
    ChangeKind kind;
    const char *table_name;
    TableColumnList columns;
    size_t column_count;                     /* of its rows */
    const struct Stored__Contents *contents; /* for change_record_add_rows */
} ChangeRecord;

/* `rows` stands in for change->files. */
Text change_record_pack(Arena *arena, const TableChange *change, const Contents *rows);
/* False if the bytes are no such record. */
bool change_record_unpack(Arena *arena, Text bytes, ChangeRecord *out);
/* Appends the record's rows to contents that have as many columns. */
void change_record_add_rows(const ChangeRecord *record, Contents *contents);
