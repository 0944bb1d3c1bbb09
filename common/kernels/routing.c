#include "common/kernels/routing.h"

#include "common/hash.h"

/* The fraction of the square root of 2, made odd. */
#define ROUTING_MULTIPLIER UINT64_C(0x6a09e667f3bcc909)

static void route(const int64_t *words, size_t count, unsigned shift, uint32_t destination_count,
                  uint32_t *restrict out)
{
    for (size_t row = 0; row < count; row++)
        out[row] =
            hash_to_range((uint64_t)(words[row] >> shift) * ROUTING_MULTIPLIER, destination_count);
}

static void mark_destination(const uint32_t *destinations, size_t count, uint32_t destination,
                             uint8_t *restrict marks)
{
    for (size_t row = 0; row < count; row++)
        marks[row] = destinations[row] == destination;
}

static void redirect(const int64_t *words, size_t count, int64_t word, uint32_t destination,
                     uint32_t *restrict destinations)
{
    for (size_t row = 0; row < count; row++)
        destinations[row] ^= (destinations[row] ^ destination) & -(uint32_t)(words[row] == word);
}

const RoutingKernels KERNEL_TABLE(routing_kernels) = {
    .route = route, .mark_destination = mark_destination, .redirect = redirect};
