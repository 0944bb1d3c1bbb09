#include "worker/aggregate/group_index.h"

#include "common/kernels/movement.h"
#include "common/kernels/probing.h"
#include "common/kernels/routing.h"

enum {
    /* An array may have this many bits of key, or more if groups are expected to fill it enough. */
    FREE_DIRECT_BITS = 16,
    ENTRIES_PER_GROUP = 16,
    SETTLED_TEXTS = 512,
    /* Estimates may be far too high, and a table that fits the cache is quick to clear. */
    MOST_PRESIZED_GROUPS = 1 << 15,
    REPACKED_ROWS = 4096
};

GroupIndex group_index_create(Arena *arena, const PlanColumn *keys, size_t key_count,
                              size_t expected_groups)
{
    GroupIndex index = {.packer = key_packer_create(arena, keys, key_count),
                        .expected_groups = expected_groups,
                        .most_array_bytes = SIZE_MAX};
    group_index_reserve(&index, MIN(expected_groups, (size_t)MOST_PRESIZED_GROUPS));
    return index;
}

void group_index_reserve(GroupIndex *index, size_t group_count)
{
    index->presized_groups = group_count;
    key_packer_reserve(&index->packer, group_count);
}

void group_index_destroy(GroupIndex *index)
{
    key_packer_destroy(&index->packer);
    buffer_destroy(&index->words);
    buffer_destroy(&index->direct);
    hash_slots_destroy(&index->slots);
}

size_t group_index_memory(const GroupIndex *index)
{
    size_t bytes =
        index->words.capacity + index->direct.capacity + hash_slots_memory(&index->slots);
    for (size_t key = 0; key < index->packer.key_count; key++)
        bytes += text_coder_memory(&index->packer.coders[key]);
    return bytes;
}

static void find_direct(GroupIndex *index, const uint64_t *keys, size_t count, uint32_t *groups,
                        Arena *scratch)
{
    uint32_t *direct = (uint32_t *)index->direct.bytes;
    uint32_t missing = 0;
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++) {
        groups[row] = direct[keys[row]] - 1;
        missing |= groups[row];
    }
    if (missing != UINT32_MAX)
        return;
    uint8_t *is_missing = ARENA_ARRAY(scratch, uint8_t, count);
    routing_kernels()->mark_destination(groups, count, UINT32_MAX, is_missing);
    uint32_t *missing_rows = ARENA_ARRAY(scratch, uint32_t, count + SELECTION_SLACK);
    const size_t missing_count =
        movement_kernels()->marks_to_rows(is_missing, count, 0, missing_rows);
    /* No branch asks whether a key is new, since that is often a toss of a coin. */
    uint64_t *words = (uint64_t *)index->words.bytes;
    uint32_t group_count = (uint32_t)index->group_count;
    for (size_t position = 0; position < missing_count; position++) {
        const uint32_t row = missing_rows[position];
        const uint32_t found = direct[keys[row]];
        const uint32_t is_new = found == 0;
        words[group_count] = keys[row];
        group_count += is_new;
        const uint32_t entry = found | (group_count & -is_new);
        direct[keys[row]] = entry;
        groups[row] = entry - 1;
    }
    index->group_count = group_count;
}

typedef struct Lookup {
    const uint64_t *words, *key;
    size_t word_count;
} Lookup;

static ALWAYS_INLINE bool group_matches(const void *context, uint32_t group)
{
    const Lookup *lookup = context;
    uint64_t difference = 0;
    for (size_t word = 0; word < lookup->word_count; word++)
        difference |= lookup->words[group * lookup->word_count + word] ^ lookup->key[word];
    return difference == 0;
}

/* Whether a key is new is often a toss of a coin. So the known keys are found first, without a
 * branch, and those that remain are nearly all new. */
static ALWAYS_INLINE void find_piece(GroupIndex *index, const uint64_t *keys, size_t count,
                                     uint32_t *groups, size_t word_count)
{
    uint32_t tags[HASH_SEARCH_ROWS];
    uint32_t positions[HASH_SEARCH_ROWS];
    probing_kernels()->tag(keys, word_count, count, tags);
    const HashSlots slots = index->slots;
    hash_slots_search(&slots, tags, count, positions, groups);

    uint64_t *words = (uint64_t *)index->words.bytes;
    uint8_t is_unsettled[HASH_SEARCH_ROWS];
    probing_kernels()->mark_unequal(words, groups, keys, word_count, count, is_unsettled);
    uint32_t rows[HASH_SEARCH_ROWS + SELECTION_SLACK];
    const size_t unsettled = movement_kernels()->marks_to_rows(is_unsettled, count, 0, rows);
    size_t group_count = index->group_count;
    for (size_t i = 0; i < unsettled; i++) {
        const uint32_t row = rows[i];
        const Lookup lookup = {words, keys + row * word_count, word_count};
        uint64_t *slot = hash_slots_find(&slots, tags[row], positions[row], group_matches, &lookup);
        if (*slot == 0) {
            memcpy(words + group_count * word_count, lookup.key, word_count * sizeof(uint64_t));
            *slot = hash_slot_make(tags[row], group_count++);
        }
        groups[row] = hash_slot_entry(*slot);
    }
    index->group_count = group_count;
}

static ALWAYS_INLINE void find_hashed(GroupIndex *index, const uint64_t *keys, size_t count,
                                      uint32_t *groups, size_t word_count)
{
    for (size_t first = 0; first < count; first += HASH_SEARCH_ROWS)
        find_piece(index, keys + first * word_count, MIN(count - first, (size_t)HASH_SEARCH_ROWS),
                   groups + first, word_count);
}

/* Keeps the marked keys, and returns how many they are. */
static ALWAYS_INLINE size_t keep_marked_keys(uint64_t *keys, const uint8_t *marks, size_t count,
                                             Arena *scratch, size_t word_count)
{
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, count + SELECTION_SLACK);
    const size_t kept_count = movement_kernels()->marks_to_rows(marks, count, 0, rows);
    for (size_t kept = 0; kept < kept_count; kept++)
        for (size_t word = 0; word < word_count; word++)
            keys[kept * word_count + word] = keys[rows[kept] * word_count + word];
    return kept_count;
}

/* Rows often come clustered by key. Then a lookup per run of equal keys saves work. */
static ALWAYS_INLINE void find_by_runs(GroupIndex *index, uint64_t *keys, size_t count,
                                       uint32_t *groups, Arena *scratch, size_t word_count)
{
    uint8_t *starts = ARENA_ARRAY(scratch, uint8_t, count);
    probing_kernels()->mark_changes(keys, word_count, count, starts);
    if (3 * movement_kernels()->count_marks(starts, count) > 2 * count) {
        find_hashed(index, keys, count, groups, word_count);
        return;
    }
    const size_t run_count = keep_marked_keys(keys, starts, count, scratch, word_count);
    uint32_t *found = ARENA_ARRAY(scratch, uint32_t, run_count);
    find_hashed(index, keys, run_count, found, word_count);
    size_t run = SIZE_MAX;
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++)
        groups[row] = found[run += starts[row]];
}

static uint32_t *find_parts(GroupIndex *index, const Vector *parts, size_t count, Arena *scratch)
{
    const size_t word_count = index->packer.layout.word_count;
    uint64_t *keys = key_layout_pack(&index->packer.layout, parts, count, scratch);
    uint32_t *groups = ARENA_ARRAY(scratch, uint32_t, count);
    buffer_reserve(&index->words, count * word_count * sizeof(uint64_t));
    if (group_index_is_direct(index)) {
        find_direct(index, keys, count, groups, scratch);
    } else {
        hash_slots_reserve(&index->slots, MAX(index->group_count + count, index->presized_groups));
        if (word_count == 1)
            find_by_runs(index, keys, count, groups, scratch, 1);
        else if (word_count == 2)
            find_by_runs(index, keys, count, groups, scratch, 2);
        else
            find_by_runs(index, keys, count, groups, scratch, word_count);
    }
    index->words.length = index->group_count * word_count * sizeof(uint64_t);
    return groups;
}

static bool suits_array(const GroupIndex *index)
{
    const size_t bits = index->packer.layout.bit_count;
    if (bits > MOST_DIRECT_BITS || sizeof(uint32_t) << bits > index->most_array_bytes)
        return false;
    if (key_packer_is_one_text(&index->packer))
        return true;
    /* Where texts keep coming, an array that is sized for what is expected would soon be outgrown.
     */
    const bool is_settled = key_packer_most_texts(&index->packer) <= SETTLED_TEXTS;
    const size_t groups = MAX(is_settled ? index->expected_groups : 0, index->group_count);
    return bits <= FREE_DIRECT_BITS || (size_t)1 << bits <= groups * ENTRIES_PER_GROUP;
}

/* Finding the old keys again in their order gives them the numbers they had. */
static void rebuild(GroupIndex *index, const KeyLayout *old_layout)
{
    const bool is_direct = suits_array(index);
    Buffer old_words = index->words;
    const size_t old_count = index->group_count;
    index->words = (Buffer){0};
    index->group_count = 0;
    hash_slots_destroy(&index->slots);
    buffer_destroy(&index->direct);
    if (is_direct)
        buffer_pad(&index->direct, sizeof(uint32_t) << index->packer.layout.bit_count);
    Arena arena = {0};
    for (size_t first = 0; first < old_count; first += REPACKED_ROWS) {
        const size_t count = MIN(old_count - first, (size_t)REPACKED_ROWS);
        const uint64_t *words = (const uint64_t *)old_words.bytes + first * old_layout->word_count;
        arena_reset(&arena);
        find_parts(index, key_layout_unpack(old_layout, words, count, &arena), count, &arena);
    }
    arena_destroy(&arena);
    buffer_destroy(&old_words);
}

uint32_t *group_index_find(GroupIndex *index, const Vector *keys, const Vector *tags, size_t count,
                           Arena *scratch)
{
    const Vector *parts = key_packer_split(&index->packer, keys, tags, count, scratch);
    KeyLayout old_layout;
    if (key_layout_cover(&index->packer.layout, parts, scratch, &old_layout) ||
        suits_array(index) != group_index_is_direct(index))
        rebuild(index, &old_layout);
    return find_parts(index, parts, count, scratch);
}

Vector *group_index_keys(const GroupIndex *index, size_t first, size_t count, Arena *arena)
{
    const KeyLayout *layout = &index->packer.layout;
    const uint64_t *words = (const uint64_t *)index->words.bytes + first * layout->word_count;
    return key_packer_join(&index->packer, key_layout_unpack(layout, words, count, arena), count,
                           arena);
}
