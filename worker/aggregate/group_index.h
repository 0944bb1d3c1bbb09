/* group_index.h: numbers distinct keys from 0, in order of arrival. Packed keys of few bits index
 * an array; others go through a hash table. One thread uses an index at a time. */
#pragma once
#include "common/hash_slots.h"
#include "worker/aggregate/key_packer.h"

typedef struct GroupIndex {
    KeyPacker packer;
    size_t expected_groups, group_count;
    size_t presized_groups;
    size_t most_array_bytes; /* its owner may lower it */
    Buffer words;            /* the packed key of each group */
    Buffer direct;           /* by packed key, its group plus one; empty if hashing */
    HashSlots slots;
} GroupIndex;

/* It lives in the arena, and must be destroyed too. */
GroupIndex group_index_create(Arena *arena, const PlanColumn *keys, size_t key_count,
                              size_t expected_groups);
void group_index_destroy(GroupIndex *index);
size_t group_index_memory(const GroupIndex *index);

/* For an empty index whose owner knows about how many groups will come. */
void group_index_reserve(GroupIndex *index, size_t group_count);

/* The group of each of at least one row. `tags` are as for key_packer_split. */
uint32_t *group_index_find(GroupIndex *index, const Vector *keys, const Vector *tags, size_t count,
                           Arena *scratch);
/* The keys of some groups. Valid until the index next changes. */
Vector *group_index_keys(const GroupIndex *index, size_t first, size_t count, Arena *arena);

static inline bool group_index_is_direct(const GroupIndex *index)
{
    return index->direct.length > 0;
}
