/* check.c: verifies pieces of data files, which workers take in rotation and their servers on
 * demand. A bad piece gives a row and not a failure, so that one run finds them all. */
#include "storage/extents/file_check.h"
#include "worker/execution.h"

typedef struct Check {
    atomic_size_t pieces_taken;
} Check;

static Status emit_fault(Operator *op, Server *server, const FileFault *fault, Flow *flow,
                         Error *err)
{
    const Value value = {.text = {(const char *)fault, sizeof *fault}};
    Vector column = vector_from_values(operator_scratch(op, server), CLASS_TEXT, &value, 1);
    return operator_emit(
        op, server, &(Batch){.columns = &column, .column_count = 1, .row_count = 1}, flow, err);
}

static Status check_produce(Operator *op, Server *server, Error *err)
{
    Check *state = op->state;
    const FilePieceList *pieces = &op->node->check;
    const ScanReaders readers = operator_workers(op);
    const char *directory = statement_info(op->statement)->directory;
    Arena *scratch = operator_scratch(op, server);
    for (Flow flow = FLOW_NEED_INPUT; flow != FLOW_DONE;) {
        const size_t index =
            atomic_fetch_add(&state->pieces_taken, 1) * readers.worker_count + readers.own_index;
        if (index >= pieces->count)
            break;
        TRY(statement_check(op->statement, err));
        arena_reset(scratch);
        const FilePiece *piece = &pieces->items[index];
        FileFault fault = {.file_id = piece->file_id};
        if (file_check(scratch, directory, piece->file_id, piece->offset, piece->length,
                       &fault.error) != STATUS_OK)
            TRY(emit_fault(op, server, &fault, &flow, err));
    }
    return STATUS_OK;
}

const OperatorOps check_ops = {.state_bytes = sizeof(Check), .produce = check_produce};
