/* csv_grid.h: the first records of a file, as one dialect would read them. */
#pragma once
#include "storage/csv/csv_records.h"

/* A row that has more keeps just one more. */
enum { CSV_MOST_FIELDS = 64 * 1024 };

typedef struct CsvGridRow {
    Text text;   /* without its line end */
    Text *cells; /* without their quotes, and the blanks at their ends */
    size_t cell_count;
    size_t filled_count; /* of the cells that are not empty */
    size_t used_count;   /* up to the last of those */
    /* Of the cells after the first: those that start with a space, and those that could have. */
    size_t spaced_count, unspaced_count;
} CsvGridRow;

typedef struct CsvGrid {
    CsvSyntax syntax;
    LIST(CsvGridRow) rows;
    size_t quoted_count; /* of cells */
    size_t fault_count;  /* of quotes that are not closed, or that text follows */
} CsvGrid;

/* The grid refers to the text and the arena. Unless the text is the whole file, it may end
 * anywhere. */
MUST_CHECK Status csv_grid_make(Arena *arena, CsvSyntax syntax, Text text, bool is_whole,
                                CsvGrid *out, Error *err);
