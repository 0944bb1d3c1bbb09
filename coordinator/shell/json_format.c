#include "coordinator/shell/json_format.h"

#include "common/types/format.h"
#include "common/types/type_rules.h"

#include <math.h>

static void append_string(Buffer *out, Text text)
{
    buffer_append_string(out, "\"");
    size_t copied = 0;
    for (size_t offset = 0; offset < text.length; offset++) {
        const unsigned char byte = (unsigned char)text.bytes[offset];
        if (byte >= ' ' && byte != '"' && byte != '\\')
            continue;
        buffer_append(out, text.bytes + copied, offset - copied);
        if (byte == '\n')
            buffer_append_string(out, "\\n");
        else if (byte < ' ')
            buffer_format(out, "\\u%04x", byte);
        else
            buffer_format(out, "\\%c", byte);
        copied = offset + 1;
    }
    buffer_append(out, text.bytes + copied, text.length - copied);
    buffer_append_string(out, "\"");
}

/* JSON has no dates, and no numbers that are not finite. */
static bool needs_quotes(Type type, Value value)
{
    return type_class(type) == CLASS_TEXT || type_is_about_time(type) ||
           (type_class(type) == CLASS_REAL && !isfinite(value.real));
}

static void append_value(Buffer *out, Type type, Value value)
{
    if (value.is_null) {
        buffer_append_string(out, "null");
        return;
    }
    char space[FORMAT_MAX_BYTES];
    Arena scratch = {0};
    const Text text = format_printable(&scratch, type, value, space);
    if (needs_quotes(type, value))
        append_string(out, text);
    else
        buffer_append(out, text.bytes, text.length);
    arena_destroy(&scratch);
}

void json_format_batch(Buffer *out, const ResultColumns *columns, const Batch *batch,
                       uint64_t earlier_rows)
{
    for (size_t row = 0; row < batch->row_count; row++) {
        buffer_append_string(out, earlier_rows + row == 0 ? "[{" : ",\n {");
        for (size_t column = 0; column < columns->count; column++) {
            if (column > 0)
                buffer_append_string(out, ", ");
            append_string(out, text_of(columns->names[column]));
            buffer_append_string(out, ": ");
            append_value(out, columns->types[column], vector_value(&batch->columns[column], row));
        }
        buffer_append_string(out, "}");
    }
}

void json_format_end(Buffer *out, uint64_t earlier_rows)
{
    buffer_append_string(out, earlier_rows == 0 ? "[]\n" : "]\n");
}
