/* repeat.c: gives each row as many times as one of its columns says, with the number of each copy.
 * No value moves: the copies are row numbers. */
#include "worker/execution.h"

/* Copies are written this many at a time, so that a short run takes no branch of its own. */
enum { COPIES_PER_BLOCK = 8 };

typedef struct Repeat {
    const size_t *positions;
    size_t count_position;
} Repeat;

typedef struct RepeatLocal {
    Arena output; /* of one batch */
} RepeatLocal;

/* How far the copies of an input batch have got. */
typedef struct Cursor {
    const int64_t *counts;
    const uint8_t *nulls;
    size_t row, row_count;
    int64_t copy;
} Cursor;

static void repeat_prepare(Operator *op)
{
    Repeat *repeat = op->state;
    ColumnList layout = {0};
    LIST_EXTEND(op->arena, &layout, &op->inputs[0]->node->outputs);
    LIST_APPEND(op->arena, &layout, op->node->repeat.index);
    repeat->positions = operator_output_positions(op, &layout);
    repeat->count_position = column_position(&layout, op->node->repeat.count);
}

/* May write up to a block more than `count`. */
static ALWAYS_INLINE void write_copies(uint32_t row, int64_t first, size_t count,
                                       uint32_t *restrict rows, int64_t *restrict indexes)
{
    size_t done = 0;
    do {
        for (size_t offset = 0; offset < COPIES_PER_BLOCK; offset++) {
            rows[done + offset] = row;
            indexes[done + offset] = (int64_t)((uint64_t)first + done + offset);
        }
        done += COPIES_PER_BLOCK;
    } while (done < count);
}

/* Fills in up to `capacity` copies, and returns how many. */
static size_t next_copies(Cursor *restrict cursor, size_t capacity, uint32_t *restrict rows,
                          int64_t *restrict indexes, int64_t *restrict last_index)
{
    size_t filled = 0;
    for (; cursor->row < cursor->row_count; cursor->row++, cursor->copy = 0) {
        const bool is_null = cursor->nulls != NULL && cursor->nulls[cursor->row];
        const int64_t wanted = is_null ? 0 : MAX(cursor->counts[cursor->row], 0);
        const size_t count = MIN((size_t)(wanted - cursor->copy), capacity - filled);
        write_copies((uint32_t)cursor->row, cursor->copy, count, rows + filled, indexes + filled);
        filled += count;
        cursor->copy += (int64_t)count;
        *last_index = MAX(*last_index, cursor->copy - 1);
        if (cursor->copy < wanted)
            break;
    }
    return filled;
}

static Batch next_batch(const Operator *op, const Batch *input, Cursor *cursor, Arena *arena)
{
    const Repeat *repeat = op->state;
    const size_t capacity = op->plan->options.batch_rows;
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, capacity + COPIES_PER_BLOCK);
    int64_t *indexes = ARENA_ARRAY(arena, int64_t, capacity + COPIES_PER_BLOCK);
    int64_t last_index = 0;
    const Batch output = {.columns = ARENA_ARRAY(arena, Vector, op->node->outputs.count),
                          .column_count = op->node->outputs.count,
                          .row_count = next_copies(cursor, capacity, rows, indexes, &last_index),
                          .sequence = input->sequence};
    for (size_t column = 0; column < output.column_count; column++) {
        const size_t position = repeat->positions[column];
        output.columns[column] =
            position == input->column_count
                ? vector_of_exact(indexes, sizeof(int64_t), 0, last_index)
                : vector_select(arena, &input->columns[position], rows, output.row_count);
    }
    return output;
}

static Status repeat_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                             Flow *flow, Error *err)
{
    (void)turn;
    const Repeat *repeat = op->state;
    RepeatLocal *local = operator_local(op, server->index);
    Arena *scratch = operator_scratch(op, server);
    const Vector *counts = &batch->columns[repeat->count_position];
    Cursor cursor = {.counts = vector_integers(scratch, counts, batch->row_count, sizeof(int64_t)),
                     .nulls = vector_nulls(scratch, counts, batch->row_count),
                     .row_count = batch->row_count};
    while (cursor.row < cursor.row_count && *flow != FLOW_DONE) {
        arena_reset(&local->output);
        const Batch output = next_batch(op, batch, &cursor, &local->output);
        TRY(operator_emit(op, server, &output, flow, err));
    }
    return STATUS_OK;
}

static void repeat_destroy(Operator *op)
{
    for (size_t index = 0; index < op->team_size; index++)
        arena_destroy(&((RepeatLocal *)operator_local(op, index))->output);
}

const OperatorOps repeat_ops = {.state_bytes = sizeof(Repeat),
                                .local_bytes = sizeof(RepeatLocal),
                                .prepare = repeat_prepare,
                                .produce = operator_pass_through,
                                .consume = repeat_consume,
                                .destroy = repeat_destroy};
