#include "coordinator/shell/script.h"

#include "coordinator/shell/error_report.h"
#include "coordinator/shell/interrupts.h"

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

static Text pending_text(const Script *script)
{
    if (script->text.length == script->consumed)
        return text_of("");
    return (Text){script->text.bytes + script->consumed, script->text.length - script->consumed};
}

static Status read_more(Script *script, Error *err)
{
    const Text pending = pending_text(script);
    if (pending.length > SQL_MAX_STATEMENT_BYTES)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "a statement is limited to %d MB",
                         SQL_MAX_STATEMENT_BYTES >> 20);
    if (script->consumed > 0)
        memmove(script->text.bytes, pending.bytes, pending.length);
    script->text.length = pending.length;
    script->consumed = 0;
    return script->read(script, err);
}

Status script_next(Script *script, Text *statement, size_t *first_line, Error *err)
{
    size_t length = script_next_statement(&script->splitter, pending_text(script));
    while (length == 0 && !script->has_ended) {
        TRY(read_more(script, err));
        length = script_next_statement(&script->splitter, pending_text(script));
    }
    *statement = pending_text(script);
    if (length > 0)
        statement->length = length;
    *first_line = script->line_ends + 1;
    script->line_ends += count_line_ends(*statement);
    script->consumed += statement->length;
    script->splitter = (ScriptSplitter){0};
    return STATUS_OK;
}

bool script_is_mid_statement(const Script *script)
{
    return !script_is_blank(&script->splitter, pending_text(script));
}

void script_discard(Script *script)
{
    script->consumed = script->text.length;
    script->splitter = (ScriptSplitter){0};
}

void script_destroy(Script *script)
{
    buffer_destroy(&script->text);
}
