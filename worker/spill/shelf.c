#include "worker/spill/shelf.h"

enum {
    PIECE_ROWS = 1 << 15,
    PIECE_BYTES = 2 << 20,
    LEAST_PIECES_IN_SHARE = 8,
    /* Pieces are cheap to spill, so they leave most of the room to steps for which that is dear. */
    KEPT_SHARE = 3
};

void shelf_destroy(Shelf *shelf)
{
    spill_file_destroy(shelf->file);
    shelf->file = NULL;
}

bool shelf_is_due(const Shelf *shelf, const RowBuffer *rows)
{
    const size_t own_share = work_area_share(shelf->area) / shelf->op->team_size;
    return row_buffer_row_count(rows) >= PIECE_ROWS ||
           row_buffer_bytes(rows) > MIN(own_share / LEAST_PIECES_IN_SHARE, (size_t)PIECE_BYTES);
}

static bool has_room_for(const Shelf *shelf, size_t bytes)
{
    const size_t share = work_area_share(shelf->area);
    return !work_area_is_over(shelf->area, bytes + share - share / KEPT_SHARE);
}

Status shelf_put(Shelf *shelf, Server *server, RowBuffer **rows, Piece *out, Error *err)
{
    Arena arena = {0};
    const Batch view = row_buffer_view(*rows, &arena);
    const size_t bytes = row_buffer_memory(*rows);
    Status status = STATUS_OK;
    *out = (Piece){.row_count = view.row_count};
    if (has_room_for(shelf, bytes) || view.row_count > BATCH_MAX_ROWS) {
        work_area_add(shelf->area, (int64_t)bytes);
        out->rows = *rows;
        *rows = row_buffer_create(view.column_count);
    } else {
        if (shelf->file == NULL)
            shelf->file = spill_file_create(shelf->op);
        status = spill_write_batch(shelf->file, server, &view, &out->block, err);
        if (status == STATUS_OK)
            row_buffer_clear(*rows);
    }
    arena_destroy(&arena);
    return status;
}

Status shelf_add(Shelf *shelf, Server *server, RowBuffer **rows, Arena *arena, PieceList *list,
                 Error *err)
{
    if (row_buffer_row_count(*rows) == 0)
        return STATUS_OK;
    Piece piece;
    TRY(shelf_put(shelf, server, rows, &piece, err));
    LIST_APPEND(arena, list, piece);
    return STATUS_OK;
}

Status piece_read(const Piece *piece, Server *server, Arena *arena, Batch *out, Error *err)
{
    if (piece->rows == NULL)
        return spill_read_batch(piece->block, server, arena, out, err);
    *out = row_buffer_view(piece->rows, arena);
    return STATUS_OK;
}

Status piece_take(Piece *piece, WorkArea *area, Server *server, RowBuffer **out, Error *err)
{
    if (piece->rows != NULL) {
        work_area_add(area, -(int64_t)row_buffer_memory(piece->rows));
        row_buffer_destroy(*out);
        *out = piece->rows;
        *piece = (Piece){0};
        return STATUS_OK;
    }
    Arena arena = {0};
    Batch rows;
    const Status status = piece_read(piece, server, &arena, &rows, err);
    if (status == STATUS_OK)
        row_buffer_append(*out, &rows);
    arena_destroy(&arena);
    piece_discard(piece, area);
    return status;
}

void piece_discard(Piece *piece, WorkArea *area)
{
    if (piece->rows != NULL)
        work_area_add(area, -(int64_t)row_buffer_memory(piece->rows));
    else
        spill_discard(piece->block);
    row_buffer_destroy(piece->rows);
    *piece = (Piece){0};
}

void pieces_destroy(const PieceList *pieces)
{
    FOR_EACH (piece, pieces)
        row_buffer_destroy(piece->rows);
}
