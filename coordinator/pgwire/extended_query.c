#include "common/memory.h"
#include "common/types/array.h"
#include "coordinator/pgwire/client_commands.h"
#include "coordinator/pgwire/portal.h"
#include "coordinator/pgwire/queries.h"
#include "coordinator/pgwire/values/pg_types.h"
#include "coordinator/session/transactions.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

static void acknowledge(Frontend *client, char type)
{
    message_add(client->output.buffer, type, text_of(""));
}

static size_t read_count(PgMessage *message)
{
    return (uint16_t)message_read_int16(message);
}

Status extended_parse(Frontend *client, PgMessage *message, Error *err)
{
    ParseRequest request = {.name = message_read_string(message)};
    request.sql = text_of(message_read_string(message));
    request.oid_count = read_count(message);
    uint32_t *oids = ARENA_ARRAY(&client->arena, uint32_t, request.oid_count);
    for (size_t index = 0; index < request.oid_count; index++)
        oids[index] = (uint32_t)message_read_int32(message);
    request.oids = oids;
    TRY(frontend_finish_message(client, message, err));
    client->sql = request.sql;
    TRY(prepared_create(client, &request, err));
    acknowledge(client, '1');
    return STATUS_OK;
}

typedef struct BindRequest {
    const char *portal, *statement;
    Text parameter_formats, result_formats; /* 16-bit codes */
    ElementList fields;
} BindRequest;

static Text read_format_codes(PgMessage *message)
{
    return message_read_bytes(message, read_count(message) * sizeof(int16_t));
}

static BindRequest read_bind(Arena *arena, PgMessage *message)
{
    BindRequest request = {.portal = message_read_string(message)};
    request.statement = message_read_string(message);
    request.parameter_formats = read_format_codes(message);
    for (size_t left = read_count(message); left > 0 && !message->is_malformed; left--) {
        Value field;
        field.is_null = !message_read_field(message, &field.text);
        LIST_APPEND(arena, &request.fields, field);
    }
    request.result_formats = read_format_codes(message);
    return request;
}

/* No code means text, and a single one stands for all. */
static Status expand_formats(Arena *arena, Text codes, size_t count, const WireFormat **out,
                             Error *err)
{
    const size_t code_count = codes.length / sizeof(int16_t);
    if (code_count > 1 && code_count != count)
        return error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "Bind has %zu formats for %zu values",
                         code_count, count);
    WireFormat *formats = ARENA_ARRAY(arena, WireFormat, count);
    PgMessage reader = {.rest = codes};
    int code = WIRE_TEXT;
    for (size_t index = 0; index < count; index++) {
        code = index < code_count ? message_read_int16(&reader) : code;
        if (code != WIRE_TEXT && code != WIRE_BINARY)
            return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "there is no format %d", code);
        formats[index] = (WireFormat)code;
    }
    *out = formats;
    return STATUS_OK;
}

/* JDBC ends every date and timestamp with its own zone's offset, and counts on the server to ignore
 * it where the type has no zone. */
static Text without_zone_offset(Text written)
{
    size_t length = written.length;
    while (length > 0 &&
           (isdigit((unsigned char)written.bytes[length - 1]) || written.bytes[length - 1] == ':'))
        length--;
    const bool has_offset = length > strlen("YYYY-MM-DD") &&
                            (written.bytes[length - 1] == '+' || written.bytes[length - 1] == '-');
    return has_offset ? (Text){written.bytes, length - 1} : written;
}

/* Text of no declared type stays untyped, so that it means what a quoted literal would. */
static Status decode_argument(Portal *portal, size_t index, WireFormat format, ZoneId zone,
                              Value *value, Error *err)
{
    Type *type = &portal->arguments.types[index];
    *type = portal->statement->declared_types[index];
    if (value->is_null)
        return STATUS_OK;
    TRY(memory_admit(value->text.length, err));
    const uint32_t oid = portal->statement->oids[index];
    if (format == WIRE_TEXT && (oid == OID_DATE || oid == OID_TIMESTAMP))
        value->text = without_zone_offset(value->text);
    if (type->id == TYPE_NULL && format == WIRE_TEXT)
        return pg_value_decode(&portal->arena, OID_TEXT, format, zone, value->text, &(Type){0},
                               value, err);
    return pg_value_decode(&portal->arena, oid, format, zone, value->text, type, value, err);
}

static Status bind_arguments(Portal *portal, ZoneId zone, const BindRequest *request, Error *err)
{
    const size_t count = request->fields.count;
    if (count != portal->statement->parameter_count)
        return error_set(err, SQLSTATE_PROTOCOL_VIOLATION,
                         "Bind has %zu values for a statement with %zu parameters", count,
                         portal->statement->parameter_count);
    const WireFormat *formats;
    TRY(expand_formats(&portal->arena, request->parameter_formats, count, &formats, err));
    Value *values = arena_copy(&portal->arena, request->fields.items, count * sizeof(Value));
    portal->arguments = (Arguments){count, ARENA_ARRAY(&portal->arena, Type, count), values};
    for (size_t index = 0; index < count; index++)
        if (decode_argument(portal, index, formats[index], zone, &values[index], err) != STATUS_OK)
            return error_detail(err, "It is the value of $%zu.", index + 1);
    return STATUS_OK;
}

static Status find_shape(Frontend *client, const Prepared *statement, RowShape *out, Error *err)
{
    *out = (RowShape){statement->columns, .hides_modifiers = statement->parameter_count > 0};
    return client_command_columns(client, statement->tree, &out->columns, err);
}

static Status bind_portal(Frontend *client, Portal *portal, const BindRequest *request, Error *err)
{
    RowShape *shape = &portal->shape;
    TRY(bind_arguments(portal, settings_zone(session_settings(client->session)), request, err));
    TRY(find_shape(client, portal->statement, shape, err));
    shape->columns = result_columns_copy(&portal->arena, shape->columns);
    if (shape->columns.count == 0)
        return STATUS_OK;
    return expand_formats(&portal->arena, request->result_formats, shape->columns.count,
                          &shape->formats, err);
}

Status extended_bind(Frontend *client, PgMessage *message, Error *err)
{
    const BindRequest request = read_bind(&client->arena, message);
    TRY(frontend_finish_message(client, message, err));
    Prepared *statement;
    Portal *portal;
    TRY(prepared_find(client, request.statement, &statement, err));
    TRY(portal_create(client, request.portal, statement, &portal, err));
    if (bind_portal(client, portal, &request, err) != STATUS_OK) {
        portal_close(client, request.portal);
        return STATUS_FAILED;
    }
    acknowledge(client, '2');
    return STATUS_OK;
}

/* Describe and Close name a statement or a portal. */
static Status read_target(Frontend *client, PgMessage *message, bool *is_statement,
                          const char **name, Error *err)
{
    const uint8_t kind = message_read_byte(message);
    *is_statement = kind == 'S';
    *name = message_read_string(message);
    message->is_malformed |= kind != 'S' && kind != 'P';
    return frontend_finish_message(client, message, err);
}

static Status describe_statement(Frontend *client, const char *name, Error *err)
{
    Prepared *statement;
    RowShape shape;
    TRY(prepared_find(client, name, &statement, err));
    TRY(find_shape(client, statement, &shape, err));
    Buffer *out = client->output.buffer;
    const size_t start = message_begin(out, 't');
    message_add_int16(out, (int16_t)statement->parameter_count);
    for (size_t index = 0; index < statement->parameter_count; index++)
        message_add_int32(out, (int32_t)statement->oids[index]);
    message_end(out, start);
    data_rows_describe(out, &shape);
    return STATUS_OK;
}

Status extended_describe(Frontend *client, PgMessage *message, Error *err)
{
    bool is_statement;
    const char *name;
    TRY(read_target(client, message, &is_statement, &name, err));
    if (is_statement)
        return describe_statement(client, name, err);
    Portal *portal;
    TRY(portal_find(client, name, &portal, err));
    data_rows_describe(client->output.buffer, &portal->shape);
    return STATUS_OK;
}

Status extended_close(Frontend *client, PgMessage *message, Error *err)
{
    bool is_statement;
    const char *name;
    TRY(read_target(client, message, &is_statement, &name, err));
    if (is_statement)
        prepared_close(client, name);
    else
        portal_close(client, name);
    acknowledge(client, '3');
    return STATUS_OK;
}

/* A tag that counts rows counts those of the last Execute. */
static CommandTag recount(CommandTag tag, uint64_t count)
{
    char *blank = strchr(tag.text, ' ');
    if (blank != NULL)
        (void)snprintf(blank, sizeof tag.text - (size_t)(blank - tag.text), " %" PRIu64, count);
    return tag;
}

static Status execute_in_part(Frontend *client, Portal *portal, uint64_t limit, Error *err)
{
    if (portal->shape.columns.count == 0)
        return error_set(err, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                         "portal \"%s\" has already run", portal->name);
    TRY(transactions_enter(client->session, false, err));
    Fetch fetch = {limit, &portal->shape, .out = &client->output};
    TRY(portal_fetch(client, portal, &fetch, err));
    const CommandTag tag = recount(portal->tag, fetch.count);
    if (fetch.count == limit)
        acknowledge(client, 's');
    else
        frontend_complete(client, &tag);
    return STATUS_OK;
}

Status extended_execute(Frontend *client, PgMessage *message, Error *err)
{
    const char *name = message_read_string(message);
    const int32_t limit = message_read_int32(message);
    TRY(frontend_finish_message(client, message, err));
    Portal *portal;
    TRY(portal_find(client, name, &portal, err));
    if (portal->statement != NULL)
        client->sql = portal->statement->sql;
    if (portal->has_run || (limit > 0 && portal->shape.columns.count > 0))
        return execute_in_part(client, portal, limit > 0 ? (uint64_t)limit : ALL_ROWS, err);
    TRY(portal_run(client, portal, &client->output, err));
    frontend_complete(client, &portal->tag);
    return STATUS_OK;
}
