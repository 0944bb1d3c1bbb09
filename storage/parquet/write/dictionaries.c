#include "storage/parquet/write/dictionaries.h"

#include "common/hash.h"
#include "common/vectors/text_coder.h"

enum {
    PIECE_ROWS = 2048,
    MOST_TEXT_BYTES = 16 << 20,
    LEAST_TEXTS_PER_ENTRY = 2,
    /* If fewer than one value in this many has recurred after SAMPLE_ROWS, the rest is not tried.
     */
    RAREST_REPEAT = 32,
    SAMPLE_ROWS = 8192
};

static bool is_hopeless(size_t entry_count, size_t row_count)
{
    return row_count >= SAMPLE_ROWS &&
           (row_count - MIN(entry_count, row_count)) * RAREST_REPEAT < row_count;
}

static void adopt(ColumnValues *values, uint32_t *codes, void *entries, size_t entry_count)
{
    values->encoding = ENCODING_RLE_DICTIONARY;
    values->codes = codes;
    values->items = entries;
    values->item_count = entry_count;
}

/* Slots hold a code plus one. There is one for each number from `min` on. */
static void code_by_offset(Arena *arena, int64_t min, size_t slot_count, size_t most_entries,
                           ColumnValues *values)
{
    const int64_t *numbers = values->numbers;
    const size_t count = values->value_count;
    uint32_t *slots = ARENA_ZEROED(arena, uint32_t, slot_count);
    uint32_t *codes = ARENA_ARRAY(arena, uint32_t, count);
    int64_t *entries = ARENA_ARRAY(arena, int64_t, most_entries);
    uint32_t entry_count = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t *slot = &slots[numbers[index] - min];
        if (UNLIKELY(*slot == 0)) {
            if (entry_count == most_entries)
                return;
            entries[entry_count] = numbers[index];
            *slot = ++entry_count;
        }
        codes[index] = *slot - 1;
    }
    adopt(values, codes, entries, entry_count);
}

/* Each item is `words` words. Slots hold a code plus one. */
static ALWAYS_INLINE void code_by_hash(Arena *arena, size_t words, size_t most_entries,
                                       ColumnValues *values)
{
    const size_t bytes = words * sizeof(uint64_t);
    const size_t count = values->value_count;
    const size_t mask = power_of_two_above(2 * most_entries + 2) - 1;
    uint32_t *slots = ARENA_ZEROED(arena, uint32_t, mask + 1);
    uint32_t *codes = ARENA_ARRAY(arena, uint32_t, count);
    char *entries = arena_allocate(arena, most_entries * bytes);
    uint32_t entry_count = 0;
    for (size_t index = 0; index < count; index++) {
        uint64_t item[2] = {0};
        memcpy(item, (const char *)values->items + index * bytes, bytes);
        size_t place = hash_integer(item[0] + item[1]) & mask;
        while (slots[place] != 0 && memcmp(entries + (slots[place] - 1) * bytes, item, bytes) != 0)
            place = (place + 1) & mask;
        if (slots[place] == 0) {
            if (entry_count == most_entries || is_hopeless(entry_count, index))
                return;
            memcpy(entries + entry_count * bytes, item, bytes);
            slots[place] = ++entry_count;
        }
        codes[index] = slots[place] - 1;
    }
    adopt(values, codes, entries, entry_count);
}

void dictionary_of_numbers(Arena *arena, int64_t min, int64_t max, size_t most_entries,
                           ColumnValues *values)
{
    const uint64_t range = (uint64_t)max - (uint64_t)min;
    if (range < values->value_count)
        code_by_offset(arena, min, range + 1, most_entries, values);
    else
        code_by_hash(arena, 1, most_entries, values);
}

void dictionary_of_wides(Arena *arena, size_t most_entries, ColumnValues *values)
{
    code_by_hash(arena, 2, most_entries, values);
}

static bool encode_batches(TextCoder *coder, const BatchList *batches, size_t column,
                           size_t row_count, uint32_t *codes)
{
    size_t done = 0;
    FOR_EACH (batch, batches) {
        for (size_t first = 0; first < batch->row_count; first += PIECE_ROWS) {
            const size_t count = MIN(batch->row_count - first, (size_t)PIECE_ROWS);
            const Vector piece = vector_slice(&batch->columns[column], first);
            text_coder_encode(coder, &piece, count, codes + done);
            done += count;
            if (coder->set.count > row_count / LEAST_TEXTS_PER_ENTRY ||
                is_hopeless(coder->set.count, done) ||
                arena_bytes(&coder->set.bytes) > MOST_TEXT_BYTES)
                return false;
        }
    }
    return true;
}

bool code_texts(Arena *arena, const BatchList *batches, size_t column, ColumnValues *values)
{
    TextCoder coder = {0};
    uint32_t *codes = ARENA_ARRAY(arena, uint32_t, values->row_count);
    const bool is_coded = encode_batches(&coder, batches, column, values->row_count, codes);
    if (is_coded) {
        Text *entries = ARENA_ARRAY(arena, Text, coder.set.count);
        for (size_t code = 0; code < coder.set.count; code++)
            entries[code] = text_copy(arena, text_set_entries(&coder.set)[code]);
        adopt(values, codes, entries, coder.set.count);
    }
    text_coder_destroy(&coder);
    return is_coded;
}

void drop_unused_texts(Arena *arena, ColumnValues *values)
{
    uint32_t *codes = values->codes;
    const size_t count = values->value_count;
    uint32_t *new_codes = ARENA_ZEROED(arena, uint32_t, values->item_count);
    for (size_t index = 0; index < count; index++)
        new_codes[codes[index]] = 1;
    uint32_t kept = 0;
    for (size_t code = 0; code < values->item_count; code++) {
        if (new_codes[code] == 0)
            continue;
        values->texts[kept] = values->texts[code];
        new_codes[code] = kept++;
    }
    if (kept == values->item_count)
        return;
    values->item_count = kept;
    for (size_t index = 0; index < count; index++)
        codes[index] = new_codes[codes[index]];
}
