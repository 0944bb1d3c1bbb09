#include "coordinator/shell/error_report.h"

#include "common/types/utf8.h"
#include "coordinator/shell/output/terminal.h"

/* How much of a long line is shown on either side of the caret. */
enum { CONTEXT_BYTES = 60 };

size_t count_line_ends(Text text)
{
    size_t count = 0;
    for (size_t offset = 0; offset < text.length; offset++)
        count += text.bytes[offset] == '\n';
    return count;
}

/* Tabs and other controls become blanks, so that the caret lines up. */
static void append_excerpt(Buffer *out, const char *start, const char *end)
{
    for (const char *byte = start; byte < end; byte++)
        buffer_append(out, (unsigned char)*byte < ' ' ? " " : byte, 1);
}

static void append_position(Buffer *out, Text statement, size_t offset, size_t first_line)
{
    const char *const limit = statement.bytes + statement.length;
    const char *const caret = statement.bytes + offset;
    const char *start = caret;
    while (start > statement.bytes && start[-1] != '\n' &&
           (caret - start < CONTEXT_BYTES || utf8_is_continuation(*start)))
        start--;
    const char *end = caret;
    while (end < limit && *end != '\n' &&
           (end - caret < CONTEXT_BYTES || utf8_is_continuation(*end)))
        end++;

    const size_t margin = out->length;
    buffer_format(out, "LINE %zu: %s",
                  first_line + count_line_ends((Text){statement.bytes, offset}),
                  start > statement.bytes && start[-1] != '\n' ? "..." : "");
    append_excerpt(out, start, caret);
    const size_t indent = display_width((Text){out->bytes + margin, out->length - margin});
    append_excerpt(out, caret, end);
    buffer_format(out, "%s\n%*s^\n", end < limit && *end != '\n' ? "..." : "", (int)indent, "");
}

void error_report_format(Buffer *out, const Error *err, Text statement, size_t first_line)
{
    buffer_format(out, "ERROR:  %s: %s\n", sqlstate_code(err->sqlstate), err->message);
    if (err->position > 0 && statement.length > 0)
        append_position(out, statement, MIN((size_t)err->position - 1, statement.length),
                        first_line);
    if (*err->detail != '\0')
        buffer_format(out, "DETAIL: %s\n", err->detail);
    if (*err->hint != '\0')
        buffer_format(out, "HINT:   %s\n", err->hint);
}

void error_report_print(const Error *err, Text statement, size_t first_line)
{
    Buffer report = {0};
    error_report_format(&report, err, statement, first_line);
    print_message((Text){report.bytes, report.length});
    buffer_destroy(&report);
}
