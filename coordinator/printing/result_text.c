#include "coordinator/printing/result_text.h"

enum {
    FIELD_BYTES = 12, /* a typical number with its framing */
    PIECE_BYTES = 256 << 10,
    LARGE_RESULT_BYTES = 1 << 20 /* takes far longer to print than threads take to start */
};

static size_t *estimate_row_bytes(Arena *arena, const Batch *batch)
{
    size_t *sizes = ARENA_ARRAY(arena, size_t, batch->row_count);
    Text *texts = ARENA_ARRAY(arena, Text, batch->row_count);
    for (size_t row = 0; row < batch->row_count; row++)
        sizes[row] = FIELD_BYTES * batch->column_count;
    for (size_t column = 0; column < batch->column_count; column++) {
        if (vector_class(&batch->columns[column]) != CLASS_TEXT)
            continue;
        vector_copy_texts(&batch->columns[column], batch->row_count, texts);
        for (size_t row = 0; row < batch->row_count; row++)
            sizes[row] += texts[row].length;
    }
    return sizes;
}

static Status print_here(ResultText *text, const ResultPiece *piece, Error *err)
{
    const RowPrinter *printer = &text->printer;
    TRY(result_text_flush(text, err));
    text->printed.length = 0;
    TRY(printer->print(printer->context, piece, &text->printed, err));
    return printer->deliver(printer->context, &text->printed, err);
}

static Status add_piece(ResultText *text, Batch batch, size_t bytes, Error *err)
{
    const ResultPiece piece = {&text->columns, batch, text->row_count};
    const bool was_small = text->estimated_bytes < LARGE_RESULT_BYTES;
    text->row_count += batch.row_count;
    text->estimated_bytes += bytes;
    if (was_small && text->estimated_bytes >= LARGE_RESULT_BYTES)
        text->ring = print_ring_create(text->printer, &text->columns);
    /* The ring would hold several very long rows at once. */
    if (text->ring == NULL || bytes > (size_t)2 * PIECE_BYTES)
        return print_here(text, &piece, err);
    return print_ring_add(text->ring, &piece, err);
}

Status result_text_add(ResultText *text, const Batch *batch, Error *err)
{
    arena_reset(&text->scratch);
    const size_t *sizes = estimate_row_bytes(&text->scratch, batch);
    for (size_t first = 0, end = 0; first < batch->row_count; first = end) {
        size_t bytes = 0;
        while (end < batch->row_count && bytes < PIECE_BYTES)
            bytes += sizes[end++];
        TRY(add_piece(text, batch_slice(&text->scratch, batch, first, end - first), bytes, err));
    }
    return STATUS_OK;
}

Status result_text_flush(ResultText *text, Error *err)
{
    return text->ring != NULL ? print_ring_drain(text->ring, err) : STATUS_OK;
}

void result_text_destroy(ResultText *text)
{
    print_ring_destroy(text->ring);
    buffer_destroy(&text->printed);
    arena_destroy(&text->scratch);
    *text = (ResultText){0};
}
