/* routing.h: kernels that divide rows among destinations. */
#pragma once
#include "common/kernels/level.h"

typedef struct RoutingKernels {
    /* out[i] = the destination of words[i] >> shift. Consecutive words spread evenly, and the
     * choice says nothing about the word's hash, which indexes the destination's hash tables. */
    void (*route)(const int64_t *words, size_t count, unsigned shift, uint32_t destination_count,
                  uint32_t *out);
    /* marks[i] = destinations[i] == destination. */
    void (*mark_destination)(const uint32_t *destinations, size_t count, uint32_t destination,
                             uint8_t *marks);
    /* destinations[i] = destination where words[i] == word. */
    void (*redirect)(const int64_t *words, size_t count, int64_t word, uint32_t destination,
                     uint32_t *destinations);
} RoutingKernels;

DECLARE_KERNELS(RoutingKernels, routing_kernels)
