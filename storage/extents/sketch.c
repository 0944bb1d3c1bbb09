/* The estimator is the improved one of Otmar Ertl's "New cardinality estimation algorithms for
 * HyperLogLog sketches", which needs no table of corrections for small counts. */
#include "storage/extents/sketch.h"

#include <math.h>

/* Packed, a sketch is either all its registers or, if that is shorter, those in use: each as two
 * bytes of index and one of rank. */
enum { SPARSE_ENTRY_BYTES = 3, RANK_COUNT = 64, WORD_REGISTERS = sizeof(uint64_t) };

/* The first register in use at or after `index`. Small loads leave most words zero. */
static size_t next_in_use(const Sketch *sketch, size_t index)
{
    while (index < SKETCH_REGISTERS && sketch->registers[index] == 0) {
        uint64_t word = 1;
        if (index % WORD_REGISTERS == 0)
            memcpy(&word, &sketch->registers[index], sizeof word);
        index += word == 0 ? WORD_REGISTERS : 1;
    }
    return index;
}

/* What the empty registers, a fraction below 1, add to the harmonic mean. */
static double empty_weight(double fraction)
{
    double sum = fraction;
    for (int doubling = 0; doubling < RANK_COUNT && fraction > 0; doubling++) {
        fraction *= fraction;
        sum += ldexp(fraction, doubling);
    }
    return sum;
}

double sketch_estimate(const Sketch *sketch)
{
    uint32_t counts[RANK_COUNT] = {0};
    for (size_t index = next_in_use(sketch, 0); index < SKETCH_REGISTERS;
         index = next_in_use(sketch, index + 1))
        counts[sketch->registers[index] % RANK_COUNT]++;
    size_t empty_count = SKETCH_REGISTERS;
    double sum = 0;
    for (size_t rank = RANK_COUNT - 1; rank > 0; rank--) {
        sum = (sum + counts[rank]) / 2;
        empty_count -= counts[rank];
    }
    if (empty_count == SKETCH_REGISTERS)
        return 0;
    const double size = SKETCH_REGISTERS;
    return size * size / (2 * M_LN2 * (sum + size * empty_weight((double)empty_count / size)));
}

Text sketch_pack(Arena *arena, const Sketch *sketch)
{
    uint8_t sparse[SKETCH_REGISTERS];
    size_t length = 0;
    for (size_t index = next_in_use(sketch, 0); index < SKETCH_REGISTERS;
         index = next_in_use(sketch, index + 1)) {
        if (length + SPARSE_ENTRY_BYTES >= SKETCH_REGISTERS)
            return text_copy(arena, (Text){(const char *)sketch->registers, SKETCH_REGISTERS});
        sparse[length++] = (uint8_t)index;
        sparse[length++] = (uint8_t)(index >> 8);
        sparse[length++] = sketch->registers[index];
    }
    return text_copy(arena, (Text){(const char *)sparse, length});
}

void sketch_merge_packed(Sketch *restrict sketch, Text packed)
{
    const uint8_t *bytes = (const uint8_t *)packed.bytes;
    if (packed.length == SKETCH_REGISTERS) {
        for (size_t index = 0; index < SKETCH_REGISTERS; index++)
            sketch->registers[index] = MAX(sketch->registers[index], bytes[index]);
        return;
    }
    for (size_t at = 0; at + SPARSE_ENTRY_BYTES <= packed.length; at += SPARSE_ENTRY_BYTES) {
        uint8_t *slot = &sketch->registers[(bytes[at] | bytes[at + 1] << 8) % SKETCH_REGISTERS];
        *slot = MAX(*slot, bytes[at + 2]);
    }
}
