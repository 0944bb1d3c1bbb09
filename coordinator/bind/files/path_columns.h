/* path_columns.h: the columns that come from a file's name, and not from its contents. */
#pragma once
#include "coordinator/bind/files/formats.h"

typedef struct PathColumns {
    TableColumnList keys; /* of key=value folders, each with the type that fits all its values */
    bool are_keys_asked_for;
    const char *file_name; /* the name of that column */
    bool shows_file_name;  /* in SELECT * too */
} PathColumns;

/* Takes the options that bear on them. */
MUST_CHECK Status path_columns_find(FileOptions *options, const SourceFileList *files,
                                    PathColumns *out);
/* Adds those that the files do not have among their own columns, and fills in a key for the files
 * that lack its column. */
MUST_CHECK Status path_columns_add(Binder *binder, const PathColumns *columns, int32_t position,
                                   FileRows *rows);
