#include "worker/operators/partition_filter.h"

#include "partitioning/partitions/listing.h"
#include "partitioning/partitions/pruning.h"
#include "partitioning/partitions/router.h"
#include "worker/join/key_filter.h"

/* Beyond so many keys for each hash partition, none is likely to be left out. */
enum { MOST_KEYS_PER_PARTITION = 16, WORD_BITS = 64 };

typedef struct FilteredKey {
    const KeyFilter *filter;
    size_t key;
} FilteredKey;

static bool may_pass_filter(const void *context, const ValueBounds *bounds)
{
    const FilteredKey *filtered = context;
    return key_filter_verdict(filtered->filter, &bounds[filtered->key]) != HOLDS_NEVER;
}

/* Writes every key that passes, if the filter names them and there are fewer than `room`. */
static bool list_keys(const KeyFilter *filter, int64_t *keys, size_t room, size_t *count)
{
    const KeySet *set = &filter->keys;
    const int64_t min = filter->min, max = filter->max;
    *count = 0;
    if (filter->keeps_nulls || min == INT64_MIN || max == INT64_MAX)
        return false;
    if (set->words == NULL || set->is_hashed) {
        for (int64_t key = min; key <= max && *count < room; key++)
            keys[(*count)++] = key;
        return *count < room;
    }
    for (size_t word = 0; word < key_set_word_count(set) && *count < room; word++)
        for (uint64_t bits = set->words[word]; bits != 0 && *count < room; bits &= bits - 1)
            keys[(*count)++] = set->min + (int64_t)(word * WORD_BITS) + __builtin_ctzll(bits);
    return *count < room;
}

static void prune_hash_partitions(Arena *arena, const PartitionScheme *scheme,
                                  const KeyFilter *filter, bool *is_wanted)
{
    const size_t partition_count = scheme->partitions.count;
    const size_t room = MIN(partition_count * MOST_KEYS_PER_PARTITION, (size_t)BATCH_MAX_ROWS);
    int64_t *keys = ARENA_ARRAY(arena, int64_t, room);
    size_t count;
    if (!list_keys(filter, keys, room, &count))
        return;
    const Vector vector = vector_of_exact(keys, sizeof(int64_t), INT64_MIN, INT64_MAX);
    uint32_t *numbers = ARENA_ARRAY(arena, uint32_t, count);
    router_route(router_create(arena, scheme), arena, &vector, count, numbers);
    bool *has_key = ARENA_ZEROED(arena, bool, partition_count);
    for (size_t index = 0; index < count; index++)
        has_key[numbers[index]] = true;
    for (size_t number = 0; number < partition_count; number++)
        is_wanted[number] &= has_key[number];
}

static const bool *mark_extents(Operator *op, Arena *arena, const PartitionList *partitions,
                                const bool *is_wanted)
{
    const ExtentList *extents = &op->node->scan.extents;
    const uint32_t *places = partition_places(arena, partitions, extents);
    uint32_t last_number = 0;
    FOR_EACH (extent, extents)
        last_number = MAX(last_number, extent->number);
    bool *marks = ARENA_ZEROED(arena, bool, (size_t)last_number + 1);
    bool *is_read = ARENA_ZEROED(arena, bool, partitions->count);
    size_t read_count = 0;
    for (size_t index = 0; index < extents->count; index++) {
        const uint32_t place = places[index];
        marks[extents->items[index].number] = is_wanted[place];
        read_count += is_wanted[place] && !is_read[place];
        is_read[place] = true;
    }
    operator_note_method(
        op, arena_format(arena, "%zu partition%s", read_count, read_count == 1 ? "" : "s"));
    return marks;
}

const bool *partition_filter_extents(Operator *op, Server *server)
{
    const ScanNode *scan = &op->node->scan;
    const PartitionScheme *scheme = scan->partitions.scheme;
    if (scheme == NULL || op->node->filter_uses.count == 0)
        return NULL;
    Arena *arena = &server->arena;
    const PartitionList partitions = partitions_list(arena, scheme, &scan->extents);
    bool *is_wanted = memset(ARENA_ARRAY(arena, bool, partitions.count), true, partitions.count);
    bool is_filtered = false;
    FOR_EACH (use, &op->node->filter_uses) {
        const FilteredKey filtered = {execution_filter(op->execution, use->filter_id),
                                      scan_key_pruned_by(scan, use->column)};
        if (filtered.key == SIZE_MAX || !filtered.filter->has_maker || filtered.filter->keeps_nulls)
            continue;
        is_filtered = true;
        if (scheme->method == PARTITION_BY_HASH)
            prune_hash_partitions(arena, scheme, filtered.filter, is_wanted);
        else
            prune_by_bounds(arena, scheme, &partitions, may_pass_filter, &filtered, is_wanted);
    }
    return is_filtered ? mark_extents(op, arena, &partitions, is_wanted) : NULL;
}
