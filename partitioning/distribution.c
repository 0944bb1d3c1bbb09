#include "partitioning/distribution.h"

#include "common/hash.h"
#include "common/kernels/routing.h"

void redirect_null_keys(Arena *scratch, const Vector *keys, size_t key_count, size_t row_count,
                        uint32_t destination, uint32_t *destinations)
{
    for (size_t key = 0; key < key_count; key++) {
        const uint8_t *nulls = vector_nulls(scratch, &keys[key], row_count);
        for (size_t row = 0; nulls != NULL && row < row_count; row++)
            destinations[row] ^= (destinations[row] ^ destination) & -(uint32_t)nulls[row];
    }
}

/* A block that fits 64 bits is its own word, as it is in a narrower vector. */
static const int64_t *wide_block_words(Arena *scratch, const Vector *key, size_t row_count,
                                       uint32_t block_bits)
{
    const Int128 *values = vector_integers(scratch, key, row_count, sizeof(Int128));
    int64_t *words = ARENA_ARRAY(scratch, int64_t, row_count);
    for (size_t row = 0; row < row_count; row++) {
        const Int128 block = values[row] >> block_bits;
        const bool fits = block == (int64_t)block;
        words[row] =
            (int64_t)((uint64_t)block ^ (fits ? 0 : hash_integer((uint64_t)(block >> 64))));
    }
    return words;
}

static void distribute_exact(Arena *scratch, const Vector *key, size_t row_count,
                             uint32_t block_bits, uint32_t destination_count,
                             uint32_t *destinations)
{
    if (vector_fits_int64(key))
        routing_kernels()->route(vector_integers(scratch, key, row_count, sizeof(int64_t)),
                                 row_count, block_bits, destination_count, destinations);
    else
        routing_kernels()->route(wide_block_words(scratch, key, row_count, block_bits), row_count,
                                 0, destination_count, destinations);
    redirect_null_keys(scratch, key, 1, row_count, 0, destinations);
}

static bool is_lone_exact(const Vector *keys, size_t key_count)
{
    return key_count == 1 && keys->form == FORM_EXACT;
}

const int64_t *key_words(Arena *scratch, const Vector *keys, size_t key_count, size_t row_count)
{
    if (!is_lone_exact(keys, key_count))
        return (const int64_t *)vectors_hash(scratch, keys, key_count, row_count);
    const int64_t *values = vector_fits_int64(keys)
                                ? vector_integers(scratch, keys, row_count, sizeof(int64_t))
                                : wide_block_words(scratch, keys, row_count, 0);
    const uint8_t *nulls = vector_nulls(scratch, keys, row_count);
    if (nulls == NULL)
        return values;
    int64_t *words = ARENA_ARRAY(scratch, int64_t, row_count);
    for (size_t row = 0; row < row_count; row++)
        words[row] = values[row] ^ ((values[row] ^ INT64_MIN) & -(int64_t)nulls[row]);
    return words;
}

void distribute_by_words(Arena *scratch, const Vector *keys, size_t key_count, const int64_t *words,
                         size_t row_count, uint32_t block_bits, uint32_t destination_count,
                         uint32_t *destinations)
{
    const bool is_exact = is_lone_exact(keys, key_count);
    if (is_exact && (keys->nulls != NULL || !vector_fits_int64(keys)))
        distribute_exact(scratch, keys, row_count, block_bits, destination_count, destinations);
    else
        routing_kernels()->route(words, row_count, is_exact ? block_bits : 0, destination_count,
                                 destinations);
}

void distribute_by_hash(Arena *scratch, const Vector *keys, size_t key_count, size_t row_count,
                        uint32_t block_bits, uint32_t destination_count, uint32_t *destinations)
{
    if (is_lone_exact(keys, key_count))
        distribute_exact(scratch, keys, row_count, block_bits, destination_count, destinations);
    else
        routing_kernels()->route(key_words(scratch, keys, key_count, row_count), row_count, 0,
                                 destination_count, destinations);
}

void distribute_in_turn(size_t row_count, uint32_t destination_count, uint32_t *turn,
                        uint32_t *destinations)
{
    const size_t remainder = row_count % destination_count;
    size_t row = 0;
    for (uint32_t step = 0; step < destination_count; step++) {
        const uint32_t destination = (*turn + step) % destination_count;
        for (const size_t end = row + row_count / destination_count + (step < remainder); row < end;
             row++)
            destinations[row] = destination;
    }
    *turn = (uint32_t)((*turn + remainder) % destination_count);
}
