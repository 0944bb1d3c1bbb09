#include "worker/index/duplicates.h"

#include "common/kernels/movement.h"
#include "common/types/duplicate_key.h"

static Text pack_keys(Arena *arena, const DuplicateFinder *finder, const Batch *entries, size_t row)
{
    Batch keys = *entries;
    keys.column_count = finder->key_count;
    Buffer packed = {0};
    packed_row_append_from(&packed, &keys, row);
    const Text copy = text_copy(arena, (Text){packed.bytes, packed.length});
    buffer_destroy(&packed);
    return copy;
}

static Status check_pair(const DuplicateFinder *finder, Arena *scratch, Text left, Text right,
                         Error *err)
{
    KeyValue *keys = ARENA_ARRAY(scratch, KeyValue, finder->key_count);
    for (size_t key = 0; key < finder->key_count; key++) {
        const LoadColumn *column = &finder->keys[key];
        const TypeClass class = type_class(column->type);
        keys[key] = (KeyValue){column->name, column->type, packed_row_next(&left, class)};
        if (keys[key].value.is_null ||
            value_compare(class, keys[key].value, packed_row_next(&right, class)) != 0)
            return STATUS_OK;
    }
    return refuse_duplicate_key(scratch, finder->index_name, keys, finder->key_count, err);
}

/* Equal keys hash alike, so only neighbours with one hash need comparing. */
static Status check_within(const DuplicateFinder *finder, Arena *scratch, const Batch *entries,
                           Error *err)
{
    const size_t count = entries->row_count;
    const uint64_t *hashes = vectors_hash(scratch, entries->columns, finder->key_count, count);
    uint8_t *suspects = ARENA_ARRAY(scratch, uint8_t, count);
    suspects[0] = 0;
    for (size_t row = 1; row < count; row++)
        suspects[row] = hashes[row] == hashes[row - 1];
    for (size_t key = 0; key < finder->key_count; key++) {
        const uint8_t *nulls = vector_nulls(scratch, &entries->columns[key], count);
        if (nulls != NULL)
            movement_kernels()->clear_marks(suspects, nulls, count);
    }
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, count + SELECTION_SLACK);
    const size_t suspect_count = movement_kernels()->marks_to_rows(suspects, count, 0, rows);
    for (size_t index = 0; index < suspect_count; index++)
        TRY(check_pair(finder, scratch, pack_keys(scratch, finder, entries, rows[index] - 1),
                       pack_keys(scratch, finder, entries, rows[index]), err));
    return STATUS_OK;
}

Status duplicates_check(DuplicateFinder *finder, Arena *scratch, const Batch *entries, Error *err)
{
    const Text first = pack_keys(scratch, finder, entries, 0);
    if (finder->lasts.count > 0)
        TRY(check_pair(finder, scratch, finder->lasts.items[finder->lasts.count - 1], first, err));
    if (finder->lasts.count == 0 || entries->sequence != finder->sequence) {
        LIST_APPEND(&finder->arena, &finder->firsts, text_copy(&finder->arena, first));
        LIST_APPEND(&finder->arena, &finder->lasts, first);
    }
    finder->sequence = entries->sequence;
    finder->lasts.items[finder->lasts.count - 1] =
        pack_keys(&finder->arena, finder, entries, entries->row_count - 1);
    return check_within(finder, scratch, entries, err);
}

Status duplicates_check_between(const DuplicateFinder *finder, const DuplicateFinder *other,
                                Arena *scratch, Error *err)
{
    FOR_EACH (last, &finder->lasts)
        FOR_EACH (first, &other->firsts)
            TRY(check_pair(finder, scratch, *last, *first, err));
    return STATUS_OK;
}
