#include "worker/join/build_keys.h"

#include "common/kernels/bitmap.h"
#include "common/memory.h"
#include "worker/exchange/all_reduce.h"
#include "worker/join/key_filter.h"

#include <limits.h>

enum { BITMAP_SHARE = 8, LEAST_BITS = 1 << 12 };

bool join_key_is_plain(const JoinKey *key)
{
    return type_class(key->sides[0]->type) == CLASS_EXACT && !key->nulls_match;
}

uint64_t build_keys_most_bits(const Operator *op, const WorkArea *area)
{
    const size_t bytes =
        work_area_share(area) / BITMAP_SHARE / MAX(op->node->join.keys.count, (size_t)1);
    return MIN(MAX(bytes * CHAR_BIT, (size_t)LEAST_BITS), (size_t)KEY_SET_MOST_BITS);
}

void build_keys_start(BuildKey *keys, const JoinNode *join)
{
    for (size_t index = 0; index < join->keys.count; index++) {
        keys[index].range = key_range_of(NULL, 0, NULL);
        keys[index].range.is_wide = !join_key_is_plain(&join->keys.items[index]);
    }
}

void build_keys_cover(BuildKey *keys, const JoinNode *join, const Batch *rows, Arena *scratch)
{
    for (size_t index = 0; index < join->keys.count; index++)
        if (!keys[index].range.is_wide)
            keys[index].range = key_range_merge(
                keys[index].range, key_range_of(&rows->columns[index], rows->row_count, scratch));
}

static bool makes_filter(const JoinKey *key, KeyUses uses)
{
    return key->filter_id != 0 && (uses & KEYS_FOR_FILTERS) != 0;
}

static bool merges_filters(const Operator *op)
{
    return op->node->join.is_build_partial && operator_workers(op).worker_count > 1;
}

static void merge_key_ranges(void *into, const void *other)
{
    *(KeyRange *)into = key_range_merge(*(const KeyRange *)into, *(const KeyRange *)other);
}

static Status agree_on_range(Operator *op, Server *server, KeyRange *range, Error *err)
{
    /* Besides its own bitmap, a worker holds the merged one and a copy on its way. */
    range->most_bits = MAX(range->most_bits / 3, (uint64_t)LEAST_BITS);
    return all_reduce(op, server, range, sizeof *range, merge_key_ranges, err);
}

Status build_keys_create_sets(BuildKey *keys, KeyUses uses, const WorkArea *area, Operator *op,
                              Server *server, Error *err)
{
    const JoinNode *join = &op->node->join;
    for (size_t index = 0; index < join->keys.count; index++) {
        const JoinKey *key = &join->keys.items[index];
        KeyRange *range = &keys[index].range;
        if (!join_key_is_plain(key))
            continue;
        range->most_bits = build_keys_most_bits(op, area);
        if (makes_filter(key, uses) && merges_filters(op))
            TRY(agree_on_range(op, server, range, err));
        const bool serves_index = (uses & KEYS_FOR_INDEX) != 0 && key_range_is_dense(*range);
        if (!range->is_wide && (makes_filter(key, uses) || serves_index))
            keys[index].set = key_set_create(*range);
    }
    return STATUS_OK;
}

void build_keys_add(BuildKey *keys, const JoinNode *join, const Batch *rows, bool is_shared,
                    Arena *scratch)
{
    for (size_t index = 0; index < join->keys.count; index++)
        if (keys[index].set.words != NULL)
            key_set_add(&keys[index].set, &rows->columns[index], rows->row_count, is_shared,
                        scratch);
}

static Status merge_key_set(Operator *op, Server *server, BuildKey *key, Error *err)
{
    key->merged_set = key_set_create(key->range);
    memcpy(key->merged_set.words, key->set.words, key_set_memory(&key->set));
    return all_reduce_bitmap(op, server, key->merged_set.words, key_set_word_count(&key->set), err);
}

static Status publish_filter(Operator *op, Server *server, const JoinKey *key, BuildKey *built,
                             Error *err)
{
    KeySet keys = built->set;
    if (keys.words != NULL && merges_filters(op)) {
        TRY(merge_key_set(op, server, built, err));
        keys = built->merged_set;
    }
    /* A bitmap without gaps says no more than its bounds. */
    if (!keys.is_hashed && built->distinct_count == keys.bit_count &&
        built->merged_set.words == NULL)
        keys = (KeySet){0};
    key_filter_publish(execution_filter(op->execution, key->filter_id), op->statement, built->range,
                       keys);
    return STATUS_OK;
}

Status build_keys_finish_sets(BuildKey *keys, KeyUses uses, Operator *op, Server *server,
                              Error *err)
{
    const JoinNode *join = &op->node->join;
    for (size_t index = 0; index < join->keys.count; index++) {
        BuildKey *key = &keys[index];
        if (key->set.words != NULL && !key->set.is_hashed)
            key->distinct_count =
                bitmap_kernels()->count(key->set.words, key_set_word_count(&key->set), NULL);
        if (makes_filter(&join->keys.items[index], uses))
            TRY(publish_filter(op, server, &join->keys.items[index], key, err));
    }
    return STATUS_OK;
}

size_t build_keys_memory(const BuildKey *keys, const JoinNode *join)
{
    size_t bytes = 0;
    for (size_t index = 0; index < join->keys.count; index++)
        bytes += key_set_memory(&keys[index].set) + key_set_memory(&keys[index].merged_set);
    return bytes;
}

void build_keys_clear(BuildKey *keys, const JoinNode *join, bool keeps_filters)
{
    for (size_t index = 0; index < join->keys.count; index++) {
        if (keeps_filters && join->keys.items[index].filter_id != 0)
            continue;
        key_set_destroy(&keys[index].set);
        key_set_destroy(&keys[index].merged_set);
        keys[index].distinct_count = 0;
    }
}
