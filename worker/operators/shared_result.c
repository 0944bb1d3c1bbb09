/* shared_result.c: a subplan that is run once and read several times. Each server keeps the rows
 * that it made, in pieces; readers of any team wait until the last server has finished. */
#include "worker/execution.h"
#include "worker/spill/shelf.h"

typedef struct Materialized {
    WorkArea *area;
    atomic_size_t servers_finished;
} Materialized;

typedef struct Maker {
    Shelf shelf;
    RowBuffer *rows; /* that are not in a piece yet */
    PieceList pieces;
} Maker;

typedef struct SharedScan {
    Operator *source;
    const size_t *positions;
    atomic_size_t pieces_taken;
} SharedScan;

static void materialize_prepare(Operator *op)
{
    Materialized *state = op->state;
    state->area = work_area_create(op);
    for (size_t index = 0; index < op->team_size; index++)
        *(Maker *)operator_local(op, index) =
            (Maker){.shelf = {.op = op, .area = state->area},
                    .rows = row_buffer_create(op->inputs[0]->node->outputs.count)};
}

static Status end_piece(Maker *maker, Server *server, Error *err)
{
    return shelf_add(&maker->shelf, server, &maker->rows, &server->arena, &maker->pieces, err);
}

static Status materialize_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                                  Flow *flow, Error *err)
{
    (void)turn;
    (void)flow;
    Maker *maker = operator_local(op, server->index);
    row_buffer_append(maker->rows, batch);
    return shelf_is_due(&maker->shelf, maker->rows) ? end_piece(maker, server, err) : STATUS_OK;
}

static Status materialize_produce(Operator *op, Server *server, Error *err)
{
    Materialized *state = op->state;
    TRY(operator_run_input(op, server, 0, err));
    TRY(end_piece(operator_local(op, server->index), server, err));
    atomic_fetch_add(&state->servers_finished, 1);
    statement_signal(op->statement);
    return STATUS_OK;
}

static void materialize_destroy(Operator *op)
{
    for (size_t index = 0; index < op->team_size; index++) {
        Maker *maker = operator_local(op, index);
        row_buffer_destroy(maker->rows);
        pieces_destroy(&maker->pieces);
        shelf_destroy(&maker->shelf);
    }
    work_area_destroy(((Materialized *)op->state)->area);
}

static void shared_scan_prepare(Operator *op)
{
    SharedScan *scan = op->state;
    const SharedScanNode *node = &op->node->shared_scan;
    scan->source = execution_shared_result(op->execution, node->index);
    scan->positions =
        column_positions(op->arena, &node->sources, &scan->source->inputs[0]->node->outputs);
}

static bool is_materialized(void *context)
{
    const Operator *source = context;
    const Materialized *state = source->state;
    return source->team_size == 0 || atomic_load(&state->servers_finished) == source->team_size;
}

static const Piece *find_piece(const Operator *source, size_t number)
{
    for (size_t index = 0; index < source->team_size; index++) {
        const PieceList *pieces = &((const Maker *)operator_local(source, index))->pieces;
        if (number < pieces->count)
            return &pieces->items[number];
        number -= pieces->count;
    }
    return NULL;
}

static Status shared_scan_produce(Operator *op, Server *server, Error *err)
{
    SharedScan *scan = op->state;
    Arena *scratch = operator_scratch(op, server);
    TRY(server_wait(server, WAIT_EXECUTION_MESSAGE, is_materialized, scan->source, err));
    for (Flow flow = FLOW_NEED_INPUT; flow != FLOW_DONE;) {
        const size_t number = atomic_fetch_add(&scan->pieces_taken, 1);
        const Piece *piece = find_piece(scan->source, number);
        if (piece == NULL)
            break;
        arena_reset(scratch);
        Batch rows;
        TRY(piece_read(piece, server, scratch, &rows, err));
        rows.sequence = number;
        if (piece->rows != NULL)
            batch_mark_stable(&rows);
        TRY(operator_emit_from(op, server, &rows, scan->positions, &flow, err));
    }
    return STATUS_OK;
}

const OperatorOps materialize_ops = {.state_bytes = sizeof(Materialized),
                                     .local_bytes = sizeof(Maker),
                                     .prepare = materialize_prepare,
                                     .produce = materialize_produce,
                                     .consume = materialize_consume,
                                     .destroy = materialize_destroy};

const OperatorOps shared_scan_ops = {.state_bytes = sizeof(SharedScan),
                                     .prepare = shared_scan_prepare,
                                     .produce = shared_scan_produce};
