#include "storage/csv/csv_shape.h"

#include "common/types/scanner.h"
#include "storage/csv/csv_spelling.h"

enum { FIRST_BYTES = 16 * 1024, ENOUGH_ROWS = 8, GROWTH = 4 };

/* Spreadsheets take a first line of sep=; for the delimiter. */
static Status take_separator_line(CsvHead *head, CsvRequest *request, CsvShape *out, Error *err)
{
    TRY(csv_head_extend(head, FIRST_BYTES, err));
    Text text = csv_head_text(head);
    if (request->rules.is_strict || request->header == CSV_HEADER_ABSENT ||
        !scan_prefix(&text, "sep=") || text.length < 2 || strchr(",;|\t", text.bytes[0]) == NULL ||
        (text.bytes[1] != '\n' && text.bytes[1] != '\r'))
        return STATUS_OK;
    if (request->syntax.delimiter == 0)
        request->syntax.delimiter = text.bytes[0];
    out->title_rows++;
    return csv_head_skip_line(head, err);
}

static Status read_grid(Arena *arena, const CsvRequest *request, CsvHead *head, CsvGrid *out,
                        Error *err)
{
    for (size_t length = FIRST_BYTES;; length *= GROWTH) {
        TRY(csv_head_extend(head, length, err));
        const bool is_whole = csv_head_is_whole(head);
        TRY(csv_choose_dialect(arena, request, csv_head_text(head), is_whole, out, err));
        const size_t enough =
            length < CSV_RECORD_MAX_BYTES / ENOUGH_ROWS / GROWTH ? ENOUGH_ROWS : 1;
        if (is_whole || out->rows.count >= enough || length >= CSV_RECORD_MAX_BYTES)
            return STATUS_OK;
    }
}

static bool is_empty_below(const CsvGrid *grid, const CsvGridRow *header, size_t column)
{
    const CsvGridRow *end = grid->rows.items + grid->rows.count;
    for (const CsvGridRow *row = header + 1; row < end; row++) {
        if (column < row->used_count && row->cells[column].length > 0)
            return false;
    }
    return header + 1 < end;
}

/* A last field without a name or any value is only a trailing separator. After a column that has no
 * values either, a query cannot tell, and keeps it. */
static size_t header_width(const CsvRequest *request, const CsvGrid *grid, const CsvGridRow *header)
{
    size_t width = MAX(header->used_count, (size_t)1);
    for (const CsvGridRow *row = header + 1; row < grid->rows.items + grid->rows.count; row++)
        width = MAX(width, MIN(row->used_count, header->cell_count));
    const bool may_be_column = request->targets.count == 0 && width < header->cell_count &&
                               is_empty_below(grid, header, width - 1) &&
                               header[1].cell_count > width;
    return width + may_be_column;
}

static size_t data_width(const CsvRequest *request, const CsvGrid *grid)
{
    const CsvGridRow *first = csv_first_row(grid);
    const size_t usual = csv_usual_width(grid);
    if (request->targets.count > 0)
        return request->targets.count;
    if (first == NULL)
        return MAX(request->names.count, (size_t)1);
    if (request->names.count > usual && csv_row_fits(first, request->names.count))
        return request->names.count;
    const bool is_usual = csv_row_fits(first, usual) || request->rules.skips_bad_rows ||
                          request->rules.pads_short_rows;
    return is_usual ? usual : first->cell_count;
}

/* Where every text starts with a space, that may be the text's own. */
static bool shows_separator_spaces(const CsvRequest *request, const CsvGrid *grid,
                                   const CsvGridRow *header)
{
    if (header != NULL && header->spaced_count > 0)
        return true;
    FOR_EACH (row, &grid->rows) {
        for (size_t column = 1; row->spaced_count > 0 && column < row->used_count; column++) {
            const bool is_for_text = column < request->targets.count &&
                                     type_class(request->targets.items[column].type) == CLASS_TEXT;
            if (!is_for_text && csv_looks_typed(&request->rules, row->cells[column]))
                return true;
        }
    }
    return false;
}

static Text prelude_through(Text text, const CsvGridRow *row)
{
    Text rest = text_after(text, (size_t)(row->text.bytes - text.bytes) + row->text.length);
    (void)scan_byte(&rest, '\r');
    (void)scan_byte(&rest, '\n');
    return (Text){text.bytes, text.length - rest.length};
}

Status csv_find_shape(Arena *arena, const CsvRequest *request, CsvNames *targets, CsvHead *head,
                      CsvShape *out, Error *err)
{
    *out = (CsvShape){0};
    CsvRequest stated = *request;
    TRY(take_separator_line(head, &stated, out, err));
    CsvGrid grid;
    TRY(read_grid(arena, &stated, head, &grid, err));
    const Text text = csv_head_text(head);
    out->syntax = grid.syntax;
    out->header = csv_find_header(&stated, targets, &grid);
    out->syntax.skips_spaces &=
        request->syntax.skips_spaces || shows_separator_spaces(request, &grid, out->header);
    /* Empty rows count for COPY, and a quote that never closes is for the reader to refuse. */
    out->is_empty = csv_head_is_whole(head) && grid.fault_count == 0 &&
                    (request->targets.count > 0 ? text.length == 0 : csv_first_row(&grid) == NULL);
    if (out->header == NULL) {
        const size_t count = csv_count_titles(&stated, &grid);
        out->prelude =
            count > 0 ? prelude_through(text, &grid.rows.items[count - 1]) : (Text){text.bytes, 0};
        out->title_rows += count;
        grid.rows.items += count;
        grid.rows.count -= count;
        out->field_count = (uint32_t)data_width(request, &grid);
        return STATUS_OK;
    }
    out->is_header_guessed = csv_header_is_guess(&stated, &grid, out->header);
    out->prelude = prelude_through(text, out->header);
    out->field_count = (uint32_t)header_width(request, &grid, out->header);
    out->title_rows += (size_t)(out->header - grid.rows.items);
    return STATUS_OK;
}
