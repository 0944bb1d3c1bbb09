#include "coordinator/shell/table_format.h"

#include "common/types/format.h"
#include "common/types/type_rules.h"

#include <utf8proc.h>

enum {
    PAGE_ROWS = 10000,
    MAX_PADDED_WIDTH = 200 /* a longer value sticks out, rather than widening every row */
};

size_t display_width(Text text)
{
    size_t width = 0;
    for (size_t offset = 0; offset < text.length;) {
        utf8proc_int32_t character = 0;
        const utf8proc_ssize_t length =
            utf8proc_iterate((const utf8proc_uint8_t *)text.bytes + offset,
                             (utf8proc_ssize_t)(text.length - offset), &character);
        width += length > 1 ? (size_t)utf8proc_charwidth(character) : 1;
        offset += length > 1 ? (size_t)length : 1;
    }
    return width;
}

/* Control characters are spelled out: they would break the layout, or command the terminal. */
static Text printable(Arena *arena, Text text)
{
    static const char *const escapes[' '] = {['\t'] = "\\t", ['\n'] = "\\n", ['\r'] = "\\r"};
    Buffer spelled = {0};
    size_t copied = 0;
    for (size_t offset = 0; offset < text.length; offset++) {
        const unsigned char byte = (unsigned char)text.bytes[offset];
        if (byte >= ' ')
            continue;
        buffer_append(&spelled, text.bytes + copied, offset - copied);
        if (escapes[byte] != NULL)
            buffer_append_string(&spelled, escapes[byte]);
        else
            buffer_format(&spelled, "\\x%02x", byte);
        copied = offset + 1;
    }
    if (copied > 0) {
        buffer_append(&spelled, text.bytes + copied, text.length - copied);
        text = (Text){spelled.bytes, spelled.length};
    }
    text = text_copy(arena, text);
    buffer_destroy(&spelled);
    return text;
}

static void append_repeated(Buffer *out, char byte, size_t count)
{
    if (count > 0)
        memset(buffer_extend(out, count), byte, count);
}

static void append_row(Buffer *out, const ResultColumns *columns, const size_t *widths,
                       const Text *cells)
{
    for (size_t column = 0; column < columns->count; column++) {
        const size_t width = display_width(cells[column]);
        const size_t padding = widths[column] - MIN(width, widths[column]);
        const size_t before = type_is_number(columns->types[column]) ? padding : 0;
        buffer_append_string(out, column == 0 ? " " : " | ");
        append_repeated(out, ' ', before);
        buffer_append(out, cells[column].bytes, cells[column].length);
        if (column + 1 < columns->count)
            append_repeated(out, ' ', padding - before);
    }
    buffer_append_string(out, "\n");
}

static void widen(size_t *widths, const Text *cells, size_t count)
{
    for (size_t column = 0; column < count; column++) {
        const size_t width = display_width(cells[column]);
        widths[column] = MAX(widths[column], MIN(width, (size_t)MAX_PADDED_WIDTH));
    }
}

static void append_heading(Buffer *out, const ResultColumns *columns, size_t *widths, Arena *arena)
{
    Text *names = ARENA_ARRAY(arena, Text, columns->count);
    for (size_t column = 0; column < columns->count; column++)
        names[column] = printable(arena, text_of(columns->names[column]));
    widen(widths, names, columns->count);
    append_row(out, columns, widths, names);
    for (size_t column = 0; column < columns->count; column++) {
        append_repeated(out, '-', widths[column] + 2);
        buffer_append_string(out, column + 1 < columns->count ? "+" : "\n");
    }
}

void table_format_flush(TableFormat *table, Buffer *out, const ResultColumns *columns)
{
    const bool is_first_page = table->widths.length == 0;
    buffer_pad(&table->widths, columns->count * sizeof(size_t));
    size_t *widths = (size_t *)table->widths.bytes;
    for (size_t first = 0; first < table->cells.count; first += columns->count)
        widen(widths, &table->cells.items[first], columns->count);
    if (is_first_page)
        append_heading(out, columns, widths, &table->page_arena);
    for (size_t first = 0; first < table->cells.count; first += columns->count)
        append_row(out, columns, widths, &table->cells.items[first]);
    memset(&table->cells, 0, sizeof table->cells);
    arena_reset(&table->page_arena);
}

void table_format_batch(TableFormat *table, Buffer *out, const ResultColumns *columns,
                        const Batch *batch)
{
    for (size_t row = 0; row < batch->row_count; row++) {
        for (size_t column = 0; column < columns->count; column++) {
            char space[FORMAT_MAX_BYTES];
            const Value value = vector_value(&batch->columns[column], row);
            const Text text =
                value.is_null
                    ? text_of("NULL")
                    : format_printable(&table->page_arena, columns->types[column], value, space);
            LIST_APPEND(&table->page_arena, &table->cells, printable(&table->page_arena, text));
        }
    }
    if (table->cells.count >= PAGE_ROWS * columns->count)
        table_format_flush(table, out, columns);
}

void table_format_destroy(TableFormat *table)
{
    arena_destroy(&table->page_arena);
    buffer_destroy(&table->widths);
    *table = (TableFormat){0};
}
