/* table_format.h: rows in aligned columns, for people. Rows are held a page at a time, so memory is
 * bounded; a later page may have wider columns. */
#pragma once
#include "common/buffer.h"
#include "coordinator/result.h"

/* Zeroed, it is ready. */
typedef struct TableFormat {
    Arena page_arena;
    LIST(Text) cells; /* of the page, row by row */
    Buffer widths;    /* size_t, by column; empty before the first page */
} TableFormat;

void table_format_batch(TableFormat *table, Buffer *out, const ResultColumns *columns,
                        const Batch *batch);
/* Appends the rows that are held. */
void table_format_flush(TableFormat *table, Buffer *out, const ResultColumns *columns);
/* Leaves it ready for another result. */
void table_format_destroy(TableFormat *table);

/* The terminal cells that the text takes. */
size_t display_width(Text text);
