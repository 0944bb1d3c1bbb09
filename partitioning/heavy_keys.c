#include "partitioning/heavy_keys.h"

#include "common/hash.h"
#include "common/kernels/routing.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A key is heavy if it has this fraction of one worker's even share of the rows. */
    HEAVY_FRACTION_OF_SHARE = 20,
    LEAST_SAMPLED_ROWS = 16, /* fewer may be chance */
    SLOT_BITS = 11,
    MOST_COMPARED_KEYS = 6 /* up to here a SIMD pass per key beats looking each row up */
};

typedef enum { SPREAD_NEITHER, SPREAD_FIRST, SPREAD_SECOND } Spread;

/* A key has one slot, by its word, which a heavier key may have taken. */
struct HeavyKeys {
    int64_t words[1 << SLOT_BITS];
    uint8_t spreads[1 << SLOT_BITS]; /* Spread */
    size_t count;
    size_t slots[2 * MOST_HEAVY_KEYS]; /* those that are taken */
    bool spreads_input[2];
};

static int compare_commonest_first(const void *left_item, const void *right_item)
{
    const KeyCount *left = left_item;
    const KeyCount *right = right_item;
    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    return (left->word > right->word) - (left->word < right->word);
}

static void keep_commonest(KeyCensus *census, KeyCount *keys, size_t count)
{
    qsort(keys, count, sizeof *keys, compare_commonest_first);
    census->key_count = MIN(count, (size_t)MOST_HEAVY_KEYS);
    memcpy(census->keys, keys, census->key_count * sizeof *keys);
}

KeyCensus key_census_take(Arena *scratch, const int64_t *words, size_t count)
{
    const size_t slot_count = power_of_two_above(2 * count + 1);
    KeyCount *slots = ARENA_ZEROED(scratch, KeyCount, slot_count);
    uint64_t most = 0;
    for (size_t row = 0; row < count; row++) {
        size_t slot = hash_integer((uint64_t)words[row]) & (slot_count - 1);
        while (slots[slot].count > 0 && slots[slot].word != words[row])
            slot = (slot + 1) & (slot_count - 1);
        slots[slot] = (KeyCount){words[row], slots[slot].count + 1};
        most = MAX(most, slots[slot].count);
    }
    size_t repeated = 0;
    for (size_t slot = 0; most > 1 && slot < slot_count; slot++)
        if (slots[slot].count > 1)
            slots[repeated++] = slots[slot];
    KeyCensus census = {.row_count = count};
    keep_commonest(&census, slots, repeated);
    return census;
}

static uint64_t count_of_key(const KeyCensus *census, int64_t word)
{
    for (size_t index = 0; index < MIN(census->key_count, (uint64_t)MOST_HEAVY_KEYS); index++)
        if (census->keys[index].word == word)
            return census->keys[index].count;
    return 0;
}

void key_census_merge(KeyCensus *into, const KeyCensus *other)
{
    KeyCount keys[2 * MOST_HEAVY_KEYS];
    size_t count = 0;
    for (; count < into->key_count; count++) {
        keys[count] = into->keys[count];
        keys[count].count += count_of_key(other, keys[count].word);
    }
    for (size_t index = 0; index < MIN(other->key_count, (uint64_t)MOST_HEAVY_KEYS); index++)
        if (count_of_key(into, other->keys[index].word) == 0)
            keys[count++] = other->keys[index];
    into->row_count += other->row_count;
    keep_commonest(into, keys, count);
}

static double rows_with_key(const SampledInput *input, int64_t word)
{
    return input->row_count * (double)count_of_key(input->census, word) /
           (double)MAX(input->census->row_count, 1U);
}

static bool is_worth_spreading(const SampledInput *input, const SampledInput *other, KeyCount key,
                               size_t worker_count)
{
    return input->may_spread && key.count >= LEAST_SAMPLED_ROWS &&
           key.count * HEAVY_FRACTION_OF_SHARE * worker_count >= input->census->row_count &&
           rows_with_key(input, key.word) >= rows_with_key(other, key.word);
}

static size_t slot_of(int64_t word)
{
    return hash_combine(0, (uint64_t)word) >> (64 - SLOT_BITS);
}

const HeavyKeys *heavy_keys_choose(Arena *arena, const SampledInput inputs[2], size_t worker_count)
{
    HeavyKeys *heavy = NULL;
    for (size_t place = 0; place < MOST_HEAVY_KEYS; place++) {
        for (size_t input = 0; input < 2; input++) {
            const KeyCount key = inputs[input].census->keys[place];
            if (!is_worth_spreading(&inputs[input], &inputs[1 - input], key, worker_count))
                continue;
            heavy = heavy != NULL ? heavy : ARENA_NEW(arena, HeavyKeys);
            const size_t slot = slot_of(key.word);
            if (heavy->spreads[slot] != SPREAD_NEITHER)
                continue;
            heavy->words[slot] = key.word;
            heavy->spreads[slot] = (uint8_t)(SPREAD_FIRST + input);
            heavy->slots[heavy->count++] = slot;
            heavy->spreads_input[input] = true;
        }
    }
    return heavy;
}

bool heavy_keys_spread_input(const HeavyKeys *heavy, size_t input)
{
    return heavy->spreads_input[input];
}

void heavy_keys_reroute(const HeavyKeys *heavy, size_t input, const int64_t *words,
                        size_t row_count, uint32_t in_turn, uint32_t all, uint32_t *destinations)
{
    uint32_t choices[] = {[SPREAD_FIRST] = all, [SPREAD_SECOND] = all};
    choices[SPREAD_FIRST + input] = in_turn;
    if (heavy->count <= MOST_COMPARED_KEYS) {
        for (const size_t *slot = heavy->slots; slot < heavy->slots + heavy->count; slot++)
            routing_kernels()->redirect(words, row_count, heavy->words[*slot],
                                        choices[heavy->spreads[*slot]], destinations);
        return;
    }
    for (size_t row = 0; row < row_count; row++) {
        const size_t slot = slot_of(words[row]);
        /* Masked, because a branch on a key that half the rows have is mispredicted. */
        const uint32_t spread =
            heavy->spreads[slot] & -(uint32_t)(heavy->words[slot] == words[row]);
        const uint32_t is_plain = -(uint32_t)(spread == SPREAD_NEITHER);
        destinations[row] = choices[spread] | (destinations[row] & is_plain);
    }
}
