/* thrift.h: Thrift's compact protocol, between bytes and C structs that tables describe. */
#pragma once
#include "common/buffer.h"
#include "common/list.h"
#include "common/text.h"

/* Held as bool, int8_t, int32_t (or an enum), int64_t, Text, and the struct itself. */
typedef enum {
    THRIFT_BOOL = 1,
    THRIFT_I8,
    THRIFT_I32,
    THRIFT_I64,
    THRIFT_BINARY,
    THRIFT_STRUCT
} ThriftKind;

enum { THRIFT_REQUIRED = UINT16_MAX };

typedef struct ThriftStruct ThriftStruct;

typedef struct ThriftField {
    ThriftKind kind;          /* 0 for a field that is skipped */
    bool is_list;             /* a LIST of that kind */
    uint16_t offset;          /* of the value */
    uint16_t presence_offset; /* of the bool that says it is there, or THRIFT_REQUIRED */
    const ThriftStruct *type; /* for THRIFT_STRUCT */
} ThriftField;

struct ThriftStruct {
    size_t bytes;
    const ThriftField *fields; /* by id */
    size_t field_count;
    /* Its C struct starts with an int32_t or enum, the id of the one field that is set. Where the
     * table lacks that field, it is a struct with nothing in it. */
    bool is_union;
};

/* Reads one struct from the start of *rest, and removes it. Texts point into the input. False if
 * the bytes are malformed or end too soon, or if their lists pass the memory limit. The arena is
 * for lists alone. */
MUST_CHECK bool thrift_read(Arena *arena, const ThriftStruct *type, Text *rest, void *out);
void thrift_write(const ThriftStruct *type, const void *value, Buffer *out);
