/* loaded_chunk.h: a column of an extent in one block of memory, as the cache holds it. */
#pragma once
#include "common/vectors/vector.h"

/* Its bytes follow it. */
typedef struct LoadedChunk {
    Vector vector;
    size_t block_bytes;
    Dictionary dictionary; /* of a copy */
} LoadedChunk;

/* The vector has no `rows` and no views, and its dictionary's entries lie one after another. */
size_t loaded_chunk_bytes(const Vector *vector, size_t count);
RETURNS_NONNULL LoadedChunk *loaded_chunk_copy(const Vector *vector, size_t count);
