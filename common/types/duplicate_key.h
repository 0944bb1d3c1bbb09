/* duplicate_key.h: how errors show the key of a row. */
#pragma once
#include "common/error.h"
#include "common/types/type.h"

typedef struct KeyValue {
    const char *column_name;
    Type type;
    Value value;
} KeyValue;

/* Such as "(a, b)=(1, x)". */
RETURNS_NONNULL const char *key_describe(Arena *arena, const KeyValue *keys, size_t count);
MUST_CHECK Status refuse_duplicate_key(Arena *arena, const char *index_name, const KeyValue *keys,
                                       size_t count, Error *err);
