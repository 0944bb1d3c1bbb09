#include "common/memory.h"
#include "coordinator/pgwire/portal.h"
#include "coordinator/pgwire/queries.h"
#include "coordinator/sql/parser.h"

typedef LIST(Job) JobList;

static Status fail_within(Text script, Text statement, Error *err)
{
    return error_shift(err, (size_t)(statement.bytes - script.bytes));
}

/* All are parsed before any runs, so that a syntax error runs none. */
static Status parse_script(Frontend *client, Text script, JobList *jobs, Error *err)
{
    for (Text rest = script; rest.length > 0;) {
        const size_t length = script_next_statement(&(ScriptSplitter){0}, rest);
        const Text sql = {rest.bytes, length > 0 ? length : rest.length};
        rest = text_after(rest, sql.length);
        AstStatement *tree;
        TRY(memory_admit(sql.length, err));
        if (parse_statement(&client->arena, sql, &tree, err) != STATUS_OK)
            return fail_within(script, sql, err);
        if (tree->kind != AST_STATEMENT_EMPTY)
            LIST_APPEND(&client->arena, jobs, (Job){sql, tree, .out = &client->output});
    }
    return STATUS_OK;
}

Status simple_query(Frontend *client, PgMessage *message, Error *err)
{
    const char *text = message_read_string(message);
    TRY(frontend_finish_message(client, message, err));
    /* A COPY reads further messages, which take this one's place. */
    const Text script = client->sql = text_copy(&client->arena, text_of(text));
    portal_close(client, "");
    prepared_close(client, "");

    JobList jobs = {0};
    TRY(parse_script(client, script, &jobs, err));
    client->is_in_script = jobs.count > 1;
    client->ends_batch = jobs.count == 1;
    CommandTag tag = {.text = ""};
    FOR_EACH (job, &jobs) {
        if (job != jobs.items) {
            frontend_complete(client, &tag);
            TRY(outbox_offer(&client->output, err));
        }
        if (frontend_run(client, job, &tag, err) != STATUS_OK)
            return fail_within(script, job->sql, err);
    }
    /* The last tag tells the client that all is committed. */
    TRY(frontend_end_batch(client, err));
    frontend_complete(client, &tag);
    return STATUS_OK;
}
