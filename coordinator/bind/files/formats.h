/* formats.h: the registry of file formats. A format is one row, and the functions that it names. */
#pragma once
#include "coordinator/bind/files/file_options.h"
#include "proto/source_files.h"

typedef struct FileRead {
    SourceFileList files; /* none for the client's COPY FROM STDIN */
    FileOptions *options; /* the format takes its own */
    const char *alias;    /* for the plan */
    int32_t position;
    bool is_text_format; /* the client sends PostgreSQL's, which is then made CSV */
    /* For COPY FROM, the columns to fill; else NULL. The format may take its names and types from
     * them. Its columns are then matched to them as target_matching.h says, and cast. */
    const TableColumnList *targets;
} FileRead;

typedef struct FileRows {
    Relation relation;
    /* A text column beside the relation's: the `name` of each row's file, constant in a batch. The
     * file-name column and those of key=value folders are made from it. */
    ColumnId file_name;
    ColumnList partial_columns; /* those of the relation that some file lacks */
} FileRows;

typedef struct FileFormat {
    const char *name;       /* for FORMAT, in lower case */
    const char *functions;  /* that read it, with bars between */
    const char *extensions; /* likewise, without the dot; they may be followed by .gz or .zst */
    const char *magic;      /* how its files start, or NULL */
    /* NULL if it cannot be read. */
    Status (*bind_read)(Binder *binder, const FileRead *read, FileRows *out);
    Status (*bind_write)(FileOptions *options, ExportNode *node);
} FileFormat;

/* These give NULL if there is none. */
const FileFormat *file_format_named(const char *name);
const FileFormat *file_format_of_function(const char *name);
const FileFormat *file_format_of_path(const char *path);
const FileFormat *file_format_of_head(Text head);
