#include "storage/csv/text_format.h"

#include "storage/csv/csv_records.h"

#include <ctype.h>
#include <inttypes.h>

/* Each letter stands, after a backslash, for the control character below it. */
static const char escape_letters[] = "bfnrtv";
static const char escaped_controls[] = "\b\f\n\r\t\v";
enum { ESCAPE_COUNT = sizeof escape_letters - 1 };

Text text_format_escape(Arena *arena, Text value, char delimiter)
{
    char *bytes = arena_allocate(arena, 2 * value.length + 1);
    size_t length = 0;
    for (size_t at = 0; at < value.length; at++) {
        const char byte = value.bytes[at];
        const char *control = memchr(escaped_controls, byte, ESCAPE_COUNT);
        if (control != NULL || byte == '\\' || byte == delimiter)
            bytes[length++] = '\\';
        bytes[length++] =
            (char)(control != NULL ? escape_letters[control - escaped_controls] : byte);
    }
    return (Text){bytes, length};
}

static int digit_value(char digit)
{
    if (!isxdigit((unsigned char)digit))
        return INT8_MAX;
    return digit <= '9' ? digit - '0' : tolower(digit) - 'a' + 10;
}

static char take_number(Text *rest, int base, int max_digits)
{
    int value = 0;
    for (; max_digits > 0 && rest->length > 0 && digit_value(*rest->bytes) < base; max_digits--) {
        value = value * base + digit_value(*rest->bytes);
        *rest = text_after(*rest, 1);
    }
    return (char)value;
}

/* *rest starts just after a backslash. */
static char take_escape(Text *rest)
{
    const char first = *rest->bytes;
    if (digit_value(first) < 8)
        return take_number(rest, 8, 3);
    *rest = text_after(*rest, 1);
    if (first == 'x' && rest->length > 0 && digit_value(*rest->bytes) < 16)
        return take_number(rest, 16, 2);
    const char *letter = memchr(escape_letters, first, ESCAPE_COUNT);
    return (char)(letter != NULL ? escaped_controls[letter - escape_letters] : first);
}

static char *write_quoted(char *out, Text field)
{
    *out++ = '"';
    while (field.length > 0) {
        char byte = *field.bytes;
        field = text_after(field, 1);
        if (byte == '\\' && field.length > 0)
            byte = take_escape(&field);
        if (byte == '"')
            *out++ = '"';
        *out++ = byte;
    }
    *out++ = '"';
    return out;
}

static Status refuse_line(const TextConverter *converter, const char *reason, Error *err)
{
    return error_set(err, SQLSTATE_BAD_COPY_FILE_FORMAT, "STDIN, line %" PRIu64 ": %s",
                     converter->line_count + 1, reason);
}

/* Quotes also keep the CSV reader from passing over a blank field or a byte order mark. */
static Text first_field(Text line, char delimiter, bool *needs_quotes, bool *has_return)
{
    size_t length = 0;
    bool is_special = false;
    for (; length < line.length && line.bytes[length] != delimiter; length++) {
        const char byte = line.bytes[length];
        is_special |= byte == '\\' || byte == '"';
        *has_return |= byte == '\r';
        length += byte == '\\' && length + 1 < line.length;
    }
    *needs_quotes = is_special || length == 0 || *line.bytes == ' ' || *line.bytes == '\xef';
    return (Text){line.bytes, length};
}

static bool ends_in_backslash(Text text)
{
    size_t count = 0;
    while (count < text.length && text.bytes[text.length - count - 1] == '\\')
        count++;
    return count % 2 == 1;
}

static Status convert_line(TextConverter *converter, Text line, Buffer *csv, Error *err)
{
    if (line.length > 0 && line.bytes[line.length - 1] == '\r' &&
        !ends_in_backslash((Text){line.bytes, line.length - 1}))
        line.length--;
    if (converter->has_ended)
        return refuse_line(converter, "data follows the end marker " COPY_END_MARKER, err);
    converter->has_ended = text_equal(line, text_of(COPY_END_MARKER));
    if (converter->has_ended)
        return STATUS_OK;

    const CsvOptions *options = converter->options;
    const Text null_text = text_of(options->null_text);
    char *out = buffer_reserve(csv, 3 * (line.length + 1) + 1); /* if every field is a quote */
    bool has_return = false;
    for (size_t start = 0; start <= line.length;) {
        bool needs_quotes = false;
        const Text field =
            first_field(text_after(line, start), options->delimiter, &needs_quotes, &has_return);
        out = needs_quotes && !text_equal(field, null_text)
                  ? write_quoted(out, field)
                  : mempcpy(out, field.bytes, field.length);
        *out++ = options->delimiter;
        start += field.length + 1;
    }
    out[-1] = '\n';
    const size_t length = (size_t)(out - csv->bytes) - csv->length;
    if (memchr(buffer_extend(csv, length), '\0', length) != NULL) {
        (void)refuse_line(converter, "text cannot hold a zero byte", err);
        err->sqlstate = SQLSTATE_INVALID_ENCODING;
        return STATUS_FAILED;
    }
    return has_return ? refuse_line(converter, "a carriage return must be written as \\r", err)
                      : STATUS_OK;
}

Status text_converter_feed(TextConverter *converter, Text piece, Buffer *csv, Error *err)
{
    Buffer *pending = &converter->pending;
    if (piece.length == 0 && pending->length > 0)
        return convert_line(converter, (Text){pending->bytes, pending->length}, csv, err);
    while (piece.length > 0) {
        const char *line_feed = memchr(piece.bytes, '\n', piece.length);
        const size_t length = line_feed != NULL ? (size_t)(line_feed - piece.bytes) : piece.length;
        if (pending->length + length > CSV_RECORD_MAX_BYTES)
            return refuse_line(converter, "the line is longer than 64 MiB", err);
        buffer_append(pending, piece.bytes, length);
        if (line_feed == NULL)
            break;
        piece = text_after(piece, length + 1);
        const Text line = {buffer_string(pending), pending->length};
        if (ends_in_backslash(line)) {
            buffer_append_string(pending, "\n");
            continue;
        }
        TRY(convert_line(converter, line, csv, err));
        converter->line_count++;
        pending->length = 0;
    }
    return STATUS_OK;
}

void text_converter_destroy(TextConverter *converter)
{
    buffer_destroy(&converter->pending);
}
