/* heavy_keys.h: the keys that would overload one worker if rows were hashed on them.
 * A key is known by its word (key_words). Two that share one are treated alike, which is harmless.
 */
#pragma once
#include "common/arena.h"

enum { MOST_HEAVY_KEYS = 64 };

typedef struct KeyCount {
    int64_t word;
    uint64_t count;
} KeyCount;

/* The commonest keys of a sample, commonest first. It is plain bytes, and is empty when zeroed. */
typedef struct KeyCensus {
    uint64_t row_count, key_count;
    KeyCount keys[MOST_HEAVY_KEYS];
} KeyCensus;

KeyCensus key_census_take(Arena *scratch, const int64_t *words, size_t count);
/* The result is the same whichever of the two is merged into. */
void key_census_merge(KeyCensus *into, const KeyCensus *other);

/* One input of a join. */
typedef struct SampledInput {
    const KeyCensus *census;
    double row_count;
    bool may_spread;
} SampledInput;

typedef struct HeavyKeys HeavyKeys;

/* Gives each heavy key to one input: the one with more of its rows, if that may be spread. NULL if
 * no key is heavy. It lives in the arena, and never changes. */
const HeavyKeys *heavy_keys_choose(Arena *arena, const SampledInput inputs[2], size_t worker_count);
bool heavy_keys_spread_input(const HeavyKeys *heavy, size_t input);

/* Rows of that input go to `in_turn` if their key is spread, and to `all` if the other input's is.
 */
void heavy_keys_reroute(const HeavyKeys *heavy, size_t input, const int64_t *words,
                        size_t row_count, uint32_t in_turn, uint32_t all, uint32_t *destinations);
