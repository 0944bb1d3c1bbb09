/* group_merge.c: the groups that servers set aside, and the second phase, which merges them.
 *
 * Partitions stay in memory while the work area has room, and then go to disk. One whose groups do
 * not fit a table is split by another hash, in the same way, as often as it takes. */
#include "common/memory.h"
#include "worker/aggregate/aggregate_state.h"

enum {
    /* A table may always have its server's part of this fraction of the work area. */
    TABLE_SHARE = 4,
    /* The server with most groups merges this many of the others' alone, without partitions. */
    LONE_MERGE_GROUPS = 1 << 14,
    /* Groups are scattered this many at a time, since each visit to a partition's column misses the
     * cache. They may wait in this fraction of a table's memory. */
    STAGED_ROWS = 1 << 14,
    STAGED_SHARE = 16,
    FEW_TEXTS = 128,
    /* A server merges its own partitions when they have this many rows, then twice what is left. */
    FIRST_COMPACTION_ROWS = 1 << 25,
    /* Merging this fraction of the partitions' bytes shows whether it makes room. */
    COMPACTION_TRIAL_SHARE = 64,
    /* A table with no more groups and bytes than these is mostly overhead, and is never split. */
    UNSPLIT_GROUPS = 1024,
    UNSPLIT_BYTES = 4 << 20,
    /* Keys that are still together at this depth have one hash. */
    MOST_DEPTH = 12
};

static size_t assured_table_bytes(const Grouper *grouper)
{
    assert(grouper->op->team_size > 0);
    return work_area_share(grouper->shared->area) / TABLE_SHARE / grouper->op->team_size;
}

void grouper_drop_table(const Grouper *grouper, ChargedTable *table)
{
    group_table_destroy(&table->groups);
    work_area_claim(grouper->shared->area, &table->claim, (WorkClaim){0});
}

void grouper_renew_table(const Grouper *grouper, ChargedTable *table, size_t expected_groups)
{
    grouper_drop_table(grouper, table);
    table->groups = group_table_create(grouper->op->plan, &grouper->op->node->aggregate,
                                       expected_groups, assured_table_bytes(grouper));
}

/* Whether the work area lacks the room for every server's `bytes` to double. */
static bool cannot_double(const Grouper *grouper, size_t bytes)
{
    return work_area_is_over(grouper->shared->area, bytes * grouper->op->team_size);
}

bool grouper_table_is_too_large(const Grouper *grouper, ChargedTable *table)
{
    const size_t bytes = group_table_memory(&table->groups);
    if (bytes == table->claim.allocated)
        return false;
    work_area_claim(grouper->shared->area, &table->claim, (WorkClaim){bytes, .promised = bytes});
    return table->groups.key_count > 0 && work_area_is_over(grouper->shared->area, 0) &&
           bytes > assured_table_bytes(grouper);
}

Status grouper_drain(Grouper *grouper, const GroupTable *table, RowSink *sink, Error *err)
{
    const size_t batch_rows = rows_per_slice(table->group_count, group_table_state_bytes(table),
                                             grouper->op->plan->options.batch_rows);
    Arena *scratch = &grouper->local->scratch;
    for (size_t first = 0; first < table->group_count && grouper->flow != FLOW_DONE;
         first += batch_rows) {
        arena_reset(scratch);
        Batch groups;
        TRY(group_table_read(table, first, MIN(table->group_count - first, batch_rows), scratch,
                             &groups, err));
        TRY(sink(grouper, &groups, err));
    }
    return STATUS_OK;
}

Status grouper_emit(void *context, const Batch *groups, Error *err)
{
    Grouper *grouper = context;
    const Batch output = batch_project(&grouper->local->scratch, groups, grouper->shared->positions,
                                       grouper->op->node->outputs.count);
    return operator_emit(grouper->op, grouper->server, &output, &grouper->flow, err);
}

Status grouper_merge_into_table(void *context, const Batch *groups, Error *err)
{
    AggregationLocal *local = ((Grouper *)context)->local;
    return group_table_add(&local->table.groups, groups, true, &local->scratch, err);
}

static HashPartitions *create_partitions(const Grouper *grouper, size_t count)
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

static Status scatter_groups(const Grouper *grouper, const Batch *groups,
                             HashPartitions *partitions, unsigned depth, Error *err)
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
    return scatter_groups(grouper, groups, local->partitions, 0, err);
}

static Status scatter_staged(Grouper *grouper, Error *err)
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
        local->partitions = create_partitions(grouper, grouper->shared->partition_count);
        local->staged = row_buffer_create(tagged.column_count);
        grouper->shared->has_partitions = true;
    }
    if (tagged.row_count >= STAGED_ROWS)
        return add_to_partitions(grouper, &tagged, err);
    row_buffer_append(local->staged, &tagged);
    const bool has_room =
        row_buffer_row_count(local->staged) < STAGED_ROWS &&
        row_buffer_bytes(local->staged) < assured_table_bytes(grouper) / STAGED_SHARE;
    return has_room ? STATUS_OK : scatter_staged(grouper, err);
}

static Status add_to_merge_table(void *context, const Batch *groups, Error *err)
{
    AggregationLocal *local = ((Grouper *)context)->local;
    arena_reset(&local->scratch);
    return group_table_add(&local->merge_table.groups, groups, true, &local->scratch, err);
}

static Status compact_partition(Grouper *grouper, size_t index, Error *err)
{
    AggregationLocal *local = grouper->local;
    grouper_renew_table(grouper, &local->merge_table, 0);
    TRY(hash_partitions_take(local->partitions, index, grouper->server, add_to_merge_table, grouper,
                             err));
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
        if (is_short && bytes > assured_table_bytes(grouper))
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
    const bool is_short = cannot_double(grouper, hash_partitions_memory(local->partitions));
    if (is_short ||
        local->rows_set_aside > MAX(local->compaction_rows, (size_t)FIRST_COMPACTION_ROWS))
        return compact_partitions(grouper, is_short, err);
    return STATUS_OK;
}

/* The merging of one partition, into the server's merge table for as long as that has room. */
typedef struct Merge {
    Grouper grouper; /* first, so that a sink of groups finds the rest */
    unsigned depth;
    size_t row_count;
    bool is_full;
    HashPartitions *parts; /* where the groups go once the table has overflowed */
} Merge;

static Status add_to_parts(void *context, const Batch *groups, Error *err)
{
    const Merge *merge = context;
    if (!hash_partitions_are_spilling(merge->parts) &&
        cannot_double(&merge->grouper, hash_partitions_memory(merge->parts)))
        TRY(hash_partitions_spill(merge->parts, err));
    return scatter_groups(&merge->grouper, groups, merge->parts, merge->depth + 1, err);
}

static Status start_split(Merge *merge, Error *err)
{
    Grouper *grouper = &merge->grouper;
    AggregationLocal *local = grouper->local;
    const GroupTable *table = &local->merge_table.groups;
    if (table->rows_added > 0)
        local->overflow_rows = table->rows_added;
    const size_t part_rows = MIN(local->overflow_rows / 4 + 1, (size_t)CACHED_GROUPS / 2);
    merge->parts = create_partitions(
        grouper, hash_partitions_affordable(grouper->shared->area, grouper->op->team_size,
                                            merge->row_count / part_rows));
    TRY(grouper_drain(grouper, table, add_to_parts, err));
    grouper_drop_table(grouper, &local->merge_table);
    return STATUS_OK;
}

static bool is_worth_splitting(const Merge *merge, const ChargedTable *table)
{
    const size_t count = table->groups.group_count;
    return merge->depth < MOST_DEPTH &&
           (count > UNSPLIT_GROUPS || (count > 1 && table->claim.allocated > UNSPLIT_BYTES));
}

/* A table that is full only after the last rows is emitted as it is. */
static Status add_to_merge(void *context, const Batch *groups, Error *err)
{
    Merge *merge = context;
    Grouper *grouper = &merge->grouper;
    ChargedTable *table = &grouper->local->merge_table;
    if (merge->parts == NULL && merge->is_full && is_worth_splitting(merge, table))
        TRY(start_split(merge, err));
    if (merge->parts != NULL) {
        arena_reset(&grouper->local->scratch);
        return add_to_parts(merge, groups, err);
    }
    TRY(add_to_merge_table(grouper, groups, err));
    merge->is_full |= grouper_table_is_too_large(grouper, table);
    return STATUS_OK;
}

/* One partition of each of several sets. A set may be NULL. */
typedef struct Sources {
    HashPartitions *const *sets;
    size_t set_count, index;
    unsigned depth;
} Sources;

static Status merge_partition(Grouper *grouper, Sources sources, Error *err);

static Status merge_and_emit(Merge *merge, Sources sources, Error *err)
{
    Grouper *grouper = &merge->grouper;
    /* Once a table has overflowed, the partitions that are as large are not tried in one. */
    const size_t overflow_rows = grouper->local->overflow_rows;
    if (merge->depth == 0 && overflow_rows > 0 && merge->row_count > overflow_rows)
        TRY(start_split(merge, err));
    for (size_t set = 0; set < sources.set_count; set++)
        if (sources.sets[set] != NULL)
            TRY(hash_partitions_take(sources.sets[set], sources.index, grouper->server,
                                     add_to_merge, merge, err));
    if (merge->parts == NULL)
        return grouper_drain(grouper, &grouper->local->merge_table.groups, grouper_emit, err);
    TRY(hash_partitions_end(merge->parts, err));
    for (size_t index = 0;
         index < hash_partitions_count(merge->parts) && grouper->flow != FLOW_DONE; index++)
        TRY(merge_partition(grouper, (Sources){&merge->parts, 1, index, merge->depth + 1}, err));
    return STATUS_OK;
}

static Status merge_partition(Grouper *grouper, Sources sources, Error *err)
{
    const Aggregation *shared = grouper->shared;
    ChargedTable *table = &grouper->local->merge_table;
    /* Partitions are alike, so the last one tells more than the planner could. */
    const size_t last_groups = table->groups.group_count;
    grouper_renew_table(grouper, table,
                        last_groups > 0 ? last_groups + BATCH_ROWS
                                        : shared->expected_groups / shared->partition_count);
    if (last_groups > 0)
        group_index_reserve(&table->groups.index, last_groups + last_groups / 16);
    Merge merge = {.grouper = *grouper, .depth = sources.depth};
    for (size_t set = 0; set < sources.set_count; set++)
        if (sources.sets[set] != NULL)
            merge.row_count += hash_partitions_row_count(sources.sets[set], sources.index);
    const Status status = merge_and_emit(&merge, sources, err);
    hash_partitions_destroy(merge.parts);
    grouper->flow = merge.grouper.flow;
    return status;
}

static Status merge_partitions(Grouper *grouper, Error *err)
{
    Operator *op = grouper->op;
    AggregationLocal *local = grouper->local;
    TRY(grouper_drain(grouper, &local->table.groups, grouper_set_aside, err));
    grouper_drop_table(grouper, &local->table);
    if (local->partitions != NULL) {
        TRY(scatter_staged(grouper, err));
        TRY(hash_partitions_end(local->partitions, err));
    }
    TRY(operator_barrier(op, grouper->server, err));
    HashPartitions **sets = ARENA_ARRAY(&grouper->server->arena, HashPartitions *, op->team_size);
    for (size_t index = 0; index < op->team_size; index++)
        sets[index] = ((AggregationLocal *)operator_local(op, index))->partitions;
    operator_begin_work(op, grouper->server,
                        grouper->server->index == 0 ? grouper->shared->partition_count : 0);
    while (grouper->flow != FLOW_DONE) {
        const size_t index = atomic_fetch_add(&grouper->shared->partitions_taken, 1);
        if (index >= grouper->shared->partition_count)
            break;
        TRY(merge_partition(grouper, (Sources){sets, op->team_size, index, 0}, err));
        operator_count_work(op, grouper->server, 1);
    }
    grouper_drop_table(grouper, &local->merge_table);
    return STATUS_OK;
}

static Status merge_alone(Grouper *grouper, Error *err)
{
    AggregationLocal *local = grouper->local;
    for (size_t index = 0; index < grouper->op->team_size; index++) {
        AggregationLocal *other = operator_local(grouper->op, index);
        if (other == local)
            continue;
        TRY(grouper_drain(grouper, &other->table.groups, grouper_merge_into_table, err));
        grouper_drop_table(grouper, &other->table);
    }
    TRY(grouper_drain(grouper, &local->table.groups, grouper_emit, err));
    grouper_drop_table(grouper, &local->table);
    return STATUS_OK;
}

/* Every server comes to the same choice. */
Status grouper_finish(Grouper *grouper, Error *err)
{
    grouper->local->final_groups = grouper->local->table.groups.group_count;
    TRY(operator_barrier(grouper->op, grouper->server, err));
    const AggregationLocal *largest = operator_local(grouper->op, 0);
    size_t total = 0;
    for (size_t index = 0; index < grouper->op->team_size; index++) {
        const AggregationLocal *local = operator_local(grouper->op, index);
        total += local->final_groups;
        largest = local->final_groups > largest->final_groups ? local : largest;
    }
    const bool is_small =
        total - largest->final_groups <= LONE_MERGE_GROUPS && total <= CACHED_GROUPS;
    if (grouper->shared->has_partitions || (grouper->op->team_size > 1 && !is_small))
        return merge_partitions(grouper, err);
    return grouper->local == largest ? merge_alone(grouper, err) : STATUS_OK;
}
