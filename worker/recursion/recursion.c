/* recursion.c: recursive WITH, on one worker. Rows that the step has yet to read wait in a backlog.
 *
 * Where rows stream from the working scan to the top of the step, rounds need not be kept apart.
 * The step then runs once, so its join tables are built once, and the working scan of each server
 * goes on feeding it until the backlog is empty. Any other step is run afresh for each round, by
 * one server. */
#include "worker/recursion/recursion.h"

#include "worker/execution.h"
#include "worker/recursion/backlog.h"

enum { SEED, STEP }; /* the turns of the inputs */

typedef struct Recursion {
    const size_t *positions[2]; /* by turn */
    bool streams;
    bool
        is_held_up; /* it set out to stream, and has emitted the seed's rows, but the step cannot */
    Backlog *backlog;
    WorkArea *area;
} Recursion;

typedef struct RecursionLocal {
    RowBuffer *found; /* new rows that are not in the backlog */
    RowBuffer *read;  /* the rows that the step is reading */
    Arena views;
    Shelf shelf;
    /* Unless it streams: a round's rows that come before those of the buffer. */
    PieceList found_pieces, read_pieces;
    Arena lists;
} RecursionLocal;

typedef struct WorkingScan {
    Operator *recursion;
    size_t *positions;
} WorkingScan;

static bool passes_batches_on(const PlanNode *node, size_t input)
{
    if (node->kind != PLAN_JOIN)
        return plan_treats_rows_alone(node);
    const JoinNode *join = &node->join;
    return input != join->build_input && !join->is_merge && join->kind != JOIN_FULL &&
           (input == 0 || join->kind == JOIN_INNER);
}

/* Counts the readers of the recursion's rows, and clears *streams if their rows are held up. */
static size_t count_readers(const PlanNode *node, uint32_t recursion, bool *streams)
{
    if (node->kind == PLAN_WORKING_SCAN)
        return node->shared_scan.index == recursion;
    size_t count = 0;
    for (size_t input = 0; input < node->inputs.count; input++) {
        const size_t below = count_readers(node->inputs.items[input], recursion, streams);
        *streams &= below == 0 || passes_batches_on(node, input);
        count += below;
    }
    return count;
}

static void recursion_prepare(Operator *op)
{
    Recursion *state = op->state;
    const PlanNode *node = op->node;
    for (size_t turn = SEED; turn <= STEP; turn++)
        state->positions[turn] = column_positions(op->arena, &node->union_all.sources.items[turn],
                                                  &node->inputs.items[turn]->outputs);
    state->streams = true;
    if (count_readers(node->inputs.items[STEP], node->union_all.recursion, &state->streams) != 1)
        state->streams = false;
    state->area = work_area_create(op);
    state->backlog = backlog_create(op, state->area, node->union_all.is_distinct);
    for (size_t index = 0; index < op->team_size; index++) {
        RecursionLocal *local = operator_local(op, index);
        local->shelf = (Shelf){.op = op, .area = state->area};
        local->found = row_buffer_create(node->outputs.count);
        local->read = row_buffer_create(node->outputs.count);
    }
    operator_note_method(op, state->streams ? "streaming" : "round by round");
}

void recursion_hold_up(const Operator *join)
{
    for (const Operator *above = join->parent; above != NULL; above = above->parent) {
        if (above->node->kind != PLAN_RECURSION || above->state == NULL)
            continue;
        Recursion *state = above->state;
        bool streams = state->streams;
        if (count_readers(join->node, above->node->union_all.recursion, &streams) > 0 && streams)
            state->is_held_up = true;
    }
}

static Status end_piece(RecursionLocal *local, Server *server, Error *err)
{
    return shelf_add(&local->shelf, server, &local->found, &local->lists, &local->found_pieces,
                     err);
}

static Status recursion_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                                Flow *flow, Error *err)
{
    const Recursion *state = op->state;
    RecursionLocal *local = operator_local(op, server->index);
    Arena *scratch = operator_scratch(op, server);
    Batch rows = batch_project(scratch, batch, state->positions[turn], op->node->outputs.count);
    /* What a round's operators call stable ends with the round. */
    for (size_t column = 0; column < rows.column_count; column++)
        rows.columns[column].is_stable &= state->streams;
    backlog_keep_new_rows(state->backlog, &rows, scratch);
    if (rows.row_count == 0)
        return operator_emit_nothing(op, flow, err);
    row_buffer_append(local->found, &rows);
    if (!state->streams)
        return shelf_is_due(&local->shelf, local->found) ? end_piece(local, server, err)
                                                         : STATUS_OK;
    TRY(backlog_take_surplus(state->backlog, server, &local->shelf, &local->found, err));
    rows.sequence = 0;
    return operator_emit(op, server, &rows, flow, err);
}

/* Makes the rows that were found the ones to read. */
static void turn_over(RecursionLocal *local)
{
    RowBuffer *emptied = local->read;
    row_buffer_clear(emptied);
    local->read = local->found;
    local->found = emptied;
}

static Batch rows_to_read(RecursionLocal *local)
{
    arena_reset(&local->views);
    return row_buffer_view(local->read, &local->views);
}

/* For the recursion itself, or for a working scan. */
static Status emit_round(Operator *op, Server *server, const RecursionLocal *local,
                         const size_t *positions, Flow *flow, Error *err)
{
    Arena *scratch = operator_scratch(op, server);
    const Piece last = {.rows = local->read};
    for (size_t index = 0; index <= local->read_pieces.count && *flow != FLOW_DONE; index++) {
        arena_reset(scratch);
        Batch rows;
        TRY(piece_read(index < local->read_pieces.count ? &local->read_pieces.items[index] : &last,
                       server, scratch, &rows, err));
        TRY(operator_emit_from(op, server, &rows, positions, flow, err));
    }
    return STATUS_OK;
}

static void start_round(RecursionLocal *local)
{
    PieceList emptied = local->read_pieces;
    FOR_EACH (piece, &emptied)
        piece_discard(piece, local->shelf.area);
    emptied.count = 0;
    local->read_pieces = local->found_pieces;
    local->found_pieces = emptied;
    turn_over(local);
}

static Status run_rounds(Operator *op, Server *server, Error *err)
{
    RecursionLocal *local = operator_local(op, 0);
    for (size_t index = 1; index < op->team_size; index++) {
        RecursionLocal *other = operator_local(op, index);
        LIST_EXTEND(&local->lists, &local->found_pieces, &other->found_pieces);
        other->found_pieces.count = 0;
        TRY(shelf_add(&local->shelf, server, &other->found, &local->lists, &local->found_pieces,
                      err));
    }
    const size_t *positions =
        column_positions(&server->arena, &op->node->outputs, &op->node->outputs);
    Flow flow = FLOW_NEED_INPUT;
    for (bool is_emitted = ((const Recursion *)op->state)->is_held_up;
         row_buffer_row_count(local->found) > 0 || local->found_pieces.count > 0;
         is_emitted = false) {
        start_round(local);
        if (!is_emitted)
            TRY(emit_round(op, server, local, positions, &flow, err));
        if (flow == FLOW_DONE)
            break;
        TRY(execution_run_afresh(op->inputs[STEP], server, err));
    }
    return STATUS_OK;
}

static void stop_streaming(Operator *op)
{
    Recursion *state = op->state;
    RecursionLocal *local = operator_local(op, 0);
    state->streams = false;
    backlog_hand_over(state->backlog, &local->lists, &local->found_pieces);
    operator_note_method(op, "round by round");
}

static Status recursion_produce(Operator *op, Server *server, Error *err)
{
    const Recursion *state = op->state;
    TRY(operator_run_input(op, server, SEED, err));
    if (state->streams) {
        TRY(operator_run_input(op, server, STEP, err));
        if (!state->is_held_up)
            return STATUS_OK;
    }
    TRY(operator_barrier(op, server, err));
    if (server->index != 0)
        return STATUS_OK;
    if (state->is_held_up)
        stop_streaming(op);
    return run_rounds(op, server, err);
}

static void recursion_destroy(Operator *op)
{
    backlog_destroy(((Recursion *)op->state)->backlog);
    for (size_t index = 0; index < op->team_size; index++) {
        RecursionLocal *local = operator_local(op, index);
        row_buffer_destroy(local->found);
        row_buffer_destroy(local->read);
        arena_destroy(&local->views);
        pieces_destroy(&local->found_pieces);
        pieces_destroy(&local->read_pieces);
        arena_destroy(&local->lists);
        shelf_destroy(&local->shelf);
    }
    work_area_destroy(((Recursion *)op->state)->area);
}

static void working_scan_prepare(Operator *op)
{
    WorkingScan *scan = op->state;
    const SharedScanNode *node = &op->node->shared_scan;
    scan->recursion = op->parent;
    while (scan->recursion->node->kind != PLAN_RECURSION ||
           scan->recursion->node->union_all.recursion != node->index)
        scan->recursion = scan->recursion->parent;
    scan->positions = ARENA_ARRAY(op->arena, size_t, node->sources.count);
    for (size_t column = 0; column < node->sources.count; column++)
        scan->positions[column] = node->sources.items[column];
}

static Status stream_rows(Operator *op, Server *server, Error *err)
{
    const WorkingScan *scan = op->state;
    Backlog *backlog = ((Recursion *)scan->recursion->state)->backlog;
    RecursionLocal *local = operator_local(scan->recursion, server->index);
    for (Flow flow = FLOW_NEED_INPUT; flow != FLOW_DONE;) {
        TRY(backlog_exchange(backlog, server, &local->shelf, &local->found, err));
        if (row_buffer_row_count(local->found) == 0)
            break;
        turn_over(local);
        const Batch rows = rows_to_read(local);
        arena_reset(operator_scratch(op, server));
        TRY(operator_emit_from(op, server, &rows, scan->positions, &flow, err));
    }
    backlog_close(backlog);
    return STATUS_OK;
}

static Status working_scan_produce(Operator *op, Server *server, Error *err)
{
    const WorkingScan *scan = op->state;
    const Recursion *recursion = scan->recursion->state;
    if (recursion->streams)
        return recursion->is_held_up ? STATUS_OK : stream_rows(op, server, err);
    Flow flow = FLOW_NEED_INPUT;
    return emit_round(op, server, operator_local(scan->recursion, 0), scan->positions, &flow, err);
}

const OperatorOps recursion_ops = {.state_bytes = sizeof(Recursion),
                                   .local_bytes = sizeof(RecursionLocal),
                                   .prepare = recursion_prepare,
                                   .produce = recursion_produce,
                                   .consume = recursion_consume,
                                   .destroy = recursion_destroy};

const OperatorOps working_scan_ops = {.state_bytes = sizeof(WorkingScan),
                                      .prepare = working_scan_prepare,
                                      .produce = working_scan_produce};
