#include "coordinator/pgwire/message.h"

#include "common/types/utf8.h"

#include <endian.h>

Text message_read_bytes(PgMessage *message, size_t length)
{
    if (length > message->rest.length) {
        message->is_malformed = true;
        message->rest = text_of("");
        return message->rest;
    }
    const Text bytes = {message->rest.bytes, length};
    message->rest = text_after(message->rest, length);
    return bytes;
}

static uint32_t read_unsigned(PgMessage *message, size_t width)
{
    const Text bytes = message_read_bytes(message, width);
    uint32_t value = 0;
    for (size_t index = 0; index < bytes.length; index++)
        value = value << 8 | (uint8_t)bytes.bytes[index];
    return value;
}

uint8_t message_read_byte(PgMessage *message)
{
    return (uint8_t)read_unsigned(message, sizeof(uint8_t));
}

int16_t message_read_int16(PgMessage *message)
{
    return (int16_t)read_unsigned(message, sizeof(int16_t));
}

int32_t message_read_int32(PgMessage *message)
{
    return (int32_t)read_unsigned(message, sizeof(int32_t));
}

const char *message_read_string(PgMessage *message)
{
    const size_t length = strnlen(message->rest.bytes, message->rest.length);
    return message_read_bytes(message, length + 1).bytes;
}

Status message_finish(const PgMessage *message, Error *err)
{
    if (message->is_malformed || message->rest.length > 0)
        return error_set(err, SQLSTATE_PROTOCOL_VIOLATION,
                         "a message's fields do not match its length");
    return STATUS_OK;
}

size_t message_begin(Buffer *out, char type)
{
    message_add_byte(out, (uint8_t)type);
    const size_t start = out->length;
    message_add_int32(out, 0);
    return start;
}

void message_add_byte(Buffer *out, uint8_t value)
{
    buffer_append(out, &value, sizeof value);
}

void message_add_int16(Buffer *out, int16_t value)
{
    const uint16_t bytes = htobe16((uint16_t)value);
    buffer_append(out, &bytes, sizeof bytes);
}

void message_add_int32(Buffer *out, int32_t value)
{
    const uint32_t bytes = htobe32((uint32_t)value);
    buffer_append(out, &bytes, sizeof bytes);
}

void message_add_string(Buffer *out, const char *string)
{
    buffer_append(out, string, strlen(string) + 1);
}

void message_end(Buffer *out, size_t start)
{
    const uint32_t length = htobe32((uint32_t)(out->length - start));
    memcpy(out->bytes + start, &length, sizeof length);
}

void message_add(Buffer *out, char type, Text body)
{
    const size_t start = message_begin(out, type);
    buffer_append(out, body.bytes, body.length);
    message_end(out, start);
}

/* An error may quote bad input or be cut inside a character, and clients decode it as UTF-8. */
static void add_error_field(Buffer *out, char code, const char *value)
{
    if (*value == '\0')
        return;
    message_add_byte(out, (uint8_t)code);
    for (Text rest = text_of(value); rest.length > 0;) {
        int32_t character = 0;
        const size_t length = utf8_decode(rest, &character);
        const Text shown = length > 0 ? (Text){rest.bytes, length} : text_of("?");
        buffer_append(out, shown.bytes, shown.length);
        rest = text_after(rest, shown.length);
    }
    message_add_byte(out, 0);
}

/* The protocol counts characters where an Error counts bytes. */
static void add_position_field(Buffer *out, size_t byte_position, Text sql)
{
    const Text before = {sql.bytes, MIN(byte_position - 1, sql.length)};
    buffer_format(out, "P%zu", utf8_length(before) + 1);
    message_add_byte(out, 0);
}

void message_add_error(Buffer *out, Severity severity, const Error *err, Text sql)
{
    const char *severity_name = severity == SEVERITY_FATAL ? "FATAL" : "ERROR";
    const size_t start = message_begin(out, 'E');
    add_error_field(out, 'S', severity_name);
    add_error_field(out, 'V', severity_name);
    add_error_field(out, 'C', sqlstate_code(err->sqlstate));
    add_error_field(out, 'M', err->message);
    add_error_field(out, 'D', err->detail);
    add_error_field(out, 'H', err->hint);
    if (err->position > 0 && sql.length > 0)
        add_position_field(out, (size_t)err->position, sql);
    message_add_byte(out, 0);
    message_end(out, start);
}

void message_add_notice(Buffer *out, const char *notice)
{
    const size_t start = message_begin(out, 'N');
    add_error_field(out, 'S', "NOTICE");
    add_error_field(out, 'V', "NOTICE");
    add_error_field(out, 'C', "00000");
    add_error_field(out, 'M', notice);
    message_add_byte(out, 0);
    message_end(out, start);
}
