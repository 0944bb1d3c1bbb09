/* group_partitions.c: the groups that a server sets aside for the second phase of GROUP BY. They
 * stay in memory while the work area has room, and then go to disk. */
#include "common/memory.h"
#include "worker/aggregate/aggregate_state.h"

enum {
    /* Groups are scattered this many at a time, since each visit to a partition's column misses the
     * cache. They may wait in this fraction of a table's memory. */
    STAGED_ROWS = 1 << 14,
    STAGED_SHARE = 16,
    FEW_TEXTS = 128,
    /* A server merges its own partitions when they have this many rows, then twice what is left. */
    FIRST_COMPACTION_ROWS = 1 << 25,
    /* Merging this fraction of the partitions' bytes shows whether it makes room. */
    COMPACTION_TRIAL_SHARE = 64
};

HashPartitions *grouper_create_partitions(const Grouper *grouper, size_t count)
{
    AggregationLocal *local = grouper->local;
    if (local->file == NULL)
        local->file = spill_file_create(grouper->op);
    const SpillPlace place = {grouper->server, grouper->op->team_size, grouper->shared->area,
                              local->file};
    return hash_partitions_create(place, count,
                                  grouper->shared->exprs.count + grouper->shared->text_key_count);
}

/* A text key is set aside with its tag, so that it is hashed once, and merging reads only the texts
 * that recur. The tags follow the other columns. */
static Batch with_tags(const Aggregation *shared, const Batch *groups, Arena *arena)
{
    Batch tagged = *groups;
    const size_t column_count = shared->exprs.count + shared->text_key_count;
    if (groups->column_count == column_count)
        return tagged;
    tagged.columns = ARENA_ARRAY(arena, Vector, column_count);
    memcpy(tagged.columns, groups->columns, groups->column_count * sizeof(Vector));
    for (const Vector *key = groups->columns; tagged.column_count < column_count; key++)
        if (vector_class(key) == CLASS_TEXT)
            tagged.columns[tagged.column_count++] =
                vector_of_exact(text_coder_tags(arena, key, groups->row_count), sizeof(uint32_t),
                                INT32_MIN, INT32_MAX);
    return tagged;
}

/* The keys, with its tag in place of each text. */
static Batch routing_keys(const Grouper *grouper, const Batch *tagged, Arena *arena)
{
    const size_t key_count = grouper->op->node->aggregate.keys.count;
    const Batch keys = {arena_copy(arena, tagged->columns, key_count * sizeof(Vector)), key_count,
                        tagged->row_count, 0};
    const Vector *tags = tagged->columns + grouper->shared->exprs.count;
    for (Vector *key = keys.columns; key < keys.columns + key_count; key++) {
        if (vector_class(key) != CLASS_TEXT)
            continue;
        const uint8_t *nulls = vector_nulls(arena, key, keys.row_count);
        *key = vector_flatten(arena, tags++, keys.row_count);
        key->nulls = nulls;
    }
    return keys;
}

Status grouper_scatter(const Grouper *grouper, const Batch *groups, HashPartitions *partitions,
                       unsigned depth, Error *err)
{
    Arena *scratch = &grouper->local->scratch;
    const Batch tagged = with_tags(grouper->shared, groups, scratch);
    const Batch keys = routing_keys(grouper, &tagged, scratch);
    const uint32_t *targets = hash_partitions_route(scratch, &keys, keys.column_count, depth,
                                                    hash_partitions_count(partitions));
    TRY(hash_partitions_add(partitions, &tagged, targets, scratch, err));
    TRY(statement_check(grouper->op->statement, err));
    return memory_admit(0, err);
}

static Status add_to_partitions(void *context, const Batch *groups, Error *err)
{
    const Grouper *grouper = context;
    AggregationLocal *local = grouper->local;
    if (!hash_partitions_are_spilling(local->partitions) &&
        work_area_is_over(grouper->shared->area, 0))
        TRY(hash_partitions_spill(local->partitions, err));
    local->rows_set_aside += groups->row_count;
    return grouper_scatter(grouper, groups, local->partitions, 0, err);
}

Status grouper_scatter_staged(Grouper *grouper, Error *err)
{
    AggregationLocal *local = grouper->local;
    const Batch staged = row_buffer_view(local->staged, &local->scratch);
    if (staged.row_count > 0)
        TRY(add_to_partitions(grouper, &staged, err));
    row_buffer_clear(local->staged);
    return STATUS_OK;
}

/* A buffer would look each text up in a dictionary of its own, which pays only for a few. */
static Batch with_varied_texts_decoded(const Batch *groups, Arena *arena)
{
    Batch decoded = *groups;
    decoded.columns = arena_copy(arena, groups->columns, groups->column_count * sizeof(Vector));
    for (Vector *column = decoded.columns; column < decoded.columns + decoded.column_count;
         column++)
        if (column->form == FORM_CODED && column->dictionary->count > FEW_TEXTS)
            *column = vector_decode_texts(arena, column, groups->row_count);
    return decoded;
}

Status grouper_set_aside(void *context, const Batch *groups, Error *err)
{
    Grouper *grouper = context;
    AggregationLocal *local = grouper->local;
    const Batch decoded = with_varied_texts_decoded(groups, &local->scratch);
    const Batch tagged = with_tags(grouper->shared, &decoded, &local->scratch);
    if (local->partitions == NULL) {
        local->partitions = grouper_create_partitions(grouper, grouper->shared->partition_count);
        local->staged = row_buffer_create(tagged.column_count);
        grouper->shared->has_partitions = true;
    }
    if (tagged.row_count >= STAGED_ROWS)
        return add_to_partitions(grouper, &tagged, err);
    row_buffer_append(local->staged, &tagged);
    const bool has_room =
        row_buffer_row_count(local->staged) < STAGED_ROWS &&
        row_buffer_bytes(local->staged) < grouper_assured_bytes(grouper) / STAGED_SHARE;
    return has_room ? STATUS_OK : grouper_scatter_staged(grouper, err);
}

Status grouper_add_to_merge_table(void *context, const Batch *groups, Error *err)
{
    AggregationLocal *local = ((Grouper *)context)->local;
    arena_reset(&local->scratch);
    return group_table_add(&local->merge_table.groups, groups, true, &local->scratch, err);
}

static Status compact_partition(Grouper *grouper, size_t index, Error *err)
{
    AggregationLocal *local = grouper->local;
    grouper_renew_table(grouper, &local->merge_table, 0);
    TRY(hash_partitions_take(local->partitions, index, grouper->server, grouper_add_to_merge_table,
                             grouper, err));
    TRY(grouper_drain(grouper, &local->merge_table.groups, add_to_partitions, err));
    grouper_drop_table(grouper, &local->merge_table);
    return STATUS_OK;
}

/* Keeps the memory in proportion to the groups rather than to the rows. If it is short and merging
 * does not halve it, the partitions go to disk instead. */
static Status compact_partitions(Grouper *grouper, bool is_short, Error *err)
{
    AggregationLocal *local = grouper->local;
    HashPartitions *partitions = local->partitions;
    const size_t trial_bytes = hash_partitions_memory(partitions) / COMPACTION_TRIAL_SHARE;
    size_t bytes_before = 0;
    size_t bytes_after = 0;
    local->rows_set_aside = 0;
    for (size_t index = 0;
         index < hash_partitions_count(partitions) && !hash_partitions_are_spilling(partitions);
         index++) {
        const size_t bytes = hash_partitions_held_bytes(partitions, index);
        if (is_short && bytes > grouper_assured_bytes(grouper))
            return hash_partitions_spill(partitions, err);
        TRY(compact_partition(grouper, index, err));
        bytes_before += bytes;
        bytes_after += hash_partitions_held_bytes(partitions, index);
        if (is_short && bytes_before >= trial_bytes && 2 * bytes_after > bytes_before)
            return hash_partitions_spill(partitions, err);
    }
    local->compaction_rows = 2 * local->rows_set_aside;
    hash_partitions_measure(partitions);
    return STATUS_OK;
}

Status grouper_review_partitions(Grouper *grouper, Error *err)
{
    const AggregationLocal *local = grouper->local;
    if (local->partitions == NULL || hash_partitions_are_spilling(local->partitions))
        return STATUS_OK;
    const bool is_short = grouper_cannot_double(grouper, hash_partitions_memory(local->partitions));
    if (is_short ||
        local->rows_set_aside > MAX(local->compaction_rows, (size_t)FIRST_COMPACTION_ROWS))
        return compact_partitions(grouper, is_short, err);
    return STATUS_OK;
}
