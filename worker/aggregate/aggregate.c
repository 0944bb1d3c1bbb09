/* aggregate.c: GROUP BY, in two phases.
 *
 * Each server first aggregates into a table of its own. When that outgrows the processor's cache,
 * the server sets its groups aside in partitions, by hash; and if the table was hardly reducing the
 * rows, it sets the next rows aside without trying. Then each partition is merged by one server, in
 * a table that fits the cache (group_merge.c). A table that outgrows the work area is set aside
 * too. A partial aggregate emits what it would have set aside, and so never spills. */
#include "common/expressions/build.h"
#include "worker/aggregate/aggregate_state.h"
#include "worker/aggregate/totals.h"
#include "worker/execution.h"

enum {
    /* A hashed table is judged at CACHED_GROUPS, and set aside at this size at the latest. */
    MOST_LOCAL_GROUPS = 1 << 20,
    TRIAL_ROWS = 8192,
    FILLED_ROWS_PER_GROUP = 8,
    /* After a table has failed, this many times its rows skip the next one. */
    BYPASS_FACTOR = 32,
    /* A table of this many groups fits the cache of one core. */
    PARTITION_GROUPS = 20000,
    FEWEST_PARTITIONS = 32
};

static Grouper grouper_for(Operator *op, Server *server)
{
    return (Grouper){op, server, op->state, operator_local(op, server->index), FLOW_NEED_INPUT};
}

static const Expr *evaluated_argument(Arena *arena, const Aggregate *aggregate)
{
    if (aggregate->argument == NULL)
        return expr_boolean(arena, true);
    return aggregate_is_contest(aggregate) ? expr_null(arena, aggregate->argument->type)
                                           : aggregate->argument;
}

static void aggregate_prepare(Operator *op)
{
    Aggregation *shared = op->state;
    const AggregateNode *node = &op->node->aggregate;
    ColumnList layout = {0};
    FOR_EACH (key, &node->keys) {
        LIST_APPEND(op->arena, &shared->exprs, key->expr);
        LIST_APPEND(op->arena, &layout, key->column);
        shared->text_key_count += type_class(key->expr->type) == CLASS_TEXT;
    }
    FOR_EACH (aggregate, &node->aggregates) {
        LIST_APPEND(op->arena, &shared->exprs, evaluated_argument(op->arena, aggregate));
        LIST_APPEND(op->arena, &layout, aggregate->column);
    }
    shared->has_only_totals = totals_suit(node);
    shared->positions = operator_output_positions(op, &layout);
    shared->area = work_area_create(op);
    /* Of groups that come whole, the table gets none. */
    shared->expected_groups =
        op->node->aggregate.marks_whole_groups ? 0 : (size_t)MIN(op->node->estimated_rows, 1e12);
    const size_t wanted = hash_partitions_affordable(shared->area, op->team_size,
                                                     shared->expected_groups / PARTITION_GROUPS);
    shared->partition_count =
        power_of_two_above(MAX(MAX(wanted, 4 * op->team_size), (size_t)FEWEST_PARTITIONS));
}

static RowSink *overflow_sink(const Grouper *grouper)
{
    return grouper->op->node->aggregate.is_partial ? grouper_emit : grouper_set_aside;
}

static double repeats_per_group(size_t rows, size_t groups)
{
    return (double)rows / (double)MAX(groups, 1U) - 1;
}

/* Keys that are drawn evenly from a set repeat in proportion to the share of it that has been seen.
 * Then a table will pay, though it does not yet, if it can hold the set and many rows are to come.
 */
static bool is_filling_up(const Grouper *grouper)
{
    const AggregationLocal *local = grouper->local;
    const GroupTable *table = &local->table.groups;
    const Operator *op = grouper->op;
    const double allowance_for_chance = 0.8;
    const double repeats = repeats_per_group(table->rows_added, table->group_count);
    const double marked_repeats = repeats_per_group(local->marked_rows, local->marked_groups);
    const double growth = (double)table->group_count / (double)MAX(local->marked_groups, 1U);
    const double own_rows = op->inputs[0]->node->estimated_rows /
                            (double)(op->team_size * MAX(op->plan->workers.count, 1U));
    const double most_keys = MIN(own_rows / FILLED_ROWS_PER_GROUP, MOST_LOCAL_GROUPS / 2.0);
    return (double)table->group_count <= 2 * repeats * most_keys &&
           repeats >= allowance_for_chance * growth * marked_repeats;
}

/* Whether the table finds enough of its recent rows' groups to be worth its size. Where groups
 * come in proportion to rows, as from clustered or long-tailed keys, a small one does as well. */
static bool gains_by_growing(AggregationLocal *local)
{
    const GroupTable *table = &local->table.groups;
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
    const GroupTable *table = &grouper->local->table.groups;
    if (grouper->local->has_had_trial || table->rows_added < TRIAL_ROWS)
        return false;
    grouper->local->has_had_trial = true;
    return grouper->shared->expected_groups >= CACHED_GROUPS &&
           100 * table->group_count >= 99 * table->rows_added;
}

/* A row that is set aside costs little more than its lookup, and one that is sent much more. */
static bool is_reducing(const Grouper *grouper)
{
    const GroupTable *table = &grouper->local->table.groups;
    const size_t rows_per_four_groups = grouper->op->node->aggregate.is_partial ? 5 : 7;
    return 4 * table->rows_added > rows_per_four_groups * table->group_count;
}

static bool is_outgrown(const Grouper *grouper)
{
    AggregationLocal *local = grouper->local;
    const GroupTable *table = &local->table.groups;
    if (table->group_count <= CACHED_GROUPS / 2) {
        local->marked_groups = table->group_count;
        local->marked_rows = table->rows_added;
    }
    if (group_index_is_direct(&table->index) &&
        key_packer_most_texts(&table->index.packer) <= CACHED_GROUPS / 2)
        return false;
    if (table->group_count < CACHED_GROUPS)
        return has_failed_first_trial(grouper);
    if (table->group_count >= MOST_LOCAL_GROUPS)
        return true;
    return !is_filling_up(grouper) && (!is_reducing(grouper) || !gains_by_growing(local));
}

static Status empty_table(Grouper *grouper, size_t expected_groups, Error *err)
{
    ChargedTable *table = &grouper->local->table;
    TRY(grouper_drain(grouper, &table->groups, overflow_sink(grouper), err));
    grouper_renew_table(grouper, table, expected_groups);
    return STATUS_OK;
}

static Status review_table(Grouper *grouper, Error *err)
{
    AggregationLocal *local = grouper->local;
    const GroupTable *table = &local->table.groups;
    if (!grouper_table_is_too_large(grouper, &local->table) && !is_outgrown(grouper))
        return STATUS_OK;
    local->rows_to_bypass = is_reducing(grouper) ? 0 : BYPASS_FACTOR * table->rows_added;
    return empty_table(grouper, grouper->shared->expected_groups, err);
}

static Status bypass_table(Grouper *grouper, Batch *rows, Error *err)
{
    AggregationLocal *local = grouper->local;
    const AggregateNode *node = &grouper->op->node->aggregate;
    TRY(contests_fill_columns(local->contests, rows, &local->scratch, err));
    Vector *argument = rows->columns + node->keys.count;
    FOR_EACH (aggregate, &node->aggregates) {
        *argument = aggregate_each_row(aggregate->kind, argument, rows->row_count, &local->scratch);
        argument++;
    }
    local->rows_to_bypass -= MIN(local->rows_to_bypass, rows->row_count);
    return overflow_sink(grouper)(grouper, rows, err);
}

/* Only the first and the last run of a sorted batch can go on in other batches. */
static Status add_sorted_rows(Grouper *grouper, Batch *rows, Error *err)
{
    AggregationLocal *local = grouper->local;
    TRY(contests_fill_columns(local->contests, rows, &local->scratch, err));
    Batch runs;
    TRY(group_table_fold_runs(&local->run_table, rows, &local->scratch, &runs, err));
    const uint32_t ends[] = {0, (uint32_t)runs.row_count - 1};
    const Batch unfinished = batch_select(&local->scratch, &runs, ends, MIN(runs.row_count, 2U));
    TRY(grouper_merge_into_table(grouper, &unfinished, err));
    if (runs.row_count > 2) {
        Batch finished = batch_slice(&local->scratch, &runs, 1, runs.row_count - 2);
        if (grouper->op->node->aggregate.marks_whole_groups)
            finished.sequence = SEQUENCE_OF_WHOLE_GROUPS;
        TRY(grouper_emit(grouper, &finished, err));
    }
    return grouper_table_is_too_large(grouper, &local->table) ? empty_table(grouper, 0, err)
                                                              : STATUS_OK;
}

static Status add_rows(Grouper *grouper, Batch *rows, Error *err)
{
    AggregationLocal *local = grouper->local;
    if (grouper->op->node->aggregate.marks_whole_groups &&
        rows->sequence == SEQUENCE_OF_WHOLE_GROUPS) {
        rows->sequence = 0;
        return grouper_emit(grouper, rows, err);
    }
    if (grouper->op->node->aggregate.is_input_sorted && vector_fits_int64(&rows->columns[0]))
        return add_sorted_rows(grouper, rows, err);
    if (local->rows_to_bypass > 0)
        return bypass_table(grouper, rows, err);
    TRY(group_table_add(&local->table.groups, rows, false, &local->scratch, err));
    TRY(contests_add_leaders(local->contests, &local->table.groups, &local->scratch, err));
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
    TRY(contests_evaluate(local->contests, batch, operator_scratch(op, server), err));
    TRY(add_rows(&grouper, &rows, err));
    *flow = grouper.flow;
    return grouper_review_partitions(&grouper, err);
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
    return *is_taken ? grouper_merge_into_table(&grouper, &totals, err) : STATUS_OK;
}

static const char *method_used(const Grouper *grouper)
{
    if (grouper->op->node->aggregate.is_input_sorted)
        return "sorted runs";
    if (grouper->local->partitions != NULL)
        return "partitioned hash table";
    return group_index_is_direct(&grouper->local->table.groups.index) ? "array" : "hash table";
}

static Status aggregate_produce(Operator *op, Server *server, Error *err)
{
    Grouper grouper = grouper_for(op, server);
    Aggregation *shared = grouper.shared;
    AggregationLocal *local = grouper.local;
    const AggregateNode *node = &op->node->aggregate;
    local->evaluator =
        evaluator_create(&server->arena, &shared->exprs, &op->inputs[0]->node->outputs);
    local->contests = contests_create(&server->arena, node, &op->inputs[0]->node->outputs);
    grouper_renew_table(&grouper, &local->table,
                        node->is_input_sorted ? 0 : shared->expected_groups);
    if (node->is_input_sorted)
        local->run_table = group_table_create(op->plan, node, 0, 0);
    TRY(operator_run_input(op, server, 0, err));
    if (node->keys.count > 0 && (local->table.groups.rows_added > 0 || local->partitions != NULL))
        operator_note_method(op, method_used(&grouper));
    if (node->keys.count == 0 || !node->is_partial)
        return grouper_finish(&grouper, err);
    TRY(grouper_drain(&grouper, &local->table.groups, grouper_emit, err));
    grouper_drop_table(&grouper, &local->table);
    return STATUS_OK;
}

static void aggregate_destroy(Operator *op)
{
    for (size_t index = 0; index < op->team_size; index++) {
        AggregationLocal *local = operator_local(op, index);
        const Grouper grouper = {.op = op, .shared = op->state, .local = local};
        grouper_drop_table(&grouper, &local->table);
        grouper_drop_table(&grouper, &local->merge_table);
        group_table_destroy(&local->run_table);
        hash_partitions_destroy(local->partitions);
        spill_file_destroy(local->file);
        row_buffer_destroy(local->staged);
        arena_destroy(&local->scratch);
    }
    work_area_destroy(((Aggregation *)op->state)->area);
}

const OperatorOps aggregate_ops = {.state_bytes = sizeof(Aggregation),
                                   .local_bytes = sizeof(AggregationLocal),
                                   .prepare = aggregate_prepare,
                                   .produce = aggregate_produce,
                                   .consume = aggregate_consume,
                                   .consume_marked = aggregate_consume_marked,
                                   .destroy = aggregate_destroy};
