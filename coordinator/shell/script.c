#include "coordinator/shell/script.h"

#include "coordinator/shell/error_report.h"
#include "coordinator/shell/interrupts.h"
#include "coordinator/shell/sqlplus.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { READ_BYTES = 64 << 10 };

Status script_read_string(Script *script, Error *err)
{
    (void)err;
    buffer_append_string(&script->text, script->source);
    script->has_ended = true;
    return STATUS_OK;
}

Status script_read_descriptor(Script *script, Error *err)
{
    TRY(interrupts_wait(script->descriptor, POLLIN, err));
    const ssize_t length =
        read(script->descriptor, buffer_reserve(&script->text, READ_BYTES), READ_BYTES);
    if (length < 0)
        return errno == EINTR || errno == EAGAIN
                   ? STATUS_OK
                   : error_system(err, "could not read \"%s\"", script->source);
    script->text.length += (size_t)length;
    script->has_ended = length == 0;
    return STATUS_OK;
}

Text script_pending(const Script *script)
{
    if (script->text.length == script->consumed)
        return text_of("");
    return (Text){script->text.bytes + script->consumed, script->text.length - script->consumed};
}

static Status read_more(Script *script, Error *err)
{
    const Text pending = script_pending(script);
    if (pending.length > SQL_MAX_STATEMENT_BYTES)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "a statement is limited to %d MB",
                         SQL_MAX_STATEMENT_BYTES >> 20);
    if (script->consumed > 0)
        memmove(script->text.bytes, pending.bytes, pending.length);
    script->text.length = pending.length;
    script->consumed = 0;
    return script->read(script, err);
}

/* Moves *end past the next line end, or to the end of the text, and says which. */
static bool pass_line_end(Text text, size_t *end)
{
    const char *found = memchr(text.bytes + *end, '\n', text.length - *end);
    *end = found != NULL ? (size_t)(found - text.bytes) + 1 : text.length;
    return found != NULL;
}

static LineKind kind_of_line(const Script *script, Text line)
{
    const ScriptSplitter *before = &script->at_line_start;
    if (before->closer != 0 || before->comment_depth > 0)
        return LINE_SQL;
    return sqlplus_line_kind(line, before->has_statement);
}

/* Puts the line at hand before the half statement that it interrupts, which goes on after it. */
static size_t take_interruption(Script *script, Text line, ScriptPart *out)
{
    char *start = script->text.bytes + script->consumed;
    Buffer copy = {0};
    buffer_append(&copy, line.bytes, line.length);
    memmove(start + line.length, start, script->line_start);
    memcpy(start, copy.bytes, line.length);
    buffer_destroy(&copy);
    out->command = (Text){start, line.length};
    return line.length;
}

/* The line at hand is not SQL, and what has arrived of it goes up to `end`. */
static size_t take_special_line(Script *script, LineKind kind, size_t end, ScriptPart *out)
{
    const Text text = script_pending(script);
    Text line = {text.bytes + script->line_start, end - script->line_start};
    bool is_whole = text.bytes[end - 1] == '\n';
    while (is_whole && kind == LINE_DISPLAY && sqlplus_line_continues(line)) {
        is_whole = pass_line_end(text, &end);
        line.length = end - script->line_start;
    }
    if (!is_whole && !script->has_ended)
        return 0;
    out->has_backslash = kind == LINE_BACKSLASH;
    if (out->has_backslash && script->at_line_start.has_statement)
        return take_interruption(script, line, out);
    if (kind == LINE_SLASH)
        out->statement.length = script->line_start;
    else if (kind == LINE_STATEMENT)
        out->statement.length = end;
    else
        out->command = line;
    return end;
}

/* Returns how many bytes the next part takes, or 0 if more input is needed. */
static size_t find_part(Script *script, ScriptPart *out)
{
    const Text text = script_pending(script);
    *out = (ScriptPart){.statement = {text.bytes, 0}, .command = text_of("")};
    for (bool is_whole = true; is_whole && script->line_start < text.length;) {
        size_t end = MAX(script->line_start, script->splitter.offset);
        is_whole = pass_line_end(text, &end);
        const LineKind kind =
            kind_of_line(script, (Text){text.bytes + script->line_start, end - script->line_start});
        if (kind != LINE_SQL)
            return take_special_line(script, kind, end, out);
        out->statement.length = script_next_statement(&script->splitter, (Text){text.bytes, end});
        if (out->statement.length > 0)
            return out->statement.length;
        if (is_whole) {
            script->line_start = end;
            script->at_line_start = script->splitter;
        }
    }
    return out->statement.length = script->has_ended ? text.length : 0;
}

static void start_part(Script *script)
{
    script->splitter = script->at_line_start = (ScriptSplitter){0};
    script->line_start = 0;
}

Status script_next(Script *script, ScriptPart *out, Error *err)
{
    script->wants_data = false;
    size_t length = find_part(script, out);
    while (length == 0 && !script->has_ended) {
        TRY(read_more(script, err));
        length = find_part(script, out);
    }
    out->is_end = length == 0;
    out->first_line = script->line_ends + 1;
    script->line_ends += count_line_ends((Text){out->statement.bytes, length});
    script->consumed += length;
    start_part(script);
    return STATUS_OK;
}

Status script_take_line(Script *script, Text *out, Error *err)
{
    script->wants_data = true;
    size_t length = 0;
    while (!pass_line_end(script_pending(script), &length) && !script->has_ended)
        TRY(read_more(script, err));
    *out = (Text){script_pending(script).bytes, length};
    script->line_ends += count_line_ends(*out);
    script->consumed += length;
    return STATUS_OK;
}

bool script_is_mid_statement(const Script *script)
{
    return !script_is_blank(&script->splitter, script_pending(script));
}

void script_discard(Script *script)
{
    script->consumed = script->text.length;
    start_part(script);
}

void script_destroy(Script *script)
{
    buffer_destroy(&script->text);
}
