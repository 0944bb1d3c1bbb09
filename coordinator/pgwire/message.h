/* message.h: the fields of PostgreSQL's messages. Integers are big-endian. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include "common/text.h"

/* Reading past the end yields zeros and empty strings, and makes message_finish fail. */
typedef struct PgMessage {
    char type;
    Text rest; /* the fields not yet read */
    bool is_malformed;
} PgMessage;

uint8_t message_read_byte(PgMessage *message);
int16_t message_read_int16(PgMessage *message);
int32_t message_read_int32(PgMessage *message);
Text message_read_bytes(PgMessage *message, size_t length);
RETURNS_NONNULL const char *message_read_string(PgMessage *message);
/* Fails unless the fields that were read are exactly the message's. */
MUST_CHECK Status message_finish(const PgMessage *message, Error *err);

/* Returns what message_end needs to fill in the length. */
size_t message_begin(Buffer *out, char type);
void message_add_byte(Buffer *out, uint8_t value);
void message_add_int16(Buffer *out, int16_t value);
void message_add_int32(Buffer *out, int32_t value);
void message_add_string(Buffer *out, const char *string); /* with its terminator */
void message_end(Buffer *out, size_t start);
/* A whole message whose body is these bytes. */
void message_add(Buffer *out, char type, Text body);

typedef enum { SEVERITY_ERROR, SEVERITY_FATAL } Severity;
/* A whole ErrorResponse. `sql` is the text that err->position points into, and may be empty. */
void message_add_error(Buffer *out, Severity severity, const Error *err, Text sql);
void message_add_notice(Buffer *out, const char *notice);
