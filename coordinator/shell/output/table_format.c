#include "coordinator/shell/output/table_format.h"

#include "common/types/format.h"
#include "common/types/type_rules.h"
#include "coordinator/shell/output/terminal.h"

#include <inttypes.h>

enum {
    PAGE_ROWS = 10000,
    MAX_PADDED_WIDTH = 200, /* off a screen, a longer value sticks out, and widens no other row */
    LEAST_WRAPPED_WIDTH = 12,
    MARGIN_WIDTH = 3 /* of each column: a blank on either side, and a bar */
};

/* The columns of one page. */
typedef struct Layout {
    size_t count;
    size_t *widths;
    bool *is_flush_right;
    bool wraps;
} Layout;

static Text printable(TableFormat *table, Text text)
{
    table->spelled.length = 0;
    append_printable(&table->spelled, text, SPELL_ALL_CONTROLS);
    return text_copy(&table->page_arena,
                     (Text){buffer_string(&table->spelled), table->spelled.length});
}

static void append_repeated(Buffer *out, char byte, size_t count)
{
    if (count > 0)
        memset(buffer_extend(out, count), byte, count);
}

/* Consumes what fits of a cell, up to a blank if one is near the end. */
static Text take_line(Text *cell, size_t width)
{
    const Text fitting = display_prefix(*cell, width);
    if (fitting.length == cell->length || cell->bytes[fitting.length] == ' ')
        return text_take(cell, fitting.length);
    const char *blank = memrchr(fitting.bytes, ' ', fitting.length);
    const size_t words = blank != NULL ? (size_t)(blank - fitting.bytes) + 1 : 0;
    return text_take(cell, 2 * words > fitting.length ? words : fitting.length);
}

/* Consumes one line of each cell, and says whether any goes on. Such a cell is marked with a +. */
static bool append_line(Buffer *out, const Layout *layout, Text *cells)
{
    bool goes_on = false;
    for (size_t column = 0; column < layout->count; column++) {
        Text *cell = &cells[column];
        const size_t width = layout->widths[column];
        const Text line = layout->wraps ? take_line(cell, width) : text_take(cell, cell->length);
        const size_t padding = width - MIN(display_width(line), width);
        const size_t before = layout->is_flush_right[column] ? padding : 0;
        buffer_append_string(out, column == 0 ? " " : "| ");
        append_repeated(out, ' ', before);
        buffer_append(out, line.bytes, line.length);
        if (column + 1 < layout->count || cell->length > 0) {
            append_repeated(out, ' ', padding - before);
            buffer_append_string(out, cell->length > 0 ? "+" : " ");
        }
        goes_on |= cell->length > 0;
    }
    buffer_append_string(out, "\n");
    return goes_on;
}

static void append_row(Buffer *out, const Layout *layout, Text *cells)
{
    while (append_line(out, layout, cells))
        continue;
}

static void append_rule(Buffer *out, const Layout *layout)
{
    for (size_t column = 0; column < layout->count; column++) {
        append_repeated(out, '-', layout->widths[column] + 2);
        buffer_append_string(out, column + 1 < layout->count ? "+" : "\n");
    }
}

static void widen(const TableFormat *table, size_t *widths, const Text *cells, size_t count)
{
    const size_t most = table->screen_width > 0 ? table->screen_width : MAX_PADDED_WIDTH;
    for (size_t column = 0; column < count; column++) {
        const size_t width = display_width(cells[column]);
        widths[column] = MAX(widths[column], MIN(width, most));
    }
}

static Layout create_layout(Arena *arena, const size_t *widths, size_t count)
{
    return (Layout){.count = count,
                    .widths = arena_copy(arena, widths, count * sizeof *widths),
                    .is_flush_right = ARENA_ZEROED(arena, bool, count)};
}

/* Narrows the widest of the columns that may wrap, until all fit. False if they cannot. */
static bool fit_screen(Layout *layout, const bool *may_wrap, size_t screen_width)
{
    size_t total = 0;
    for (size_t column = 0; column < layout->count; column++)
        total += layout->widths[column] + MARGIN_WIDTH;
    for (; total - 1 > screen_width; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < layout->count; column++)
            if (may_wrap[column] && (widest == NULL || layout->widths[column] > *widest))
                widest = &layout->widths[column];
        if (widest == NULL || *widest <= LEAST_WRAPPED_WIDTH)
            return false;
        --*widest;
    }
    return layout->wraps = true;
}

/* Only text and arrays are wrapped. Without `wraps`, the columns have their whole widths. */
static Layout lay_out_columns(TableFormat *table, const ResultColumns *columns)
{
    Arena *arena = &table->page_arena;
    const size_t *widths = (const size_t *)table->widths.bytes;
    Layout layout = create_layout(arena, widths, columns->count);
    bool *may_wrap = ARENA_ARRAY(arena, bool, columns->count);
    for (size_t column = 0; column < columns->count; column++) {
        layout.is_flush_right[column] = type_is_number(columns->types[column]);
        may_wrap[column] = type_class(columns->types[column]) == CLASS_TEXT;
    }
    if (table->screen_width > 0 && !fit_screen(&layout, may_wrap, table->screen_width))
        memcpy(layout.widths, widths, columns->count * sizeof *widths);
    return layout;
}

static void append_records(TableFormat *table, Buffer *out, const Text *names, size_t count)
{
    enum { NAME, VALUE, SIDES };
    size_t widths[SIDES] = {0};
    for (size_t column = 0; column < count; column++)
        widen(table, &widths[NAME], &names[column], 1);
    FOR_EACH (cell, &table->cells)
        widen(table, &widths[VALUE], cell, 1);
    Layout layout = create_layout(&table->page_arena, widths, SIDES);
    if (table->screen_width > 0)
        (void)fit_screen(&layout, (const bool[]){true, true}, table->screen_width);
    const size_t rule_width = layout.widths[NAME] + layout.widths[VALUE] + MARGIN_WIDTH + 2;
    for (size_t first = 0; first < table->cells.count; first += count) {
        const size_t start = out->length;
        buffer_format(out, "-[ RECORD %" PRIu64 " ]", ++table->record_count);
        append_repeated(out, '-', rule_width - MIN(out->length - start, rule_width));
        buffer_append_string(out, "\n");
        for (size_t column = 0; column < count; column++)
            append_row(out, &layout, (Text[]){names[column], table->cells.items[first + column]});
    }
}

void table_format_flush(TableFormat *table, Buffer *out, const ResultColumns *columns)
{
    const size_t count = columns->count;
    const bool is_first_page = table->widths.length == 0;
    buffer_pad(&table->widths, count * sizeof(size_t));
    size_t *widths = (size_t *)table->widths.bytes;
    Text *names = ARENA_ARRAY(&table->page_arena, Text, count);
    for (size_t column = 0; column < count; column++)
        names[column] = printable(table, text_of(columns->names[column]));
    widen(table, widths, names, count);
    for (size_t first = 0; first < table->cells.count; first += count)
        widen(table, widths, &table->cells.items[first], count);
    const Layout layout = lay_out_columns(table, columns);
    if (table->expansion == EXPANSION_AUTO)
        table->expansion = table->screen_width > 0 && !layout.wraps ? EXPANSION_ON : EXPANSION_OFF;

    if (table->expansion == EXPANSION_ON) {
        append_records(table, out, names, count);
    } else {
        if (is_first_page) {
            append_row(out, &layout, names);
            append_rule(out, &layout);
        }
        for (size_t first = 0; first < table->cells.count; first += count)
            append_row(out, &layout, &table->cells.items[first]);
    }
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
            LIST_APPEND(&table->page_arena, &table->cells, printable(table, text));
        }
    }
    if (table->cells.count >= PAGE_ROWS * columns->count)
        table_format_flush(table, out, columns);
}

void table_format_destroy(TableFormat *table)
{
    arena_destroy(&table->page_arena);
    buffer_destroy(&table->widths);
    buffer_destroy(&table->spelled);
    *table = (TableFormat){0};
}
