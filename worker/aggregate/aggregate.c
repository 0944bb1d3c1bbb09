/* aggregate.c: GROUP BY, in two phases.
 *
 * Each server first aggregates into a table of its own. When that outgrows the processor's cache,
 * the server sets its groups aside in partitions, by hash; and if the table was hardly reducing the
 * rows, it sets the next rows aside without trying. Then each partition is merged by one server, in
 * a table that fits the cache. A partial aggregate emits what it would have set aside. */
#include "common/expressions/build.h"
#include "common/expressions/evaluator.h"
#include "common/memory.h"
#include "common/vectors/row_buffer.h"
#include "worker/aggregate/group_table.h"
#include "worker/aggregate/totals.h"
#include "worker/execution.h"

enum {
    /* A hashed table is judged at the first size, and set aside at the second at the latest. */
    CACHED_GROUPS = 60000,
    MOST_LOCAL_GROUPS = 1 << 20,
    TRIAL_ROWS = 8192,
    /* After a table has failed, this many times its rows skip the next one. */
    BYPASS_FACTOR = 32,
    /* The server with most groups merges this many of the others' alone, without partitions. */
    LONE_MERGE_GROUPS = 1 << 14,
    FEWEST_PARTITIONS = 32,
    MOST_PARTITIONS = 256,
    /* A server merges its own partitions when they have this many rows, then twice what is left. */
    FIRST_COMPACTION_ROWS = 1 << 25
};

typedef struct Aggregation {
    ExprList exprs; /* the keys, then the arguments */
    const size_t *positions;
    size_t expected_groups, partition_count;
    bool has_only_totals;
    atomic_size_t partitions_taken;
    atomic_bool has_partitions;
} Aggregation;

typedef struct AggregationLocal {
    Evaluator *evaluator;
    GroupTable table, run_table, merge_table;
    RowBuffer **partitions; /* absent until needed */
    size_t rows_to_bypass, rows_set_aside, compaction_rows;
    size_t marked_groups, marked_rows; /* the table's, when its growth was last noted */
    size_t final_groups;               /* the table's, when the input ended */
    bool has_had_trial;
    Arena scratch;
} AggregationLocal;

/* A server at work. */
typedef struct Grouper {
    Operator *op;
    Server *server;
    Aggregation *shared;
    AggregationLocal *local;
    Flow flow;
} Grouper;

typedef Status GroupSink(Grouper *grouper, const Batch *groups, Error *err);

static Grouper grouper_for(Operator *op, Server *server)
{
    return (Grouper){op, server, op->state, operator_local(op, server->index), FLOW_NEED_INPUT};
}

static void aggregate_prepare(Operator *op)
{
    Aggregation *shared = op->state;
    const AggregateNode *node = &op->node->aggregate;
    ColumnList layout = {0};
    FOR_EACH (key, &node->keys) {
        LIST_APPEND(op->arena, &shared->exprs, key->expr);
        LIST_APPEND(op->arena, &layout, key->column);
    }
    FOR_EACH (aggregate, &node->aggregates) {
        LIST_APPEND(op->arena, &shared->exprs,
                    aggregate->argument != NULL ? aggregate->argument
                                                : expr_boolean(op->arena, true));
        LIST_APPEND(op->arena, &layout, aggregate->column);
    }
    shared->has_only_totals = totals_suit(node);
    shared->positions = operator_output_positions(op, &layout);
    shared->expected_groups = (size_t)MIN(op->node->estimated_rows, 1e12);
    const size_t wanted = MIN(shared->expected_groups / CACHED_GROUPS, (size_t)MOST_PARTITIONS);
    shared->partition_count =
        power_of_two_above(MAX(MAX(wanted, 4 * op->team_size), (size_t)FEWEST_PARTITIONS));
}

static void renew_table(const Grouper *grouper, GroupTable *table, size_t expected_groups)
{
    group_table_destroy(table);
    *table = group_table_create(grouper->op->plan, &grouper->op->node->aggregate, expected_groups);
}

static Status emit_groups(Grouper *grouper, const Batch *groups, Error *err)
{
    const Batch output = batch_project(&grouper->local->scratch, groups, grouper->shared->positions,
                                       grouper->op->node->outputs.count);
    return operator_emit(grouper->op, grouper->server, &output, &grouper->flow, err);
}

static Status partition_groups(Grouper *grouper, const Batch *groups, Error *err)
{
    AggregationLocal *local = grouper->local;
    const size_t partition_count = grouper->shared->partition_count;
    if (local->partitions == NULL) {
        local->partitions = ARENA_ARRAY(&grouper->server->arena, RowBuffer *, partition_count);
        for (size_t index = 0; index < partition_count; index++)
            local->partitions[index] = row_buffer_create(groups->column_count);
        grouper->shared->has_partitions = true;
    }
    const size_t count = groups->row_count;
    const uint64_t *hashes = vectors_hash(&local->scratch, groups->columns,
                                          grouper->op->node->aggregate.keys.count, count);
    uint32_t *targets = ARENA_ARRAY(&local->scratch, uint32_t, count);
    for (size_t row = 0; row < count; row++)
        targets[row] = (uint32_t)(hashes[row] & (partition_count - 1));
    row_buffers_scatter(local->partitions, partition_count, groups, targets, &local->scratch);
    local->rows_set_aside += count;
    TRY(statement_check(grouper->op->statement, err));
    return memory_admit(0, err);
}

static Status merge_into_table(Grouper *grouper, const Batch *groups, Error *err)
{
    return group_table_add(&grouper->local->table, groups, true, &grouper->local->scratch, err);
}

static Status drain_table(Grouper *grouper, const GroupTable *table, GroupSink *sink, Error *err)
{
    const size_t batch_rows = grouper->op->plan->options.batch_rows;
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

/* Adds the rows to the merge table, and empties the buffer. */
static Status merge_partition(Grouper *grouper, RowBuffer **partition, Error *err)
{
    AggregationLocal *local = grouper->local;
    const size_t row_count = row_buffer_row_count(*partition);
    for (size_t first = 0; first < row_count; first += BATCH_ROWS) {
        TRY(statement_check(grouper->op->statement, err));
        TRY(memory_admit(0, err));
        arena_reset(&local->scratch);
        const Batch rows = row_buffer_view(*partition, &local->scratch);
        const Batch slice =
            batch_slice(&local->scratch, &rows, first, MIN(row_count - first, (size_t)BATCH_ROWS));
        TRY(group_table_add(&local->merge_table, &slice, true, &local->scratch, err));
    }
    row_buffer_destroy(*partition);
    *partition = row_buffer_create(grouper->shared->exprs.count);
    return STATUS_OK;
}

/* Keeps the memory in proportion to the groups rather than to the rows. */
static Status compact_partitions(Grouper *grouper, Error *err)
{
    AggregationLocal *local = grouper->local;
    local->rows_set_aside = 0;
    for (size_t index = 0; index < grouper->shared->partition_count; index++) {
        renew_table(grouper, &local->merge_table, 0);
        TRY(merge_partition(grouper, &local->partitions[index], err));
        TRY(drain_table(grouper, &local->merge_table, partition_groups, err));
    }
    local->compaction_rows = 2 * local->rows_set_aside;
    return STATUS_OK;
}

static GroupSink *overflow_sink(const Grouper *grouper)
{
    return grouper->op->node->aggregate.is_partial ? emit_groups : partition_groups;
}

/* Whether the table finds enough of its recent rows' groups to be worth its size. Where groups
 * come in proportion to rows, as from clustered or long-tailed keys, a small one does as well. */
static bool gains_by_growing(AggregationLocal *local)
{
    const GroupTable *table = &local->table;
    if (table->group_count < 2 * local->marked_groups)
        return true;
    const double rows_per_group = (double)table->rows_added / (double)table->group_count;
    const bool gains =
        rows_per_group * (double)local->marked_groups >= 1.1 * (double)local->marked_rows;
    local->marked_groups = table->group_count;
    local->marked_rows = table->rows_added;
    return gains;
}

/* Keys that have hardly recurred, where many groups are expected, are not tried for long. That is
 * judged once, since keys that come round in a long cycle begin in the same way. */
static bool has_failed_first_trial(const Grouper *grouper)
{
    const GroupTable *table = &grouper->local->table;
    if (grouper->local->has_had_trial || table->rows_added < TRIAL_ROWS)
        return false;
    grouper->local->has_had_trial = true;
    return grouper->shared->expected_groups >= CACHED_GROUPS &&
           100 * table->group_count >= 99 * table->rows_added;
}

static bool is_reducing(const GroupTable *table)
{
    return 4 * table->rows_added > 5 * table->group_count;
}

static bool is_outgrown(const Grouper *grouper)
{
    AggregationLocal *local = grouper->local;
    const GroupTable *table = &local->table;
    if (table->group_count <= CACHED_GROUPS / 2) {
        local->marked_groups = table->group_count;
        local->marked_rows = table->rows_added;
    }
    if (group_index_is_direct(&table->index) &&
        key_packer_most_texts(&table->index.packer) <= CACHED_GROUPS / 2)
        return false;
    if (table->group_count < CACHED_GROUPS)
        return has_failed_first_trial(grouper);
    return !is_reducing(table) || table->group_count >= MOST_LOCAL_GROUPS ||
           !gains_by_growing(local);
}

static Status review_table(Grouper *grouper, Error *err)
{
    AggregationLocal *local = grouper->local;
    const GroupTable *table = &local->table;
    if (!is_outgrown(grouper))
        return STATUS_OK;
    local->rows_to_bypass = is_reducing(table) ? 0 : BYPASS_FACTOR * table->rows_added;
    TRY(drain_table(grouper, table, overflow_sink(grouper), err));
    renew_table(grouper, &local->table, grouper->shared->expected_groups);
    return STATUS_OK;
}

static Status bypass_table(Grouper *grouper, Batch *rows, Error *err)
{
    AggregationLocal *local = grouper->local;
    const AggregateNode *node = &grouper->op->node->aggregate;
    Vector *argument = rows->columns + node->keys.count;
    FOR_EACH (aggregate, &node->aggregates) {
        *argument = aggregate_each_row(aggregate->kind, argument, rows->row_count, &local->scratch);
        argument++;
    }
    local->rows_to_bypass -= MIN(local->rows_to_bypass, rows->row_count);
    return overflow_sink(grouper)(grouper, rows, err);
}

/* Only the first and the last run of a sorted batch can go on in other batches. */
static Status add_sorted_rows(Grouper *grouper, const Batch *rows, Error *err)
{
    AggregationLocal *local = grouper->local;
    Batch runs;
    TRY(group_table_fold_runs(&local->run_table, rows, &local->scratch, &runs, err));
    const uint32_t ends[] = {0, (uint32_t)runs.row_count - 1};
    const Batch unfinished = batch_select(&local->scratch, &runs, ends, MIN(runs.row_count, 2U));
    TRY(merge_into_table(grouper, &unfinished, err));
    if (runs.row_count <= 2)
        return STATUS_OK;
    const Batch finished = batch_slice(&local->scratch, &runs, 1, runs.row_count - 2);
    return emit_groups(grouper, &finished, err);
}

static Status add_rows(Grouper *grouper, Batch *rows, Error *err)
{
    AggregationLocal *local = grouper->local;
    if (grouper->op->node->aggregate.is_input_sorted && vector_fits_int64(&rows->columns[0]))
        return add_sorted_rows(grouper, rows, err);
    if (local->rows_to_bypass > 0)
        return bypass_table(grouper, rows, err);
    TRY(group_table_add(&local->table, rows, false, &local->scratch, err));
    return review_table(grouper, err);
}

/* And the keys, which come first. */
static Status compute_arguments(const Grouper *grouper, const Batch *batch, Batch *out, Error *err)
{
    Arena *scratch = operator_scratch(grouper->op, grouper->server);
    *out = *batch;
    out->column_count = grouper->shared->exprs.count;
    out->columns = ARENA_ARRAY(scratch, Vector, out->column_count);
    return evaluator_run(grouper->local->evaluator, batch, scratch, out->columns, err);
}

static Status aggregate_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                                Flow *flow, Error *err)
{
    (void)turn;
    Grouper grouper = grouper_for(op, server);
    AggregationLocal *local = grouper.local;
    arena_reset(&local->scratch);
    Batch rows;
    TRY(compute_arguments(&grouper, batch, &rows, err));
    TRY(add_rows(&grouper, &rows, err));
    *flow = grouper.flow;
    if (local->rows_set_aside > MAX(local->compaction_rows, (size_t)FIRST_COMPACTION_ROWS))
        return compact_partitions(&grouper, err);
    return STATUS_OK;
}

static Status aggregate_consume_marked(Operator *op, Server *server, const Batch *batch,
                                       const uint8_t *marks, size_t count, bool *is_taken,
                                       Error *err)
{
    Grouper grouper = grouper_for(op, server);
    if (!grouper.shared->has_only_totals)
        return STATUS_OK;
    Arena *scratch = operator_scratch(op, server);
    arena_reset(&grouper.local->scratch);
    Batch arguments;
    TRY(compute_arguments(&grouper, batch, &arguments, err));
    Batch totals;
    *is_taken = totals_of(&op->node->aggregate, &arguments, marks, count, scratch, &totals);
    return *is_taken ? merge_into_table(&grouper, &totals, err) : STATUS_OK;
}

static Status merge_alone(Grouper *grouper, Error *err)
{
    for (size_t index = 0; index < grouper->op->team_size; index++) {
        const AggregationLocal *other = operator_local(grouper->op, index);
        if (other != grouper->local)
            TRY(drain_table(grouper, &other->table, merge_into_table, err));
    }
    return drain_table(grouper, &grouper->local->table, emit_groups, err);
}

static Status merge_partitions(Grouper *grouper, Error *err)
{
    Operator *op = grouper->op;
    AggregationLocal *local = grouper->local;
    TRY(drain_table(grouper, &local->table, partition_groups, err));
    group_table_destroy(&local->table);
    TRY(operator_barrier(op, grouper->server, err));
    while (grouper->flow != FLOW_DONE) {
        const size_t partition = atomic_fetch_add(&grouper->shared->partitions_taken, 1);
        if (partition >= grouper->shared->partition_count)
            break;
        /* Partitions are alike, so the last one tells more than the planner could. */
        const size_t last_groups = local->merge_table.group_count;
        renew_table(grouper, &local->merge_table,
                    last_groups > 0
                        ? last_groups + BATCH_ROWS
                        : grouper->shared->expected_groups / grouper->shared->partition_count);
        for (size_t index = 0; index < op->team_size; index++) {
            const AggregationLocal *source = operator_local(op, index);
            if (source->partitions != NULL)
                TRY(merge_partition(grouper, &source->partitions[partition], err));
        }
        TRY(drain_table(grouper, &local->merge_table, emit_groups, err));
    }
    return STATUS_OK;
}

/* Every server comes to the same choice. */
static Status merge_tables(Grouper *grouper, Error *err)
{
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

static const char *method_used(const Grouper *grouper)
{
    if (grouper->op->node->aggregate.is_input_sorted)
        return "sorted runs";
    if (grouper->local->partitions != NULL)
        return "partitioned hash table";
    return group_index_is_direct(&grouper->local->table.index) ? "array" : "hash table";
}

static Status aggregate_produce(Operator *op, Server *server, Error *err)
{
    Grouper grouper = grouper_for(op, server);
    Aggregation *shared = grouper.shared;
    AggregationLocal *local = grouper.local;
    const AggregateNode *node = &op->node->aggregate;
    local->evaluator =
        evaluator_create(&server->arena, &shared->exprs, &op->inputs[0]->node->outputs);
    renew_table(&grouper, &local->table, node->is_input_sorted ? 0 : shared->expected_groups);
    if (node->is_input_sorted)
        renew_table(&grouper, &local->run_table, 0);
    TRY(operator_run_input(op, server, 0, err));
    if (node->keys.count > 0 && (local->table.rows_added > 0 || local->partitions != NULL))
        operator_note_method(op, method_used(&grouper));
    if (node->keys.count > 0 && node->is_partial)
        return drain_table(&grouper, &local->table, emit_groups, err);
    local->final_groups = local->table.group_count;
    TRY(operator_barrier(op, server, err));
    return merge_tables(&grouper, err);
}

static void aggregate_destroy(Operator *op)
{
    const Aggregation *shared = op->state;
    for (size_t index = 0; index < op->team_size; index++) {
        AggregationLocal *local = operator_local(op, index);
        group_table_destroy(&local->table);
        group_table_destroy(&local->run_table);
        group_table_destroy(&local->merge_table);
        for (size_t part = 0; local->partitions != NULL && part < shared->partition_count; part++)
            row_buffer_destroy(local->partitions[part]);
        arena_destroy(&local->scratch);
    }
}

const OperatorOps aggregate_ops = {.state_bytes = sizeof(Aggregation),
                                   .local_bytes = sizeof(AggregationLocal),
                                   .prepare = aggregate_prepare,
                                   .produce = aggregate_produce,
                                   .consume = aggregate_consume,
                                   .consume_marked = aggregate_consume_marked,
                                   .destroy = aggregate_destroy};
