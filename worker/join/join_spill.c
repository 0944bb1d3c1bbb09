/* What every server of a join that spills does: see join_spill.h. */
#include "common/memory.h"
#include "common/vectors/row_groups.h"
#include "worker/join/join_state.h"

/* A server at work. */
typedef struct Spiller {
    Operator *op;
    Server *server;
    Join *join;
    JoinSpill *shared;
    JoinSpillLocal *local;
    Flow flow;
} Spiller;

static Spiller spiller_for(Operator *op, Server *server)
{
    Join *join = op->state;
    JoinLocal *local = operator_local(op, server->index);
    return (Spiller){op, server, join, &join->spill, &local->spill, FLOW_NEED_INPUT};
}

static Arena *empty_scratch(const Spiller *spiller)
{
    Arena *scratch = operator_scratch(spiller->op, spiller->server);
    arena_reset(scratch);
    return scratch;
}

/* The first server plans while the others wait. */
static Status plan_together(const Spiller *spiller, void (*plan)(Operator *op), Error *err)
{
    TRY(operator_barrier(spiller->op, spiller->server, err));
    if (spiller->server->index == 0)
        plan(spiller->op);
    return operator_barrier(spiller->op, spiller->server, err);
}

static Status open_partitions(const Spiller *spiller, size_t turn, Error *err)
{
    JoinSpillLocal *local = spiller->local;
    const SpillPlace place = {spiller->server, spiller->op->team_size, spiller->join->table.area,
                              local->file};
    const size_t count =
        turn == BUILD ? spiller->shared->partition_count : spiller->shared->new_passes.count;
    local->partitions =
        hash_partitions_create(place, count, spiller->join->sides[turn].columns.count);
    return hash_partitions_spill(local->partitions, err);
}

/* For a build row its partition, and for a probe row its pass. */
static uint32_t *route(const Spiller *spiller, size_t turn, const Batch *rows, Arena *scratch)
{
    const JoinSpill *shared = spiller->shared;
    uint32_t *targets = hash_partitions_route(scratch, rows, spiller->op->node->join.keys.count,
                                              shared->depth, shared->partition_count);
    for (size_t row = 0; turn == PROBE && row < rows->row_count; row++)
        targets[row] = shared->pass_numbers[targets[row]];
    return targets;
}

static Status set_aside(const Spiller *spiller, size_t turn, const Batch *rows, Arena *scratch,
                        Error *err)
{
    return hash_partitions_add(spiller->local->partitions, rows,
                               route(spiller, turn, rows, scratch), scratch, err);
}

static Status split_build_rows(void *spiller, const Batch *rows, Error *err)
{
    return set_aside(spiller, BUILD, rows, empty_scratch(spiller), err);
}

static Status split_probe_rows(void *spiller, const Batch *rows, Error *err)
{
    return set_aside(spiller, PROBE, rows, empty_scratch(spiller), err);
}

static Status take_build_rows(const Spiller *spiller, const Batch *rows, Arena *scratch, Error *err)
{
    build_keys_cover(spiller->local->keys, &spiller->op->node->join, rows, scratch);
    return set_aside(spiller, BUILD, rows, scratch, err);
}

static Status take_held_rows(void *spiller, const Batch *rows, Error *err)
{
    return take_build_rows(spiller, rows, empty_scratch(spiller), err);
}

/* Moves the build rows that the server has held so far to disk. It empties the scratch arena. */
static Status start_spilling(Spiller *spiller, Error *err)
{
    Operator *op = spiller->op;
    JoinSpillLocal *local = spiller->local;
    const size_t index = spiller->server->index;
    local->file = spill_file_create(op);
    local->keys = ARENA_ZEROED(&spiller->server->arena, BuildKey, op->node->join.keys.count);
    build_keys_start(local->keys, &op->node->join);
    TRY(open_partitions(spiller, BUILD, err));
    const Batch held = row_buffer_view(spiller->join->table.buffers[index], &local->block);
    TRY(rows_pour(&held, spiller->server, take_held_rows, spiller, err));
    join_drop_rows(op, index);
    return STATUS_OK;
}

void join_spill_begin(Operator *op)
{
    Join *join = op->state;
    const size_t count = op->node->join.keys.count > 0
                             ? hash_partitions_affordable(join->table.area, op->team_size, SIZE_MAX)
                             : 1;
    size_t none = 0;
    atomic_compare_exchange_strong(&join->spill.partition_count, &none, count);
}

Status join_spill_held_rows(Operator *op, Server *server, Error *err)
{
    Spiller spiller = spiller_for(op, server);
    return spiller.local->file == NULL ? start_spilling(&spiller, err) : STATUS_OK;
}

static Status take_probe_rows(Spiller *spiller, const Batch *rows, Arena *scratch, Error *err)
{
    const uint32_t *passes = route(spiller, PROBE, rows, scratch);
    uint32_t *is_deferred = ARENA_ARRAY(scratch, uint32_t, rows->row_count);
    for (size_t row = 0; row < rows->row_count; row++)
        is_deferred[row] = passes[row] != 0;
    const RowGroups groups = group_by_destination(scratch, is_deferred, rows->row_count, 2);
    const size_t resident_count = groups.starts[1];
    const uint32_t *numbers = groups.rows + resident_count;
    const Batch deferred = batch_select(scratch, rows, numbers, rows->row_count - resident_count);
    uint32_t *targets = ARENA_ARRAY(scratch, uint32_t, deferred.row_count);
    for (size_t row = 0; row < deferred.row_count; row++)
        targets[row] = passes[numbers[row]];
    TRY(hash_partitions_add(spiller->local->partitions, &deferred, targets, scratch, err));
    if (resident_count == 0)
        return STATUS_OK;
    const Batch resident = batch_select(scratch, rows, groups.rows, resident_count);
    return join_probe(spiller->op, spiller->server, &resident, &spiller->flow, err);
}

Status join_spill_consume(Operator *op, Server *server, size_t turn, const Batch *rows, Flow *flow,
                          Error *err)
{
    Spiller spiller = spiller_for(op, server);
    Arena *scratch = operator_scratch(op, server);
    if (turn == BUILD)
        return take_build_rows(&spiller, rows, scratch, err);
    TRY(spiller.shared->has_resident_pass ? take_probe_rows(&spiller, rows, scratch, err)
                                          : set_aside(&spiller, PROBE, rows, scratch, err));
    return operator_emit_nothing(op, flow, err);
}

static Status read_block(const Spiller *spiller, SpillBlock block, Batch *out, Error *err)
{
    arena_reset(&spiller->local->block);
    TRY(spill_read_batch(block, spiller->server, &spiller->local->block, out, err));
    return memory_admit(0, err);
}

static Status pour_block(Spiller *spiller, SpillBlock block, RowSink *sink, Error *err)
{
    Batch rows;
    TRY(read_block(spiller, block, &rows, err));
    return rows_pour(&rows, spiller->server, sink, spiller, err);
}

/* Says whether the current pass has a block of that side which no server has taken. */
static bool take_block(const Spiller *spiller, size_t turn, size_t *number)
{
    *number = atomic_fetch_add(&spiller->shared->blocks_taken[turn], 1);
    return *number < spiller->shared->current.sides[turn].blocks.count;
}

static Status add_keys(void *context, const Batch *rows, Error *err)
{
    (void)err;
    const Spiller *spiller = context;
    build_keys_add(spiller->shared->keys, &spiller->op->node->join, rows,
                   spiller->op->team_size > 1, empty_scratch(spiller));
    return STATUS_OK;
}

static Status create_filter_sets(const Spiller *spiller, Error *err)
{
    Operator *op = spiller->op;
    const JoinNode *node = &op->node->join;
    BuildKey *keys = ARENA_ZEROED(&spiller->server->arena, BuildKey, node->keys.count);
    build_keys_start(keys, node);
    for (size_t index = 0; index < op->team_size; index++) {
        const JoinLocal *other = operator_local(op, index);
        for (size_t key = 0; key < node->keys.count; key++)
            keys[key].range = key_range_merge(keys[key].range, other->spill.keys[key].range);
    }
    spiller->shared->keys = keys;
    return build_keys_create_sets(keys, KEYS_FOR_FILTERS, spiller->join->table.area, op,
                                  spiller->server, err);
}

/* A set's shape depends on all the keys, so each server reads its build rows again to fill it. */
static Status make_filters(Spiller *spiller, Error *err)
{
    Operator *op = spiller->op;
    Server *server = spiller->server;
    const JoinSpill *shared = spiller->shared;
    TRY(operator_barrier(op, server, err));
    if (server->index == 0)
        TRY(create_filter_sets(spiller, err));
    TRY(operator_barrier(op, server, err));
    const bool has_sets = build_keys_memory(shared->keys, &op->node->join) > 0;
    for (size_t index = 0; has_sets && index < shared->partition_count; index++)
        FOR_EACH (block, &hash_partitions_spilled(spiller->local->partitions, index)->blocks)
            TRY(pour_block(spiller, *block, add_keys, err));
    TRY(operator_barrier(op, server, err));
    return server->index == 0
               ? build_keys_finish_sets(shared->keys, KEYS_FOR_FILTERS, op, server, err)
               : STATUS_OK;
}

/* Fills the table's buffers from the current pass's build blocks, until they or the room end. */
static Status load_piece(const Spiller *spiller, Error *err)
{
    const JoinSpill *shared = spiller->shared;
    for (size_t number; !join_piece_is_full(spiller->op) && take_block(spiller, BUILD, &number);) {
        Batch rows;
        TRY(read_block(spiller, shared->current.sides[BUILD].blocks.items[number], &rows, err));
        join_hold_rows(spiller->op, spiller->server, &rows);
    }
    return STATUS_OK;
}

/* A resident pass cannot be joined in pieces, so if it proves too large it waits with the rest. */
static void review_resident_pass(Operator *op)
{
    JoinSpill *spill = &((Join *)op->state)->spill;
    spill->has_resident_pass = !join_pass_has_blocks_left(spill);
    if (!spill->has_resident_pass)
        join_clear_table(op);
}

Status join_spill_end_build(Operator *op, Server *server, Error *err)
{
    Spiller spiller = spiller_for(op, server);
    TRY(join_spill_held_rows(op, server, err));
    TRY(hash_partitions_end(spiller.local->partitions, err));
    TRY(make_filters(&spiller, err));
    TRY(plan_together(&spiller, join_passes_plan, err));
    if (spiller.shared->has_resident_pass) {
        TRY(load_piece(&spiller, err));
        TRY(plan_together(&spiller, review_resident_pass, err));
    }
    if (spiller.shared->has_resident_pass)
        TRY(join_open_table(op, server, err));
    return open_partitions(&spiller, PROBE, err);
}

static Status split_side(Spiller *spiller, size_t turn, Error *err)
{
    const SpillBlock *blocks = spiller->shared->current.sides[turn].blocks.items;
    TRY(open_partitions(spiller, turn, err));
    for (size_t number; take_block(spiller, turn, &number);)
        TRY(pour_block(spiller, blocks[number], turn == BUILD ? split_build_rows : split_probe_rows,
                       err));
    return hash_partitions_end(spiller->local->partitions, err);
}

static Status split_pass(Spiller *spiller, Error *err)
{
    TRY(split_side(spiller, BUILD, err));
    TRY(plan_together(spiller, join_passes_plan, err));
    TRY(split_side(spiller, PROBE, err));
    return plan_together(spiller, join_passes_add_probe_rows, err);
}

/* `matches` has a flag per row, or is NULL if the join keeps no probe rows. */
static Status probe_with_rows(Spiller *spiller, const Batch *rows, uint8_t *matches, Error *err)
{
    Operator *op = spiller->op;
    const size_t batch_rows = op->plan->options.batch_rows;
    const bool is_last_piece = !join_pass_has_blocks_left(spiller->shared);
    for (size_t first = 0; first < rows->row_count && spiller->flow != FLOW_DONE;
         first += batch_rows) {
        const Batch slice = batch_slice(empty_scratch(spiller), rows, first,
                                        MIN(rows->row_count - first, batch_rows));
        uint8_t *flags = matches != NULL ? matches + first : NULL;
        TRY(join_match(op, spiller->server, &slice, flags, &spiller->flow, err));
        if (flags != NULL && is_last_piece && spiller->flow != FLOW_DONE)
            TRY(join_emit_kept(op, spiller->server, PROBE, &slice, flags, &spiller->flow, err));
    }
    return STATUS_OK;
}

static Status probe_with_block(Spiller *spiller, size_t number, Error *err)
{
    const JoinSpill *shared = spiller->shared;
    Batch rows;
    TRY(read_block(spiller, shared->current.sides[PROBE].blocks.items[number], &rows, err));
    if (spiller->join->sides[PROBE].keep == KEEP_NONE)
        return probe_with_rows(spiller, &rows, NULL, err);
    uint8_t *matches = ARENA_ZEROED(&spiller->local->block, uint8_t, rows.row_count);
    if (shared->piece_start > 0)
        TRY(spill_read(shared->match_flags[number], spiller->server, matches, err));
    TRY(probe_with_rows(spiller, &rows, matches, err));
    if (!join_pass_has_blocks_left(shared))
        return STATUS_OK;
    return spill_write(spiller->local->file, spiller->server,
                       (Text){(const char *)matches, rows.row_count}, &shared->match_flags[number],
                       err);
}

static Status join_piece(Spiller *spiller, Error *err)
{
    TRY(load_piece(spiller, err));
    TRY(operator_barrier(spiller->op, spiller->server, err));
    TRY(join_open_table(spiller->op, spiller->server, err));
    for (size_t number; spiller->flow != FLOW_DONE && take_block(spiller, PROBE, &number);)
        TRY(probe_with_block(spiller, number, err));
    return join_finish_table(spiller->op, spiller->server, err);
}

Status join_spill_end_probe(Operator *op, Server *server, Error *err)
{
    Spiller spiller = spiller_for(op, server);
    TRY(hash_partitions_end(spiller.local->partitions, err));
    if (spiller.shared->has_resident_pass)
        TRY(join_finish_table(op, server, err));
    TRY(plan_together(&spiller, join_passes_add_probe_rows, err));
    for (;;) {
        TRY(plan_together(&spiller, join_passes_choose_step, err));
        if (spiller.shared->step == STEP_END)
            return STATUS_OK;
        TRY(spiller.shared->step == STEP_SPLIT ? split_pass(&spiller, err)
                                               : join_piece(&spiller, err));
    }
}

void join_spill_release(Operator *op)
{
    for (size_t index = 0; index < op->team_size; index++) {
        JoinSpillLocal *local = &((JoinLocal *)operator_local(op, index))->spill;
        hash_partitions_destroy(local->partitions);
        spill_file_destroy(local->file);
        arena_destroy(&local->block);
        *local = (JoinSpillLocal){0};
    }
    arena_destroy(&((Join *)op->state)->spill.arena);
}
