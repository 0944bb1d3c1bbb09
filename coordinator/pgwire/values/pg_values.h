/* pg_values.h: single values in PostgreSQL's text and binary formats. */
#pragma once
#include "common/types/format.h"
#include "coordinator/pgwire/message.h"

typedef enum { WIRE_TEXT, WIRE_BINARY } WireFormat;

/* The low `width` bytes, most significant first. Returns their end. */
static ALWAYS_INLINE char *store_big_endian(char *out, uint64_t value, size_t width)
{
    const uint64_t swapped = __builtin_bswap64(value);
    memcpy(out, (const char *)&swapped + sizeof swapped - width, width);
    return out + width;
}

/* Reads a length and that many bytes, or else the -1 that stands for NULL, for which it is false.
 */
static inline bool message_read_field(PgMessage *message, Text *out)
{
    const int32_t length = message_read_int32(message);
    *out = message_read_bytes(message, length == -1 ? 0 : (size_t)length);
    return length != -1;
}

/* The value must not be NULL. The result lies in `space` or the arena, or is the value's text. */
MUST_CHECK Status pg_value_encode(Arena *arena, Type type, WireFormat format, Value value,
                                  char space[FORMAT_MAX_BYTES], Text *out, Error *err);

/* Reads a value of an OID that pg_type_find knows. A numeric gets the precision and scale that it
 * was written with. A TIMESTAMPTZ without an offset is in `zone`. Text in *out lies in the arena.
 */
MUST_CHECK Status pg_value_decode(Arena *arena, uint32_t oid, WireFormat format, ZoneId zone,
                                  Text bytes, Type *type, Value *out, Error *err);
