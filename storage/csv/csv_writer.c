#include "storage/csv/csv_writer.h"

#include "common/types/format.h"
#include "storage/csv/text_format.h"

#include <limits.h>

/* Few enough that the texts of all the columns stay in the cache. */
enum { PIECE_ROWS = 512 };

typedef struct Writer {
    const CsvOptions *options;
    Text null_text;
    bool needs_quotes[UCHAR_MAX + 1]; /* by byte */
    bool may_quote_numbers;           /* the dialect gives meaning to a byte that they use */
    Arena arena;
} Writer;

static Writer writer_create(const CsvOptions *options)
{
    Writer writer = {.options = options, .null_text = text_of(options->null_text)};
    const char *special = options->is_text_format ? "\\\b\f\n\r\t\v" : "\n\r";
    for (; *special != '\0'; special++)
        writer.needs_quotes[(unsigned char)*special] = true;
    writer.needs_quotes[(unsigned char)options->delimiter] = true;
    writer.needs_quotes[(unsigned char)options->quote] = !options->is_text_format;
    writer.may_quote_numbers = strchr(",;|\t", options->delimiter) == NULL ||
                               options->quote != '"' ||
                               (writer.null_text.length > 0 && !options->is_text_format);
    return writer;
}

static bool needs_quotes(const Writer *writer, Text text)
{
    bool is_needed = text.length == 0 || text_equal(text, writer->null_text) ||
                     (writer->options->is_for_client && text_equal(text, text_of(COPY_END_MARKER)));
    for (size_t at = 0; at < text.length; at++)
        is_needed |= writer->needs_quotes[(unsigned char)text.bytes[at]];
    return is_needed;
}

static Text quote_if_needed(Writer *writer, Text text)
{
    if (!needs_quotes(writer, text))
        return text;
    const CsvOptions *options = writer->options;
    if (options->is_text_format)
        return text_format_escape(&writer->arena, text, options->delimiter);
    char *bytes = arena_allocate(&writer->arena, 2 * text.length + 2);
    size_t length = 0;
    bytes[length++] = options->quote;
    for (size_t at = 0; at < text.length; at++) {
        if (text.bytes[at] == options->quote || text.bytes[at] == options->escape)
            bytes[length++] = options->escape;
        bytes[length++] = text.bytes[at];
    }
    bytes[length++] = options->quote;
    return (Text){bytes, length};
}

static void format_values(Arena *arena, const Vector *vector, Type type, size_t count, Text *out)
{
    char *space = arena_allocate(arena, count * FORMAT_MAX_BYTES);
    const bool is_real = vector->form == FORM_REAL;
    const double *reals = is_real ? vector_reals(arena, vector, count) : NULL;
    const Int128 *exacts = is_real ? NULL : vector_integers(arena, vector, count, sizeof(Int128));
    const uint8_t *nulls = vector_nulls(arena, vector, count);
    for (size_t row = 0; row < count; row++) {
        if (nulls != NULL && nulls[row] != 0) {
            out[row] = text_of("");
            continue;
        }
        const Value value = is_real ? (Value){.real = reals[row]} : (Value){.exact = exacts[row]};
        out[row] = format_value(type, value, space + row * FORMAT_MAX_BYTES);
    }
}

/* Each field as it is written. */
static void column_fields(Writer *writer, const Vector *vector, Type type, size_t count, Text *out)
{
    const bool is_text = vector_class(vector) == CLASS_TEXT;
    if (is_text)
        vector_copy_texts(vector, count, out);
    else
        format_values(&writer->arena, vector, type, count, out);
    if (type.id == TYPE_BINARY)
        for (size_t row = 0; row < count; row++)
            out[row] = format_printable(&writer->arena, type, (Value){.text = out[row]},
                                        (char[FORMAT_MAX_BYTES]){0});
    if (type.id == TYPE_BOOLEAN && writer->options->is_for_client)
        for (size_t row = 0; row < count; row++)
            out[row].length = 1;
    const uint8_t *nulls = vector_nulls(&writer->arena, vector, count);
    for (size_t row = 0; row < count; row++) {
        if (nulls != NULL && nulls[row] != 0)
            out[row] = writer->null_text;
        else if (is_text || writer->may_quote_numbers)
            out[row] = quote_if_needed(writer, out[row]);
    }
}

/* `fields` holds one column after another. `line_ends` may be NULL. */
static void write_lines(Buffer *out, char delimiter, const Text *fields, size_t column_count,
                        size_t row_count, size_t *line_ends)
{
    if (column_count == 0)
        return;
    size_t bytes = 0;
    for (size_t index = 0; index < column_count * row_count; index++)
        bytes += fields[index].length + 1;
    char *next = buffer_extend(out, bytes);
    for (size_t row = 0; row < row_count; row++) {
        for (size_t column = 0; column < column_count; column++) {
            const Text field = fields[column * row_count + row];
            next = mempcpy(next, field.bytes, field.length);
            *next++ = delimiter;
        }
        next[-1] = '\n';
        if (line_ends != NULL)
            line_ends[row] = (size_t)(next - out->bytes);
    }
}

void csv_write_header(Buffer *out, const CsvOptions *options, const char *const *names,
                      size_t count)
{
    Writer writer = writer_create(options);
    Text *fields = ARENA_ARRAY(&writer.arena, Text, count);
    for (size_t column = 0; column < count; column++)
        fields[column] = quote_if_needed(&writer, text_of(names[column]));
    write_lines(out, options->delimiter, fields, count, 1, NULL);
    arena_destroy(&writer.arena);
}

void csv_write_batch(Buffer *out, const CsvOptions *options, const Batch *batch, const Type *types)
{
    csv_write_lines(out, options, batch, types, NULL);
}

void csv_write_lines(Buffer *out, const CsvOptions *options, const Batch *batch, const Type *types,
                     size_t *line_ends)
{
    Writer writer = writer_create(options);
    for (size_t first = 0; first < batch->row_count; first += PIECE_ROWS) {
        const size_t count = MIN(batch->row_count - first, (size_t)PIECE_ROWS);
        arena_reset(&writer.arena);
        Text *fields = ARENA_ARRAY(&writer.arena, Text, batch->column_count * count);
        for (size_t column = 0; column < batch->column_count; column++) {
            const Vector piece = vector_slice(&batch->columns[column], first);
            column_fields(&writer, &piece, types[column], count, fields + column * count);
        }
        write_lines(out, options->delimiter, fields, batch->column_count, count,
                    line_ends != NULL ? line_ends + first : NULL);
    }
    arena_destroy(&writer.arena);
}
