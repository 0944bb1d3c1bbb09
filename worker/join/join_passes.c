/* Plans the passes of a join that spills: see join_spill.h. */
#include "worker/join/join_state.h"

enum {
    /* The first pass is joined as the probe rows come only if it has this fraction of the build
     * rows. With fewer, the steps above would get tiny batches. */
    RESIDENT_SHARE = 4,
    /* A pass that would take more pieces than this is split. */
    MOST_PIECES = 2,
    /* However small the work area, a pass may need this fraction of the whole, up to these bytes,
     * since each costs the team some barriers. */
    ASSURED_SHARE = 32,
    MOST_ASSURED_BYTES = 1 << 20
};

static KeyRange first_key_range(const Operator *op)
{
    const JoinSpill *spill = &((const Join *)op->state)->spill;
    return op->node->join.keys.count > 0 ? spill->keys[0].range : (KeyRange){0};
}

/* Buffers double, so they are three quarters full on average. */
static size_t need_of(const Operator *op, SpilledRows rows)
{
    return join_table_need(op, rows.bytes + rows.bytes / 2, rows.row_count, first_key_range(op));
}

static size_t table_room(const Operator *op)
{
    const Join *join = op->state;
    return MAX(work_area_share(join->table.area), join->spill.assured_bytes);
}

bool join_piece_is_full(const Operator *op)
{
    const Join *join = op->state;
    const size_t row_count = join->table.row_count;
    return row_count > 0 &&
           join_table_need(op, join->buffer_bytes, row_count, first_key_range(op)) > table_room(op);
}

static const SpilledRows *rows_of(const Operator *op, size_t server_index, size_t partition)
{
    const JoinLocal *local = operator_local(op, server_index);
    return hash_partitions_spilled(local->spill.partitions, partition);
}

/* The sizes of every server's rows in some neighbouring partitions, without the list of blocks. */
static SpilledRows measure(const Operator *op, size_t first, size_t end)
{
    SpilledRows size = {0};
    for (size_t partition = first; partition < end; partition++) {
        for (size_t index = 0; index < op->team_size; index++) {
            const SpilledRows *rows = rows_of(op, index, partition);
            size.row_count += rows->row_count;
            size.bytes += rows->bytes;
            size.blocks.capacity += rows->blocks.count;
        }
    }
    return size;
}

static SpilledRows gather(Operator *op, size_t first, size_t end)
{
    Arena *arena = &((Join *)op->state)->spill.arena;
    SpilledRows rows = measure(op, first, end);
    rows.blocks.items = ARENA_ARRAY(arena, SpillBlock, rows.blocks.capacity);
    for (size_t partition = first; partition < end; partition++)
        for (size_t index = 0; index < op->team_size; index++)
            LIST_EXTEND(arena, &rows.blocks, &rows_of(op, index, partition)->blocks);
    return rows;
}

static void drop_partitions(Operator *op)
{
    for (size_t index = 0; index < op->team_size; index++) {
        JoinLocal *local = operator_local(op, index);
        hash_partitions_destroy(local->spill.partitions);
        local->spill.partitions = NULL;
    }
}

static void make_current(JoinSpill *spill, Pass pass)
{
    spill->current = pass;
    spill->piece_start = 0;
    atomic_store(&spill->blocks_taken[BUILD], 0);
    atomic_store(&spill->blocks_taken[PROBE], 0);
}

/* Where a pass that starts at `first` ends. It has at least one partition with rows, if any has. */
static size_t end_of_pass(const Operator *op, size_t first, size_t room)
{
    const size_t count = ((const Join *)op->state)->spill.partition_count;
    SpilledRows size = {0};
    for (size_t end = first; end < count; end++) {
        const SpilledRows next = measure(op, end, end + 1);
        const bool has_rows = size.row_count > 0;
        size.row_count += next.row_count;
        size.bytes += next.bytes;
        if (has_rows && need_of(op, size) > room)
            return end;
    }
    return count;
}

/* Passes take half the room, so they still fit when the steps above have begun to fill theirs. */
static void group_partitions(Operator *op, size_t first_room)
{
    JoinSpill *spill = &((Join *)op->state)->spill;
    spill->new_passes.count = 0;
    for (size_t first = 0; first < spill->partition_count;) {
        const size_t end = end_of_pass(op, first, first == 0 ? first_room : table_room(op) / 2);
        const Pass pass = {.sides[BUILD] = gather(op, first, end), .depth = spill->depth + 1};
        for (; first < end; first++)
            spill->pass_numbers[first] = (uint32_t)spill->new_passes.count;
        LIST_APPEND(&spill->arena, &spill->new_passes, pass);
    }
}

void join_passes_plan(Operator *op)
{
    JoinSpill *spill = &((Join *)op->state)->spill;
    const SpilledRows all = measure(op, 0, spill->partition_count);
    if (spill->depth == 0)
        spill->assured_bytes = MIN(need_of(op, all) / ASSURED_SHARE, (size_t)MOST_ASSURED_BYTES);
    const size_t resident_room = table_room(op) / 4 * 3;
    const bool may_reside = spill->depth == 0 && need_of(op, all) / RESIDENT_SHARE < resident_room;
    spill->pass_numbers = ARENA_ARRAY(&spill->arena, uint32_t, spill->partition_count);
    group_partitions(op, may_reside ? resident_room : table_room(op) / 2);
    drop_partitions(op);
    /* A pass with nearly all the rows has few keys, which no hash would part. */
    FOR_EACH (pass, &spill->new_passes)
        pass->may_split = 4 * pass->sides[BUILD].row_count < 3 * all.row_count;
    const Pass *first = spill->new_passes.items;
    spill->has_resident_pass = may_reside && need_of(op, first->sides[BUILD]) <= resident_room;
    if (spill->has_resident_pass)
        make_current(spill, *first);
}

static bool keeps_unmatched(const JoinSide *side)
{
    return side->keep == KEEP_UNMATCHED || side->keep == KEEP_ALL;
}

static bool can_give_rows(const Join *join, const Pass *pass)
{
    const bool has_build_rows = pass->sides[BUILD].row_count > 0;
    const bool has_probe_rows = pass->sides[PROBE].row_count > 0;
    return (has_build_rows && (has_probe_rows || keeps_unmatched(&join->sides[BUILD]))) ||
           (has_probe_rows && keeps_unmatched(&join->sides[PROBE]));
}

void join_passes_add_probe_rows(Operator *op)
{
    Join *join = op->state;
    JoinSpill *spill = &join->spill;
    for (size_t number = spill->has_resident_pass; number < spill->new_passes.count; number++) {
        Pass *pass = &spill->new_passes.items[number];
        pass->sides[PROBE] = gather(op, number, number + 1);
        if (can_give_rows(join, pass))
            LIST_APPEND(&spill->arena, &spill->pending, *pass);
    }
    drop_partitions(op);
    make_current(spill, (Pass){0});
}

static void start_pass(Operator *op)
{
    Join *join = op->state;
    JoinSpill *spill = &join->spill;
    make_current(spill, spill->pending.items[--spill->pending.count]);
    const Pass *pass = &spill->current;
    const size_t pieces = need_of(op, pass->sides[BUILD]) / table_room(op) + 1;
    spill->step = pass->may_split && pieces > MOST_PIECES ? STEP_SPLIT : STEP_JOIN_PIECE;
    if (spill->step == STEP_SPLIT) {
        spill->depth = pass->depth;
        spill->partition_count =
            hash_partitions_affordable(join->table.area, op->team_size, 4 * pieces);
    } else if (join->sides[PROBE].keep != KEEP_NONE) {
        spill->match_flags =
            ARENA_ARRAY(&spill->arena, SpillBlock, pass->sides[PROBE].blocks.count);
    }
}

void join_passes_choose_step(Operator *op)
{
    JoinSpill *spill = &((Join *)op->state)->spill;
    join_clear_table(op);
    spill->has_resident_pass = false;
    const bool has_next_piece = join_pass_has_blocks_left(spill);
    if (operator_is_unwanted(op) || (!has_next_piece && spill->pending.count == 0)) {
        spill->step = STEP_END;
    } else if (has_next_piece) {
        spill->piece_start = spill->blocks_taken[BUILD];
        spill->blocks_taken[PROBE] = 0;
    } else {
        start_pass(op);
    }
}
