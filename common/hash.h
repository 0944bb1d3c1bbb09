/* hash.h: hashes of logical values. They are the same on every rank and every CPU. */
#pragma once
#include "common/text.h"

/* Every bit of the result depends on every bit of the value. */
static inline uint64_t hash_integer(uint64_t value)
{
    value = (value ^ (value >> 32)) * 0x9e3779b97f4a7c15U;
    value = (value ^ (value >> 29)) * 0xbf58476d1ce4e5b9U;
    return value ^ (value >> 32);
}

static inline uint64_t hash_combine(uint64_t seed, uint64_t hash)
{
    return ((seed << 23 | seed >> 41) + hash) * 0x9e3779b97f4a7c15U;
}

/* XXH3. It also serves as the checksum of stored data. */
uint64_t hash_bytes(const void *bytes, size_t length);

/* Maps a hash evenly onto [0, count), by its upper half. */
static inline uint32_t hash_to_range(uint64_t hash, uint32_t count)
{
    return (uint32_t)(((hash >> 32) * count) >> 32);
}
