/* router.h: which partition a row belongs in. That depends on its keys' logical values alone. */
#pragma once
#include "common/error.h"
#include "common/vectors/vector.h"
#include "proto/partition_scheme.h"

/* It lives in the arena, and threads may share it. */
typedef struct Router Router;
RETURNS_NONNULL const Router *router_create(Arena *arena, const PartitionScheme *scheme);

/* Writes each row's partition number, or NO_PARTITION. `keys` has a vector per key. */
void router_route(const Router *router, Arena *scratch, const Vector *keys, size_t row_count,
                  uint32_t *numbers);
/* The same for one row, without the cost of making a router. */
uint32_t partition_of_keys(const PartitionScheme *scheme, Arena *scratch, const Value *keys);

/* The keys as SQL would write them, with commas. */
RETURNS_NONNULL const char *partition_keys_text(Arena *arena, const PartitionScheme *scheme,
                                                const Value *keys);
/* Gives the tag for a row that is to be stored. It is error 23514 if its keys have no partition,
 * or another than `only_tag`, where that is not 0. */
MUST_CHECK Status partition_admit(Arena *scratch, const PartitionScheme *scheme,
                                  const char *table_name, const Value *keys, uint32_t only_tag,
                                  uint32_t *tag, Error *err);
