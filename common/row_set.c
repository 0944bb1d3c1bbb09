#include "common/row_set.h"

#include "common/kernels/bitmap.h"
#include "common/memory.h"

#include <stdatomic.h>

enum {
    BLOCK_WORDS = ROW_BLOCK_ROWS / 64,
    /* Up to here, a block packs smaller as a list of its rows. */
    LONGEST_LIST = ROW_BLOCK_ROWS / 16
};

struct RowBlock {
    uint64_t words[BLOCK_WORDS];
    atomic_uint references; /* of kept sets; 0 in an arena */
    uint32_t count;
};

static RowId block_start(RowId id)
{
    return id & -(RowId)ROW_BLOCK_ROWS;
}

static bool block_has(const RowBlock *block, RowId id)
{
    return block->words[id / 64 & (BLOCK_WORDS - 1)] >> (id & 63) & 1;
}

static void recount(RowBlock *block)
{
    block->count = (uint32_t)bitmap_kernels()->count(block->words, BLOCK_WORDS, NULL);
}

/* The place of the first entry that does not end before `id`. */
static size_t find_place(const RowSet *set, RowId id)
{
    size_t low = 0;
    for (size_t high = set->entries.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (set->entries.items[middle].first < block_start(id))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static RowBlock *block_at(const RowSet *set, size_t place, RowId id)
{
    const bool is_there =
        place < set->entries.count && set->entries.items[place].first == block_start(id);
    return is_there ? set->entries.items[place].block : NULL;
}

static const RowBlock *find_block(const RowSet *set, RowId id)
{
    return block_at(set, find_place(set, id), id);
}

static RowBlock *open_block(Arena *arena, RowSet *set, RowId id)
{
    const size_t place = find_place(set, id);
    RowBlock *block = block_at(set, place, id);
    if (block != NULL)
        return block;
    LIST_APPEND(arena, &set->entries, (RowSetEntry){0});
    RowSetEntry *entry = &set->entries.items[place];
    memmove(entry + 1, entry, (set->entries.count - 1 - place) * sizeof *entry);
    *entry = (RowSetEntry){block_start(id), ARENA_NEW(arena, RowBlock)};
    return entry->block;
}

static void finish_block(RowSet *set, RowBlock *block)
{
    set->count -= block->count;
    recount(block);
    set->count += block->count;
}

void row_set_add(Arena *arena, RowSet *set, const RowId *ids, size_t count)
{
    for (size_t next = 0; next < count;) {
        const RowId start = block_start(ids[next]);
        RowBlock *block = open_block(arena, set, start);
        uint32_t added = 0;
        while (next < count && block_start(ids[next]) == start) {
            /* Neighbours are gathered in a register, so that each does not wait for a store. */
            const RowId word_number = ids[next] >> 6;
            uint64_t *word = &block->words[(ids[next] - start) >> 6];
            uint64_t bits = *word;
            for (; next < count && ids[next] >> 6 == word_number; next++) {
                const uint64_t bit = UINT64_C(1) << (ids[next] & 63);
                added += (bits & bit) == 0;
                bits |= bit;
            }
            *word = bits;
        }
        block->count += added;
        set->count += added;
    }
}

/* The bits of `word` for the rows from `first` up to `end`, all within one block. */
static uint64_t range_mask(size_t word, size_t first, size_t end)
{
    const uint64_t from_first = first > word * 64 ? UINT64_MAX << first % 64 : UINT64_MAX;
    return end < word * 64 + 64 ? from_first & ((UINT64_C(1) << end % 64) - 1) : from_first;
}

void row_set_add_range(Arena *arena, RowSet *set, RowId first, uint64_t count)
{
    while (count > 0) {
        RowBlock *block = open_block(arena, set, first);
        const size_t from = (size_t)(first - block_start(first));
        const size_t length = MIN(count, ROW_BLOCK_ROWS - from);
        for (size_t word = from / 64; word * 64 < from + length; word++)
            block->words[word] |= range_mask(word, from, from + length);
        finish_block(set, block);
        first += (RowId)length;
        count -= length;
    }
}

typedef enum { UNION, DIFFERENCE, INTERSECTION } SetOperation;

static RowBlock *combine_blocks(Arena *arena, RowBlock *left, RowBlock *right,
                                SetOperation operation)
{
    if (right == NULL)
        return operation == INTERSECTION ? NULL : left;
    if (left == NULL)
        return operation == UNION ? right : NULL;
    RowBlock *block = ARENA_NEW(arena, RowBlock);
    const uint64_t inversion = operation == DIFFERENCE ? UINT64_MAX : 0;
    for (size_t word = 0; word < BLOCK_WORDS; word++)
        block->words[word] = operation == UNION
                                 ? left->words[word] | right->words[word]
                                 : left->words[word] & (right->words[word] ^ inversion);
    recount(block);
    return block;
}

static RowId start_at(const RowSet *set, size_t place)
{
    return place < set->entries.count ? set->entries.items[place].first : INT64_MAX;
}

static RowSet combine(Arena *arena, const RowSet *left, const RowSet *right, SetOperation operation)
{
    RowSet result = {0};
    size_t left_place = 0;
    size_t right_place = 0;
    while (left_place < left->entries.count || right_place < right->entries.count) {
        const RowId start = MIN(start_at(left, left_place), start_at(right, right_place));
        RowBlock *left_block = block_at(left, left_place, start);
        RowBlock *right_block = block_at(right, right_place, start);
        left_place += left_block != NULL;
        right_place += right_block != NULL;
        RowBlock *block = combine_blocks(arena, left_block, right_block, operation);
        if (block != NULL && block->count > 0) {
            LIST_APPEND(arena, &result.entries, (RowSetEntry){start, block});
            result.count += block->count;
        }
    }
    return result;
}

RowSet row_set_union(Arena *arena, const RowSet *left, const RowSet *right)
{
    return combine(arena, left, right, UNION);
}

RowSet row_set_difference(Arena *arena, const RowSet *left, const RowSet *right)
{
    return combine(arena, left, right, DIFFERENCE);
}

RowSet row_set_intersection(Arena *arena, const RowSet *left, const RowSet *right)
{
    return combine(arena, left, right, INTERSECTION);
}

bool row_sets_overlap(const RowSet *left, const RowSet *right)
{
    uint64_t common = 0;
    FOR_EACH (entry, &left->entries) {
        const RowBlock *other = common == 0 ? find_block(right, entry->first) : NULL;
        for (size_t word = 0; other != NULL && word < BLOCK_WORDS; word++)
            common |= entry->block->words[word] & other->words[word];
    }
    return common != 0;
}

bool row_set_contains(const RowSet *set, RowId id)
{
    const RowBlock *block = find_block(set, id);
    return block != NULL && block_has(block, id);
}

static uint64_t count_in_block(const RowBlock *block, size_t first, size_t end)
{
    if (end - first == ROW_BLOCK_ROWS)
        return block->count;
    uint64_t masked[BLOCK_WORDS];
    size_t count = 0;
    for (size_t word = first / 64; word * 64 < end; word++)
        masked[count++] = block->words[word] & range_mask(word, first, end);
    return bitmap_kernels()->count(masked, count, NULL);
}

uint64_t row_set_count_between(const RowSet *set, RowId first, RowId last)
{
    uint64_t count = 0;
    for (size_t place = find_place(set, first);
         place < set->entries.count && start_at(set, place) <= last; place++) {
        const RowSetEntry *entry = &set->entries.items[place];
        count += count_in_block(entry->block, (size_t)MAX(first - entry->first, 0),
                                (size_t)MIN(last - entry->first, ROW_BLOCK_ROWS - 1) + 1);
    }
    return count;
}

void row_set_mark_absent_range(const RowSet *set, RowId first, size_t count, uint8_t *marks)
{
    for (size_t done = 0; done < count;) {
        const RowId id = first + (RowId)done;
        const size_t from = (size_t)(id - block_start(id));
        const size_t length = MIN(count - done, ROW_BLOCK_ROWS - from);
        const RowBlock *block = find_block(set, id);
        if (block == NULL)
            memset(marks + done, 1, length);
        else
            bitmap_kernels()->mark_clear(block->words, from, length, marks + done);
        done += length;
    }
}

void row_set_mark_absent(const RowSet *set, const RowId *ids, size_t count, uint8_t *marks)
{
    for (size_t next = 0; next < count;) {
        const RowId start = block_start(ids[next]);
        const RowBlock *block = find_block(set, start);
        for (; next < count && block_start(ids[next]) == start; next++)
            marks[next] = block == NULL || !block_has(block, ids[next]);
    }
}

/* Packed, each block is this, then its words or a uint16_t per row. */
typedef struct PackedBlock {
    RowId first;
    uint64_t count;
} PackedBlock;

static size_t packed_body_bytes(uint64_t count)
{
    return count > LONGEST_LIST ? BLOCK_WORDS * sizeof(uint64_t) : count * sizeof(uint16_t);
}

static void pack_list(const RowBlock *block, char *out)
{
    for (size_t word = 0; word < BLOCK_WORDS; word++) {
        for (uint64_t bits = block->words[word]; bits != 0; bits &= bits - 1) {
            const uint16_t row = (uint16_t)(word * 64 + (size_t)__builtin_ctzll(bits));
            memcpy(out, &row, sizeof row);
            out += sizeof row;
        }
    }
}

Text row_set_pack(Arena *arena, const RowSet *set)
{
    size_t length = 0;
    FOR_EACH (entry, &set->entries)
        length += sizeof(PackedBlock) + packed_body_bytes(entry->block->count);
    char *bytes = arena_allocate(arena, length);
    char *next = bytes;
    FOR_EACH (entry, &set->entries) {
        const PackedBlock header = {entry->first, entry->block->count};
        memcpy(next, &header, sizeof header);
        next += sizeof header;
        if (header.count > LONGEST_LIST)
            memcpy(next, entry->block->words, sizeof entry->block->words);
        else
            pack_list(entry->block, next);
        next += packed_body_bytes(header.count);
    }
    return (Text){bytes, length};
}

static void unpack_body(RowBlock *block, uint64_t count, const char *body)
{
    for (size_t word = 0; count > LONGEST_LIST && word < BLOCK_WORDS; word++) {
        uint64_t bits;
        memcpy(&bits, body + word * sizeof bits, sizeof bits);
        block->words[word] |= bits;
    }
    for (size_t index = 0; count <= LONGEST_LIST && index < count; index++) {
        uint16_t row;
        memcpy(&row, body + index * sizeof row, sizeof row);
        block->words[row / 64 % BLOCK_WORDS] |= UINT64_C(1) << row % 64;
    }
}

bool row_set_unpack(Arena *arena, Text bytes, RowSet *set)
{
    while (bytes.length >= sizeof(PackedBlock)) {
        PackedBlock header;
        memcpy(&header, bytes.bytes, sizeof header);
        bytes = text_after(bytes, sizeof header);
        if (header.first < 0 || header.count == 0 || packed_body_bytes(header.count) > bytes.length)
            return false;
        RowBlock *block = open_block(arena, set, header.first);
        unpack_body(block, header.count, bytes.bytes);
        finish_block(set, block);
        bytes = text_after(bytes, packed_body_bytes(header.count));
    }
    return bytes.length == 0;
}

RowSet row_set_keep(const RowSet *set)
{
    const size_t count = set->entries.count;
    const RowSet kept = {{memory_allocate(count * sizeof(RowSetEntry)), count, count}, set->count};
    for (size_t place = 0; place < count; place++) {
        RowSetEntry entry = set->entries.items[place];
        if (entry.block->references == 0)
            entry.block = memcpy(memory_allocate(sizeof(RowBlock)), entry.block, sizeof(RowBlock));
        entry.block->references++;
        kept.entries.items[place] = entry;
    }
    return kept;
}

void row_set_release(RowSet *kept)
{
    FOR_EACH (entry, &kept->entries)
        if (atomic_fetch_sub(&entry->block->references, 1) == 1)
            memory_free(entry->block, sizeof(RowBlock));
    memory_free(kept->entries.items, kept->entries.count * sizeof(RowSetEntry));
    *kept = (RowSet){0};
}
