/* csv_table.h: some CSV files as one table, with the layout of each file and the columns of all.
 *
 * Types and spellings are first guessed from a sample. The reader refuses any value that belies the
 * guess, and csv_table_settle then replaces it with what all the rows say. */
#pragma once
#include "storage/csv/csv_request.h"

typedef struct CsvTable {
    CsvInput input;
    CsvConventions conventions;
    CsvFacts *facts; /* by column */
    bool is_settled; /* they are of every row */
    /* By column: most of its values are numbers or the like, so that text may come as a surprise.
     */
    bool *seems_typed;
    NameList notices;
} CsvTable;

/* Reads the start of every file, none of which is a pipe, and a sample of their rows. *out lives in
 * the arena, as the request and the files must. */
MUST_CHECK Status csv_table_open(Arena *arena, const CsvRequest *request,
                                 const SourceFileList *files, CsvTable *out, Error *err);

/* Takes the facts of all rows, by column. Returns whether any column has changed. */
bool csv_table_settle(CsvTable *table, const CsvFacts *facts);

/* Whether unread rows could change how the column is read. */
bool csv_table_doubts(const CsvTable *table, size_t ordinal);
/* Whether any file has the column. */
bool csv_table_has_column(const CsvTable *table, size_t ordinal);
