/* The first and last steps of approx_count_distinct. */
#include "common/aggregates/distinct_sketch.h"

#include "common/aggregates/packing.h"
#include "common/hash.h"

#include <math.h>

enum { RANK_COUNT = 1 << SKETCH_RANK_BITS, MAX_RANK = 64 - 32 + SKETCH_RANK_BITS + 1 };

/* A code is the top of the hash, and then the place of the lowest bit that is set in the rest. */
static Status run_sketch(Call *call, Vector *out, Error *err)
{
    (void)err;
    const uint64_t *hashes = vectors_hash(call->scratch, call->arguments, 1, call->count);
    uint32_t *codes = ARENA_ARRAY(call->scratch, uint32_t, call->count);
    for (size_t row = 0; row < call->count; row++) {
        const uint64_t hash = hash_integer(hashes[row]);
        const int rank = __builtin_ctzll(hash | UINT64_C(1) << (MAX_RANK - 1)) + 1;
        codes[row] = ((uint32_t)(hash >> 32) & ~(RANK_COUNT - 1U)) | (uint32_t)rank;
    }
    *out = packed_rows(call, codes, sizeof(uint32_t));
    return STATUS_OK;
}

static size_t count_distinct_codes(Text sketch)
{
    const size_t count = MIN(sketch.length, (size_t)SKETCH_BYTES) / sizeof(uint32_t);
    const size_t mask = power_of_two_above(2 * count) - 1;
    uint32_t slots[2 * (SKETCH_BYTES / sizeof(uint32_t))];
    memset(slots, 0, (mask + 1) * sizeof *slots);
    size_t distinct = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t code;
        memcpy(&code, sketch.bytes + index * sizeof code, sizeof code);
        size_t slot = code >> SKETCH_RANK_BITS & mask;
        while (slots[slot] != 0 && slots[slot] != code)
            slot = (slot + 1) & mask;
        distinct += slots[slot] == 0;
        slots[slot] = code;
    }
    return distinct;
}

/* Ertl's correction for empty registers, which spares the usual switch to linear counting. */
static double weight_of_empties(double share)
{
    double sum = share;
    double factor = 1;
    for (double last = -1; sum != last; factor *= 2) {
        last = sum;
        share *= share;
        sum += share * factor;
    }
    return sum;
}

static size_t estimate_from_registers(const uint8_t *registers)
{
    uint32_t counts[RANK_COUNT] = {0};
    for (size_t index = 0; index < SKETCH_BYTES; index++)
        counts[registers[index] % RANK_COUNT]++;
    double weight = 0;
    for (size_t rank = MAX_RANK; rank > 0; rank--)
        weight = (weight + counts[rank]) / 2;
    weight += SKETCH_BYTES * weight_of_empties((double)counts[0] / SKETCH_BYTES);
    return (size_t)round((double)SKETCH_BYTES * SKETCH_BYTES / (2 * log(2) * weight));
}

static Status estimate_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call, (void)err;
    const Text sketch = arguments[0].text;
    out->exact = sketch.length == SKETCH_BYTES
                     ? estimate_from_registers((const uint8_t *)sketch.bytes)
                     : count_distinct_codes(sketch);
    return STATUS_OK;
}

static const Function rows[] = {
    {"$sketch", .parameters = {PARAMETER_ANY}, TYPE_TEXT, run_sketch,
     .summary = "The sketch of one value."},
    {"$distinct_count", .parameters = {PARAMETER_TEXT}, TYPE_BIGINT, .run_row = estimate_row,
     .summary = "The estimate that a sketch gives."},
};

const FunctionFamily sketch_functions = {rows, COUNT_OF(rows)};
