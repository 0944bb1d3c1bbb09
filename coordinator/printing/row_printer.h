/* row_printer.h: how one kind of client gets its rows: printed a piece at a time, and delivered. */
#pragma once
#include "common/buffer.h"
#include "coordinator/result.h"

typedef struct ResultPiece {
    const ResultColumns *columns; /* only their count, names and types */
    Batch batch;
    uint64_t earlier_rows; /* of the result */
} ResultPiece;

typedef struct RowPrinter {
    void *context;
    /* `out` is empty. Several threads call this at once, even after the statement has failed, so it
     * reads nothing of the statement's but the piece. */
    Status (*print)(const void *context, const ResultPiece *piece, Buffer *out, Error *err);
    /* Gets what `print` made of each piece, in order, on the session's thread, and may take it. */
    Status (*deliver)(void *context, Buffer *printed, Error *err);
    uint64_t cpu_count; /* the parameter; 0 for the cores that the session's thread may run on */
    /* The client parses each row, which costs as much as printing it, so it is left a core. */
    bool has_busy_client;
} RowPrinter;
