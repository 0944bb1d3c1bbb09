/* group_merge.c: the second phase of GROUP BY, which merges the servers' groups. A partition whose
 * groups do not fit a table is split by another hash, as often as it takes. */
#include "worker/aggregate/aggregate_state.h"

enum {
    /* A table may always have its server's part of this fraction of the work area. */
    TABLE_SHARE = 4,
    /* The server with most groups merges this many of the others' alone, without partitions. */
    LONE_MERGE_GROUPS = 1 << 14,
    /* States this large, such as lists, are much work to finish and to use, so all share it. */
    SHARED_STATE_BYTES = 1 << 20,
    SLICES_PER_SERVER = 8,
    /* A table with no more groups and bytes than these is mostly overhead, and is never split. */
    UNSPLIT_GROUPS = 1024,
    UNSPLIT_BYTES = 4 << 20,
    /* Keys that are still together at this depth have one hash. */
    MOST_DEPTH = 12
};

size_t grouper_assured_bytes(const Grouper *grouper)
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
                                       expected_groups, grouper_assured_bytes(grouper));
}

bool grouper_cannot_double(const Grouper *grouper, size_t bytes)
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
           bytes > grouper_assured_bytes(grouper);
}

static size_t batch_groups(const Grouper *grouper, const GroupTable *table)
{
    return rows_per_slice(table->group_count, group_table_state_bytes(table),
                          grouper->op->plan->options.batch_rows);
}

static Status drain_slice(Grouper *grouper, const GroupTable *table, size_t first, size_t most,
                          RowSink *sink, Error *err)
{
    Arena *scratch = &grouper->local->scratch;
    arena_reset(scratch);
    Batch groups;
    TRY(group_table_read(table, first, MIN(table->group_count - first, most), scratch, &groups,
                         err));
    return sink(grouper, &groups, err);
}

Status grouper_drain(Grouper *grouper, const GroupTable *table, RowSink *sink, Error *err)
{
    const size_t batch_rows = batch_groups(grouper, table);
    for (size_t first = 0; first < table->group_count && grouper->flow != FLOW_DONE;
         first += batch_rows)
        TRY(drain_slice(grouper, table, first, batch_rows, sink, err));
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
        grouper_cannot_double(&merge->grouper, hash_partitions_memory(merge->parts)))
        TRY(hash_partitions_spill(merge->parts, err));
    return grouper_scatter(&merge->grouper, groups, merge->parts, merge->depth + 1, err);
}

static Status start_split(Merge *merge, Error *err)
{
    Grouper *grouper = &merge->grouper;
    AggregationLocal *local = grouper->local;
    const GroupTable *table = &local->merge_table.groups;
    if (table->rows_added > 0)
        local->overflow_rows = table->rows_added;
    const size_t part_rows = MIN(local->overflow_rows / 4 + 1, (size_t)CACHED_GROUPS / 2);
    merge->parts = grouper_create_partitions(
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
    TRY(grouper_add_to_merge_table(grouper, groups, err));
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
        TRY(grouper_scatter_staged(grouper, err));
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
    return STATUS_OK;
}

/* The servers take slices of one table, and the last to finish drops it. */
static Status emit_together(Grouper *grouper, ChargedTable *table, Error *err)
{
    const size_t team_size = grouper->op->team_size;
    TRY(operator_barrier(grouper->op, grouper->server, err));
    const size_t count = table->groups.group_count;
    const size_t slice_rows =
        MIN(batch_groups(grouper, &table->groups), count / (SLICES_PER_SERVER * team_size) + 1);
    while (grouper->flow != FLOW_DONE) {
        const size_t first = atomic_fetch_add(&grouper->shared->groups_taken, slice_rows);
        if (first >= count)
            break;
        TRY(drain_slice(grouper, &table->groups, first, slice_rows, grouper_emit, err));
    }
    if (atomic_fetch_add(&grouper->shared->finished_readers, 1) + 1 == team_size)
        grouper_drop_table(grouper, table);
    return STATUS_OK;
}

/* Every server comes to the same choice. */
Status grouper_finish(Grouper *grouper, Error *err)
{
    AggregationLocal *own = grouper->local;
    own->final_groups = own->table.groups.group_count;
    own->final_state_bytes = group_table_state_bytes(&own->table.groups);
    TRY(operator_barrier(grouper->op, grouper->server, err));
    AggregationLocal *largest = operator_local(grouper->op, 0);
    size_t total = 0, state_bytes = 0;
    for (size_t index = 0; index < grouper->op->team_size; index++) {
        AggregationLocal *local = operator_local(grouper->op, index);
        total += local->final_groups;
        state_bytes += local->final_state_bytes;
        largest = local->final_groups > largest->final_groups ? local : largest;
    }
    const bool is_small =
        total - largest->final_groups <= LONE_MERGE_GROUPS && total <= CACHED_GROUPS;
    if (grouper->shared->has_partitions || (grouper->op->team_size > 1 && !is_small))
        return merge_partitions(grouper, err);
    if (own == largest)
        TRY(merge_alone(grouper, err));
    if (state_bytes >= SHARED_STATE_BYTES && largest->final_groups > 1)
        return emit_together(grouper, &largest->table, err);
    if (own == largest) {
        TRY(grouper_drain(grouper, &own->table.groups, grouper_emit, err));
        grouper_drop_table(grouper, &own->table);
    }
    return STATUS_OK;
}
