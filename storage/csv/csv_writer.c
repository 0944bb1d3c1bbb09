#include "storage/csv/csv_writer.h"

#include "storage/csv/csv_ranges.h"
#include "storage/csv/text_format.h"

#include <ctype.h>
#include <limits.h>

/* With more, the commas outnumber any other delimiter that the fields are likely to hold. */
enum { MOST_FEW_COLUMNS = 3 };

typedef struct Dialect {
    const CsvOptions *options;
    Text null_text;
    char mark;                      /* the quote, or the text format's backslash */
    bool is_special[UCHAR_MAX + 1]; /* by byte: it needs quotes */
    bool may_quote_numbers;         /* the dialect gives meaning to a byte that they use */
    bool is_for_file, has_few_columns;
} Dialect;

static Dialect dialect_of(const CsvOptions *options)
{
    Dialect dialect = {.options = options, .null_text = text_of(options->null_text)};
    dialect.mark = (char)(options->is_text_format ? '\\' : options->quote);
    const char *special = options->is_text_format ? "\b\f\n\r\t\v" : "\n\r";
    for (; *special != '\0'; special++)
        dialect.is_special[(unsigned char)*special] = true;
    dialect.is_special[(unsigned char)options->delimiter] = true;
    dialect.is_special[(unsigned char)dialect.mark] = true;
    dialect.may_quote_numbers = strchr(",;|\t", options->delimiter) == NULL ||
                                options->quote != '"' ||
                                (dialect.null_text.length > 0 && !options->is_text_format);
    return dialect;
}

/* Whether a reader that infers the dialect might skip the field, split it or shorten it. */
static NEVER_INLINE bool misleads_inference(const Dialect *dialect, Text text)
{
    size_t blanks = 0;
    while (blanks < text.length && isblank((unsigned char)text.bytes[blanks]))
        blanks++;
    return blanks == text.length || text.bytes[0] == '\'' ||
           text_starts_with(text, text_of(CSV_BYTE_ORDER_MARK)) ||
           (dialect->has_few_columns && field_has_special(text, ',', ';', '|'));
}

static ALWAYS_INLINE bool may_mislead_inference(const Dialect *dialect, Text text)
{
    const unsigned char first = (unsigned char)text.bytes[0];
    const unsigned char last = (unsigned char)text.bytes[text.length - 1];
    return dialect->has_few_columns | (first == '\'') |
           (first == (unsigned char)CSV_BYTE_ORDER_MARK[0]) | (MAX(first, last) <= ' ');
}

static ALWAYS_INLINE bool needs_quotes(const Dialect *dialect, Text text)
{
    const CsvOptions *options = dialect->options;
    if (text.length == 0 || text_equal(text, dialect->null_text) ||
        (options->is_for_client && text_equal(text, text_of(COPY_END_MARKER))))
        return true;
    if (dialect->is_for_file && may_mislead_inference(dialect, text) &&
        misleads_inference(dialect, text))
        return true;
    if (!field_has_special(text, options->delimiter, dialect->mark, options->delimiter))
        return false;
    for (size_t at = 0; at < text.length; at++)
        if (dialect->is_special[(unsigned char)text.bytes[at]])
            return true;
    return false;
}

static Text quote(const CsvOptions *options, Arena *arena, Text text)
{
    if (options->is_text_format)
        return text_format_escape(arena, text, options->delimiter);
    const bool needs_escapes =
        field_has_special(text, options->quote, options->escape, options->quote);
    Text quoted = {arena_allocate(arena, (needs_escapes ? 2 : 1) * text.length + 2), 0};
    text_append(&quoted, &options->quote, 1);
    if (!needs_escapes)
        text_extend(&quoted, text);
    for (size_t at = 0; needs_escapes && at < text.length; at++) {
        if (text.bytes[at] == options->quote || text.bytes[at] == options->escape)
            text_append(&quoted, &options->escape, 1);
        text_append(&quoted, &text.bytes[at], 1);
    }
    text_append(&quoted, &options->quote, 1);
    return quoted;
}

static void escape_fields(const void *context, Arena *arena, Type type, Text *fields, size_t count)
{
    const Dialect *dialect = context;
    if (type.id == TYPE_BOOLEAN && dialect->options->is_for_client)
        for (size_t row = 0; row < count; row++)
            fields[row].length = 1;
    if (type_class(type) != CLASS_TEXT && !dialect->may_quote_numbers)
        return;
    for (size_t row = 0; row < count; row++)
        if (needs_quotes(dialect, fields[row]))
            fields[row] = quote(dialect->options, arena, fields[row]);
}

LineStyle csv_line_style(Arena *arena, const CsvOptions *options, const Type *types, size_t count,
                         bool is_for_file)
{
    Dialect dialect = dialect_of(options);
    /* Whoever chooses another dialect gives it to the reader too. */
    dialect.is_for_file = is_for_file && options->delimiter == ',' && options->quote == '"';
    dialect.has_few_columns = count <= MOST_FEW_COLUMNS;
    Text *before = ARENA_ARRAY(arena, Text, count);
    for (size_t column = 0; column < count; column++)
        before[column] = (Text){&options->delimiter, column > 0};
    return (LineStyle){.column_count = count,
                       .types = types,
                       .before = before,
                       .line_end = text_of(count > 0 ? "\n" : ""),
                       .null_text = dialect.null_text,
                       .escape = escape_fields,
                       .dialect = arena_copy(arena, &dialect, sizeof dialect)};
}

void csv_write_header(Buffer *out, const CsvOptions *options, const char *const *names,
                      size_t count)
{
    Arena arena = {0};
    Type *types = ARENA_ARRAY(&arena, Type, count);
    const Batch header = {ARENA_ARRAY(&arena, Vector, count), count, .row_count = 1};
    for (size_t column = 0; column < count; column++) {
        types[column] = type_of(TYPE_TEXT);
        header.columns[column] =
            vector_constant(&arena, CLASS_TEXT, (Value){.text = text_of(names[column])});
    }
    csv_write_batch(out, options, &header, types);
    arena_destroy(&arena);
}

void csv_write_batch(Buffer *out, const CsvOptions *options, const Batch *batch, const Type *types)
{
    csv_write_lines(out, options, batch, types, NULL);
}

void csv_write_lines(Buffer *out, const CsvOptions *options, const Batch *batch, const Type *types,
                     size_t *line_ends)
{
    Arena arena = {0};
    const LineStyle style = csv_line_style(&arena, options, types, batch->column_count, false);
    LineWriter *writer = line_writer_create(&style);
    line_writer_write(writer, batch, out, line_ends);
    line_writer_destroy(writer);
    arena_destroy(&arena);
}
