/* Replies gather in the output until the client must have them: at ReadyForQuery, Flush or an
 * error. A round trip therefore costs one write, and the thread waits for the client only while no
 * statement is running. */
#include "coordinator/pgwire/protocol.h"

#include "coordinator/pgwire/portal.h"
#include "coordinator/pgwire/queries.h"

typedef struct Conversation {
    Frontend client;
    bool skips_to_sync;
    bool has_answered; /* the client has all its replies, so a cancel now is for none of them */
    char application_name[SETTING_NAME_BYTES], time_zone[SETTING_NAME_BYTES]; /* as reported */
} Conversation;

typedef enum { THEN_CONTINUE, THEN_FLUSH, THEN_READY } Sequel;

typedef struct Handler {
    Status (*answer)(Frontend *client, PgMessage *message, Error *err);
    Sequel sequel;
} Handler;

static Status answer_sync(Frontend *client, PgMessage *message, Error *err)
{
    TRY(frontend_finish_message(client, message, err));
    return frontend_end_batch(client, err);
}

static Status answer_flush(Frontend *client, PgMessage *message, Error *err)
{
    return frontend_finish_message(client, message, err);
}

static Status refuse_function_call(Frontend *client, PgMessage *message, Error *err)
{
    (void)client;
    (void)message;
    return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "FunctionCall is not supported");
}

/* A client goes on sending a COPY's data until it sees that the COPY has failed. */
static Status drop_copy_message(Frontend *client, PgMessage *message, Error *err)
{
    (void)client;
    (void)message;
    (void)err;
    return STATUS_OK;
}

static const Handler handlers[UINT8_MAX + 1] = {
    ['B'] = {extended_bind, THEN_CONTINUE},     ['C'] = {extended_close, THEN_CONTINUE},
    ['D'] = {extended_describe, THEN_CONTINUE}, ['E'] = {extended_execute, THEN_CONTINUE},
    ['F'] = {refuse_function_call, THEN_READY}, ['H'] = {answer_flush, THEN_FLUSH},
    ['P'] = {extended_parse, THEN_CONTINUE},    ['Q'] = {simple_query, THEN_READY},
    ['S'] = {answer_sync, THEN_READY},          ['c'] = {drop_copy_message, THEN_CONTINUE},
    ['d'] = {drop_copy_message, THEN_CONTINUE}, ['f'] = {drop_copy_message, THEN_CONTINUE},
};

static void report_parameter(Buffer *out, const char *name, const char *value)
{
    const size_t start = message_begin(out, 'S');
    message_add_string(out, name);
    message_add_string(out, value);
    message_end(out, start);
}

/* Every choice of these means the same, and clients accept only the usual spelling. */
static Status report_fixed_parameters(Frontend *client, Error *err)
{
    static const char *const names[] = {
        "client_encoding", "DateStyle",      "integer_datetimes",          "IntervalStyle",
        "server_encoding", "server_version", "standard_conforming_strings"};
    const Settings defaults = settings_defaults();
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        const Parameter *parameter;
        TRY(parameter_find(names[index], &parameter, err));
        report_parameter(client->output.buffer, names[index],
                         parameter_show(parameter, &defaults, &client->arena));
    }
    return STATUS_OK;
}

static void report_changing_parameters(Conversation *conversation, bool is_first)
{
    const Settings *settings = session_settings(conversation->client.session);
    const struct {
        const char *name, *value;
        char *reported;
    } rows[] = {{"application_name", settings->application_name, conversation->application_name},
                {"TimeZone", settings->time_zone, conversation->time_zone}};
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        if (!is_first && strcmp(rows[row].value, rows[row].reported) == 0)
            continue;
        report_parameter(conversation->client.output.buffer, rows[row].name, rows[row].value);
        memcpy(rows[row].reported, rows[row].value, SETTING_NAME_BYTES);
    }
}

static Status flush(Conversation *conversation, Error *err)
{
    conversation->has_answered = true;
    return outbox_flush(&conversation->client.output, err);
}

static Status send_ready(Conversation *conversation, Error *err)
{
    static const char codes[] = {
        [TRANSACTION_IDLE] = 'I', [TRANSACTION_OPEN] = 'T', [TRANSACTION_FAILED] = 'E'};
    Frontend *client = &conversation->client;
    report_changing_parameters(conversation, false);
    message_add(client->output.buffer, 'Z',
                (Text){&codes[session_transaction_state(client->session)], 1});
    return flush(conversation, err);
}

/* Fails only if the connection must end. */
static Status answer(Conversation *conversation, const Handler *handler, PgMessage *message,
                     Error *err)
{
    Frontend *client = &conversation->client;
    if (conversation->has_answered)
        session_resume(client->session);
    conversation->has_answered = false;
    const bool has_failed = handler->answer(client, message, err) != STATUS_OK;
    if (has_failed) {
        if (client->must_end || err->sqlstate == SQLSTATE_ADMIN_SHUTDOWN ||
            connection_is_broken(client->output.connection))
            return STATUS_FAILED;
        message_add_error(client->output.buffer, SEVERITY_ERROR, err, client->sql);
        frontend_fail(client);
    }
    conversation->skips_to_sync = has_failed && handler->sequel != THEN_READY;
    if (handler->sequel == THEN_READY)
        return send_ready(conversation, err);
    /* If there is no room to spool, waiting for the client will do. */
    if (has_failed || handler->sequel == THEN_FLUSH ||
        outbox_offer(&client->output, err) != STATUS_OK)
        return flush(conversation, err);
    return STATUS_OK;
}

static Status converse(Conversation *conversation, Error *err)
{
    Frontend *client = &conversation->client;
    TRY(report_fixed_parameters(client, err));
    report_changing_parameters(conversation, true);
    TRY(send_ready(conversation, err));
    for (;;) {
        arena_destroy(&client->arena);
        client->sql = text_of("");
        client->is_in_script = false;
        PgMessage message;
        TRY(connection_read(client->output.connection, &message, err));
        if (message.type == 'X')
            return STATUS_OK;
        client->ends_batch = connection_next_is(client->output.connection, 'S');
        const Handler *handler = &handlers[(uint8_t)message.type];
        if (handler->answer == NULL)
            return error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "there is no message of type 0x%02x",
                             (uint8_t)message.type);
        if (!conversation->skips_to_sync || message.type == 'S')
            TRY(answer(conversation, handler, &message, err));
    }
}

void protocol_serve(Connection *connection, Session *session)
{
    Conversation conversation = {.client.session = session};
    Frontend *client = &conversation.client;
    client->output = (Outbox){connection, connection_output(connection),
                              .spool.settings = session_settings(session)};
    const OutputSpool spool = outbox_as_output_spool(&client->output);
    client->copy = connection_copy_channel(connection, &spool);

    Error err;
    if (converse(&conversation, &err) != STATUS_OK && spool_is_empty(&client->output.spool))
        connection_send_fatal(connection, &err);
    portals_close_all(client);
    prepared_close_all(client);
    spool_clear(&client->output.spool);
    arena_destroy(&client->arena);
}
