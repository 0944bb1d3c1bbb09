#include "common/types/duplicate_key.h"

#include "common/buffer.h"
#include "common/types/format.h"

const char *key_describe(Arena *arena, const KeyValue *keys, size_t count)
{
    Buffer text = {0};
    for (size_t key = 0; key < count; key++)
        buffer_format(&text, "%s%s", key == 0 ? "(" : ", ", keys[key].column_name);
    for (size_t key = 0; key < count; key++) {
        char room[FORMAT_MAX_BYTES];
        const Text value = keys[key].value.is_null
                               ? text_of("NULL")
                               : format_printable(arena, keys[key].type, keys[key].value, room);
        buffer_append_string(&text, key == 0 ? ")=(" : ", ");
        buffer_append(&text, value.bytes, value.length);
    }
    const char *result = arena_format(arena, "%s)", buffer_string(&text));
    buffer_destroy(&text);
    return result;
}

Status refuse_duplicate_key(Arena *arena, const char *index_name, const KeyValue *keys,
                            size_t count, Error *err)
{
    error_fill(err, 0, SQLSTATE_UNIQUE_VIOLATION,
               "duplicate key value violates unique constraint \"%s\"", index_name);
    return error_detail(err, "Key %s would occur more than once.",
                        key_describe(arena, keys, count));
}
