/* random_batch.h: seeded columns in every form that a vector can take. */
#pragma once
#include "common/vectors/vector.h"

typedef struct Random {
    uint64_t state;
    Arena *arena;
} Random;

uint64_t random_below(Random *random, uint64_t limit);
/* Never NULL. Values are few enough to repeat. */
Value random_value(Random *random, Type type);
Vector random_vector(Random *random, Type type, size_t count);
