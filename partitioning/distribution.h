/* distribution.h: which worker each row of a batch goes to. */
#pragma once
#include "common/vectors/vector.h"

/* Writes a destination per row. It depends on the keys' logical values alone, never on their form
 * or width. A lone exact key is routed without its `block_bits` low bits, so that runs of nearby
 * keys stay together. */
void distribute_by_hash(Arena *scratch, const Vector *keys, size_t key_count, size_t row_count,
                        uint32_t block_bits, uint32_t destination_count, uint32_t *destinations);

/* A word per row, which equal keys share whatever their form, and others seldom do. */
const int64_t *key_words(Arena *scratch, const Vector *keys, size_t key_count, size_t row_count);
/* As distribute_by_hash, for a caller that has the keys' words. */
void distribute_by_words(Arena *scratch, const Vector *keys, size_t key_count, const int64_t *words,
                         size_t row_count, uint32_t block_bits, uint32_t destination_count,
                         uint32_t *destinations);

/* Gives `destination` to the rows in which any key is NULL. */
void redirect_null_keys(Arena *scratch, const Vector *keys, size_t key_count, size_t row_count,
                        uint32_t destination, uint32_t *destinations);

/* Deals the rows out in even runs. *turn is the caller's, and carries the remainders on. */
void distribute_in_turn(size_t row_count, uint32_t destination_count, uint32_t *turn,
                        uint32_t *destinations);
