/* table_format.h: rows in aligned columns, for people. Rows are held a page at a time, so memory is
 * bounded; a later page may have wider columns. */
#pragma once
#include "common/buffer.h"
#include "coordinator/result.h"

/* Whether each value gets a line of its own. Automatic is where the columns cannot be made to fit.
 */
typedef enum { EXPANSION_AUTO, EXPANSION_ON, EXPANSION_OFF } Expansion;

/* The caller may set the first two fields, and zeroes the rest. */
typedef struct TableFormat {
    size_t screen_width; /* in which long values are wrapped; 0 for no limit */
    Expansion expansion; /* the first page settles an automatic one */

    Arena page_arena;
    LIST(Text) cells; /* of the page, row by row */
    Buffer widths;    /* size_t, by column; empty before the first page */
    Buffer spelled;
    uint64_t record_count;
} TableFormat;

void table_format_batch(TableFormat *table, Buffer *out, const ResultColumns *columns,
                        const Batch *batch);
/* Appends the rows that are held. */
void table_format_flush(TableFormat *table, Buffer *out, const ResultColumns *columns);
/* Leaves it zeroed. */
void table_format_destroy(TableFormat *table);
