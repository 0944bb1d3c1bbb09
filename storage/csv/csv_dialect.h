/* csv_dialect.h: finds the delimiter and the quoting under which a file's first rows agree best. */
#pragma once
#include "storage/csv/csv_grid.h"
#include "storage/csv/csv_request.h"

/* Keeps what the request states. *out is the text in the dialect that was chosen. */
MUST_CHECK Status csv_choose_dialect(Arena *arena, const CsvRequest *request, Text text,
                                     bool is_whole, CsvGrid *out, Error *err);

/* The fields that most rows of more than one have, less an empty one that ends them all. 1 if there
 * are no such rows. */
size_t csv_usual_width(const CsvGrid *grid);

/* Whether a row has that many fields, and no more but empty ones. */
static inline bool csv_row_fits(const CsvGridRow *row, size_t width)
{
    return row->used_count <= width && width <= row->cell_count;
}
