/* shelf.h: rows that a step puts aside as they are, in pieces. A piece stays in memory while the
 * step's work area has plenty of room, and otherwise goes to disk. One server fills a shelf; any
 * may read or discard a piece. */
#pragma once
#include "common/vectors/row_buffer.h"
#include "worker/spill/spill_file.h"
#include "worker/spill/work_area.h"

typedef struct Piece {
    RowBuffer *rows; /* NULL if they are in the block */
    SpillBlock block;
    size_t row_count;
} Piece;
typedef LIST(Piece) PieceList;

/* Zeroed but for `op` and `area`, it is ready. */
typedef struct Shelf {
    Operator *op;
    WorkArea *area;
    SpillFile *file;
} Shelf;

/* After its pieces' rows. */
void shelf_destroy(Shelf *shelf);

/* Whether there are enough rows for a piece. */
bool shelf_is_due(const Shelf *shelf, const RowBuffer *rows);
/* Takes the rows, and leaves an empty buffer. A failure leaves them as they were. */
MUST_CHECK Status shelf_put(Shelf *shelf, Server *server, RowBuffer **rows, Piece *out, Error *err);
/* As shelf_put, to the end of a list, unless there are no rows. */
MUST_CHECK Status shelf_add(Shelf *shelf, Server *server, RowBuffer **rows, Arena *arena,
                            PieceList *list, Error *err);

/* *out refers to the piece, or to the arena. */
MUST_CHECK Status piece_read(const Piece *piece, Server *server, Arena *arena, Batch *out,
                             Error *err);
/* Moves its rows to an empty buffer, which may be replaced. It is then gone, after a failure too.
 */
MUST_CHECK Status piece_take(Piece *piece, WorkArea *area, Server *server, RowBuffer **out,
                             Error *err);
/* Gives its memory back to the area, or its block to the file system. */
void piece_discard(Piece *piece, WorkArea *area);
/* For when the area and the files are about to go too. */
void pieces_destroy(const PieceList *pieces);
