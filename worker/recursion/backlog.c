#include "worker/recursion/backlog.h"

#include "worker/aggregate/group_index.h"

#include <pthread.h>

enum { BATCHES_PER_PIECE = 2 };

struct Backlog {
    Statement *statement;
    WorkArea *area;
    size_t piece_rows, server_count;

    pthread_mutex_t queue_lock;
    Buffer queue; /* of Piece, from `taken_count` on */
    size_t taken_count, waiting_count;
    /* Written under the lock, and read without it. */
    atomic_size_t piece_count;
    atomic_bool is_closed;

    bool is_distinct;
    pthread_mutex_t seen_lock;
    Arena seen_arena;
    GroupIndex seen;
};

Backlog *backlog_create(const Operator *op, WorkArea *area, bool is_distinct)
{
    const ColumnList *columns = &op->node->outputs;
    Backlog *backlog = ARENA_NEW(op->arena, Backlog);
    *backlog = (Backlog){.statement = op->statement,
                         .area = area,
                         .piece_rows = (size_t)BATCHES_PER_PIECE * op->plan->options.batch_rows,
                         .server_count = op->team_size,
                         .queue_lock = PTHREAD_MUTEX_INITIALIZER,
                         .is_distinct = is_distinct,
                         .seen_lock = PTHREAD_MUTEX_INITIALIZER};
    if (!is_distinct)
        return backlog;
    PlanColumn *keys = ARENA_ARRAY(op->arena, PlanColumn, columns->count);
    for (size_t key = 0; key < columns->count; key++)
        keys[key] = op->plan->columns.items[columns->items[key]];
    backlog->seen =
        group_index_create(&backlog->seen_arena, keys, columns->count, backlog->piece_rows);
    return backlog;
}

static Piece *queued_pieces(const Backlog *backlog)
{
    return (Piece *)backlog->queue.bytes + backlog->taken_count;
}

void backlog_destroy(Backlog *backlog)
{
    for (size_t index = 0; index < backlog->piece_count; index++)
        row_buffer_destroy(queued_pieces(backlog)[index].rows);
    buffer_destroy(&backlog->queue);
    if (backlog->is_distinct)
        group_index_destroy(&backlog->seen);
    arena_destroy(&backlog->seen_arena);
}

void backlog_keep_new_rows(Backlog *backlog, Batch *rows, Arena *scratch)
{
    if (!backlog->is_distinct)
        return;
    pthread_mutex_lock(&backlog->seen_lock);
    const size_t old_count = backlog->seen.group_count;
    const uint32_t *groups =
        group_index_find(&backlog->seen, rows->columns, NULL, rows->row_count, scratch);
    const size_t new_count = backlog->seen.group_count - old_count;
    pthread_mutex_unlock(&backlog->seen_lock);
    if (new_count == rows->row_count)
        return;
    /* One row of each new group. The last place takes the rows of old ones. */
    uint32_t *kept = ARENA_ARRAY(scratch, uint32_t, new_count + 1);
    for (size_t row = 0; row < rows->row_count; row++)
        kept[MIN(groups[row] - old_count, new_count)] = (uint32_t)row;
    *rows = batch_select(scratch, rows, kept, new_count);
}

static Status enqueue(Backlog *backlog, Server *server, Shelf *shelf, RowBuffer **own, Error *err)
{
    Piece piece;
    TRY(shelf_put(shelf, server, own, &piece, err));
    pthread_mutex_lock(&backlog->queue_lock);
    buffer_append(&backlog->queue, &piece, sizeof piece);
    backlog->piece_count++;
    const bool is_awaited = backlog->waiting_count > 0;
    pthread_mutex_unlock(&backlog->queue_lock);
    if (is_awaited)
        statement_signal(backlog->statement);
    return STATUS_OK;
}

Status backlog_take_surplus(Backlog *backlog, Server *server, Shelf *shelf, RowBuffer **own,
                            Error *err)
{
    if (row_buffer_row_count(*own) < backlog->piece_rows)
        return STATUS_OK;
    return enqueue(backlog, server, shelf, own, err);
}

/* Under the lock. The queue moves to the front of its buffer once half of that is spent. */
static Piece dequeue(Backlog *backlog)
{
    const Piece piece = queued_pieces(backlog)[0];
    backlog->piece_count--;
    if (++backlog->taken_count >= backlog->piece_count) {
        backlog->queue.length = backlog->piece_count * sizeof(Piece);
        memmove(backlog->queue.bytes, queued_pieces(backlog), backlog->queue.length);
        backlog->taken_count = 0;
    }
    return piece;
}

/* Takes a piece, or else counts the server as waiting and gives one of no rows. */
static Piece take_or_wait(Backlog *backlog, bool was_waiting)
{
    pthread_mutex_lock(&backlog->queue_lock);
    const Piece piece = backlog->piece_count > 0 ? dequeue(backlog) : (Piece){0};
    backlog->waiting_count += (size_t)(piece.row_count == 0) - (size_t)was_waiting;
    if (backlog->waiting_count == backlog->server_count)
        backlog->is_closed = true;
    pthread_mutex_unlock(&backlog->queue_lock);
    return piece;
}

static bool has_news(void *context)
{
    const Backlog *backlog = context;
    return backlog->piece_count > 0 || backlog->is_closed;
}

Status backlog_exchange(Backlog *backlog, Server *server, Shelf *shelf, RowBuffer **own, Error *err)
{
    if (row_buffer_row_count(*own) > 0) {
        if (!has_news(backlog))
            return STATUS_OK;
        TRY(enqueue(backlog, server, shelf, own, err));
    }
    for (bool was_waiting = false; !backlog->is_closed; was_waiting = true) {
        Piece piece = take_or_wait(backlog, was_waiting);
        if (piece.row_count > 0)
            return piece_take(&piece, backlog->area, server, own, err);
        TRY(server_wait(server, WAIT_EXECUTION_MESSAGE, has_news, backlog, err));
    }
    return STATUS_OK;
}

void backlog_hand_over(Backlog *backlog, Arena *arena, PieceList *pieces)
{
    while (backlog->piece_count > 0)
        LIST_APPEND(arena, pieces, dequeue(backlog));
}

void backlog_close(Backlog *backlog)
{
    backlog->is_closed = true;
    statement_signal(backlog->statement);
}
