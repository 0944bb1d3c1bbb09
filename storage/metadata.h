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

/* Names are unique within a space. Each kind of entry has its own, after that of the tables. */
enum { SPACE_TABLES, SPACE_OF_FIRST_ENTRY_KIND };

/* One change, as the log holds it. An entry is only ever replaced or dropped. */
typedef struct ChangeRecord {
    ChangeKind kind;
    uint32_t space;
    const char *name;
    uint32_t id;       /* of the table or entry that it makes or alters */
    const char *value; /* of an entry; otherwise empty */
    TableColumnList columns;
    uint32_t degree;
    int64_t changed_at, analyzed_at;
    /* Set by unpacking. */
    size_t column_count;                     /* of its rows */
    const struct Stored__Contents *contents; /* for change_record_add_rows */
} ChangeRecord;

Text change_record_pack(Arena *arena, const ChangeRecord *record, const Contents *rows);
/* False if the bytes are no such record. */
bool change_record_unpack(Arena *arena, Text bytes, ChangeRecord *out);
/* Appends the record's rows to contents that have as many columns. */
void change_record_add_rows(const ChangeRecord *record, Contents *contents);

/* Changes that are made together or not at all. */
typedef struct CommitRecord {
    LIST(Text) changes; /* packed */
    uint32_t highest_id;
} CommitRecord;

Text commit_record_pack(Arena *arena, const CommitRecord *record);
bool commit_record_unpack(Arena *arena, Text bytes, CommitRecord *out);
