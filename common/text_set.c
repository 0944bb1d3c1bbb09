#include "common/text_set.h"

#include "common/hash.h"
#include "common/kernels/movement.h"

enum { PREFETCH_DISTANCE = 16 };

typedef struct Lookup {
    const TextSet *set;
    Text text;
} Lookup;

static inline bool entry_matches(const void *context, uint32_t entry)
{
    const Lookup *lookup = context;
    return text_equal(text_set_entries(lookup->set)[entry], lookup->text);
}

void text_set_reserve(TextSet *set, size_t count)
{
    hash_slots_reserve(&set->index, count);
    if (count > set->count)
        buffer_reserve(&set->entries, (count - set->count) * sizeof(Text));
}

static uint32_t tag_of(Text text)
{
    return hash_tag(hash_bytes(text.bytes, text.length));
}

/* There is room for it. */
static ALWAYS_INLINE uint32_t add_from(TextSet *set, Text text, uint32_t tag, uint32_t position,
                                       bool borrows)
{
    uint64_t *slot =
        hash_slots_find(&set->index, tag, position, entry_matches, &(Lookup){set, text});
    if (*slot == 0) {
        ((Text *)set->entries.bytes)[set->count] = borrows ? text : text_copy(&set->bytes, text);
        set->has_copies |= !borrows;
        set->entries.length += sizeof(Text);
        *slot = hash_slot_make(tag, set->count++);
    }
    return hash_slot_entry(*slot);
}

uint32_t text_set_add(TextSet *set, Text text)
{
    text_set_reserve(set, set->count + 1);
    const uint32_t tag = tag_of(text);
    return add_from(set, text, tag, tag, false);
}

static ALWAYS_INLINE void prefetch_text(Text text)
{
    enum { LINE_BYTES = 64 };
    PREFETCH(text.bytes);
    PREFETCH(text.bytes + MIN(text.length, (size_t)LINE_BYTES));
    PREFETCH(text.bytes + text.length);
}

void text_set_tag_all(const Text *texts, size_t count, uint32_t *tags)
{
    for (size_t row = 0; row < count; row++) {
        prefetch_text(texts[MIN(row + PREFETCH_DISTANCE, count - 1)]);
        tags[row] = tag_of(texts[row]);
    }
}

/* Marks the rows that have no entry yet, or one that only shares their tag. */
static void mark_unsettled(const TextSet *set, const Text *texts, const uint32_t *numbers,
                           size_t count, uint8_t *marks)
{
    uint32_t rows[HASH_SEARCH_ROWS + SELECTION_SLACK];
    Text entries[HASH_SEARCH_ROWS];
    for (size_t row = 0; row < count; row++)
        marks[row] = numbers[row] != NO_ENTRY;
    const size_t found = movement_kernels()->marks_to_rows(marks, count, 0, rows);
    for (size_t i = 0; i < found; i++)
        entries[i] = text_set_entries(set)[numbers[rows[i]]];
    memset(marks, true, count);
    for (size_t i = 0; i < MIN(found, (size_t)PREFETCH_DISTANCE); i++) {
        prefetch_text(entries[i]);
        prefetch_text(texts[rows[i]]);
    }
    for (size_t i = 0; i < found; i++) {
        const size_t ahead = MIN(i + PREFETCH_DISTANCE, found - 1);
        prefetch_text(entries[ahead]);
        prefetch_text(texts[rows[ahead]]);
        marks[rows[i]] = !text_equal(entries[i], texts[rows[i]]);
    }
}

/* Of new texts that are borrowed, only those that come twice in a piece are read. */
static void prefetch_repeats(const Text *texts, const uint32_t *tags, const uint32_t *rows,
                             size_t count)
{
    enum { PLACES = 2 * HASH_SEARCH_ROWS };
    uint16_t last_rows[PLACES] = {0};
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        const uint16_t earlier = last_rows[tags[row] % PLACES];
        last_rows[tags[row] % PLACES] = (uint16_t)row;
        if (tags[earlier] == tags[row]) {
            prefetch_text(texts[earlier]);
            prefetch_text(texts[row]);
        }
    }
}

static void add_piece(TextSet *set, const Text *texts, const uint32_t *tags, size_t count,
                      bool borrows, uint32_t *numbers)
{
    uint32_t positions[HASH_SEARCH_ROWS];
    uint8_t marks[HASH_SEARCH_ROWS];
    uint32_t rows[HASH_SEARCH_ROWS + SELECTION_SLACK];
    text_set_reserve(set, set->count + count);
    hash_slots_search(&set->index, tags, count, positions, numbers);
    mark_unsettled(set, texts, numbers, count, marks);
    const size_t unsettled = movement_kernels()->marks_to_rows(marks, count, 0, rows);
    if (borrows)
        prefetch_repeats(texts, tags, rows, unsettled);
    for (size_t i = 0; i < unsettled; i++) {
        const uint32_t row = rows[i];
        if (!borrows)
            prefetch_text(texts[rows[MIN(i + PREFETCH_DISTANCE, unsettled - 1)]]);
        numbers[row] = add_from(set, texts[row], tags[row], positions[row], borrows);
    }
}

void text_set_add_tagged(TextSet *set, const Text *texts, const uint32_t *tags, size_t count,
                         bool borrows, uint32_t *numbers)
{
    for (size_t first = 0; first < count; first += HASH_SEARCH_ROWS)
        add_piece(set, texts + first, tags + first, MIN(count - first, (size_t)HASH_SEARCH_ROWS),
                  borrows, numbers + first);
}

void text_set_add_all(TextSet *set, const Text *texts, size_t count, uint32_t *numbers)
{
    for (size_t first = 0; first < count; first += HASH_SEARCH_ROWS) {
        const size_t piece_rows = MIN(count - first, (size_t)HASH_SEARCH_ROWS);
        uint32_t tags[HASH_SEARCH_ROWS];
        text_set_tag_all(texts + first, piece_rows, tags);
        add_piece(set, texts + first, tags, piece_rows, false, numbers + first);
    }
}

bool text_set_contains(const TextSet *set, Text text)
{
    if (set->count == 0)
        return false;
    const uint32_t tag = tag_of(text);
    return *hash_slots_find(&set->index, tag, tag, entry_matches, &(Lookup){set, text}) != 0;
}

void text_set_destroy(TextSet *set)
{
    buffer_destroy(&set->entries);
    hash_slots_destroy(&set->index);
    arena_destroy(&set->bytes);
    set->count = 0;
    set->has_copies = false;
}
