/* result_text.h: turns a result into the bytes that its client gets, in pieces of bounded size.
 * The session's thread prints a small result, and other cores join in once it has proved large. */
#pragma once
#include "coordinator/printing/print_ring.h"

/* The caller sets the first two fields and zeroes the rest. */
typedef struct ResultText {
    RowPrinter printer;
    ResultColumns columns;

    uint64_t row_count, estimated_bytes; /* so far */
    PrintRing *ring;
    Buffer printed;
    Arena scratch;
} ResultText;

MUST_CHECK Status result_text_add(ResultText *text, const Batch *batch, Error *err);
/* Delivers all that was added. */
MUST_CHECK Status result_text_flush(ResultText *text, Error *err);
/* Drops what has not been delivered, and zeroes it. The statement may have ended. */
void result_text_destroy(ResultText *text);
