/* distinct_sketch.h: the state of approx_count_distinct, a HyperLogLog sketch.
 *
 * A small group's is a list of one code per row. From SKETCH_BYTES on it is that many registers.
 * Neither depends on the order in which rows were merged. */
#pragma once
#include "common/text.h"

enum { SKETCH_INDEX_BITS = 13, SKETCH_BYTES = 1 << SKETCH_INDEX_BITS, SKETCH_RANK_BITS = 6 };

/* Adds either form to registers. */
static inline void sketch_merge(uint8_t *restrict registers, Text sketch)
{
    if (sketch.length == SKETCH_BYTES) {
        const uint8_t *restrict others = (const uint8_t *)sketch.bytes;
        for (size_t index = 0; index < SKETCH_BYTES; index++)
            registers[index] = MAX(registers[index], others[index]);
        return;
    }
    for (size_t offset = 0; offset + sizeof(uint32_t) <= sketch.length;
         offset += sizeof(uint32_t)) {
        uint32_t code;
        memcpy(&code, sketch.bytes + offset, sizeof code);
        const uint8_t rank = code & ((1U << SKETCH_RANK_BITS) - 1);
        uint8_t *known = &registers[code >> (32 - SKETCH_INDEX_BITS)];
        if (rank > *known)
            *known = rank;
    }
}
