#include "storage/csv/csv_grid.h"

enum {
    MOST_ROWS = 128,
    /* A file of very many columns is judged by fewer rows. */
    ENOUGH_CELLS = 64 * 1024
};

static Text read_cell(Arena *arena, Text field, CsvGrid *grid)
{
    Text cell = csv_skip_spaces(grid->syntax, field);
    if (cell.length > 0 && cell.bytes[0] == grid->syntax.quote) {
        grid->quoted_count++;
        grid->fault_count += !csv_unquote(grid->syntax, arena, cell, &cell);
    }
    return csv_trim(cell);
}

/* `start` is where the piece's bytes lie in the caller's text, which outlasts it. */
static void add_row(Arena *arena, const CsvPiece *piece, size_t record, const char *start,
                    CsvGrid *grid)
{
    const size_t count = MIN(csv_piece_field_count(piece, record), (size_t)CSV_MOST_FIELDS + 1);
    const Text text = csv_piece_record(piece, record);
    CsvGridRow row = {.text = {start + (text.bytes - piece->bytes), text.length},
                      .cells = ARENA_ARRAY(arena, Text, count),
                      .cell_count = count};
    for (size_t index = 0; index < count; index++) {
        Text field = csv_piece_field(piece, piece->record_starts[record] + index);
        field.bytes = start + (field.bytes - piece->bytes);
        row.cells[index] = read_cell(arena, field, grid);
        if (row.cells[index].length > 0) {
            row.filled_count++;
            row.used_count = index + 1;
        }
        if (index > 0 && field.length > 0 && field.bytes[0] != grid->syntax.quote)
            ++*(field.bytes[0] == ' ' ? &row.spaced_count : &row.unspaced_count);
    }
    LIST_APPEND(arena, &grid->rows, row);
}

static Status add_rows(Arena *arena, CsvRecords *records, Text text, CsvGrid *grid, Error *err)
{
    size_t cell_count = 0;
    CsvPiece piece = {0};
    for (size_t record = 0; grid->rows.count < MOST_ROWS && cell_count < ENOUGH_CELLS; record++) {
        if (record == piece.record_count) {
            TRY(csv_records_next(records, &piece, err));
            record = 0;
        }
        if (piece.record_count == 0)
            break;
        if (!csv_piece_is_line_feed(&piece, record))
            add_row(arena, &piece, record, text.bytes + piece.offset, grid);
        cell_count += csv_piece_field_count(&piece, record);
    }
    grid->fault_count += records->broken.kind != CSV_BREAK_NONE;
    return STATUS_OK;
}

Status csv_grid_make(Arena *arena, CsvSyntax syntax, Text text, bool is_whole, CsvGrid *out,
                     Error *err)
{
    *out = (CsvGrid){.syntax = syntax};
    const CsvRange range = {.end = text.length, .bytes = text.bytes, .is_cut = !is_whole};
    CsvRecords records = {0};
    Status status = csv_records_open(&records, syntax, range, CSV_AT_BOUNDARY, err);
    if (status == STATUS_OK)
        status = add_rows(arena, &records, text, out, err);
    csv_records_destroy(&records);
    return status;
}
