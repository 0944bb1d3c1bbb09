#include "worker/exchange/producer.h"

#include "common/clock.h"
#include "proto/batch_codec.h"
#include "worker/exchange/exchange.h"
#include "worker/exchange/receive.h"

/* Few rows of a message share an entry of a larger dictionary, so recoding them would not pay. */
enum { MOST_RECODED_ENTRIES = 2048 };

struct Outlet {
    RowBuffer *rows; /* NULL until needed */
    size_t bytes;    /* estimated */
    uint64_t sequence;
};

typedef struct Claim {
    TableQueue *queue;
    size_t consumer;
} Claim;

static Distribution distribution_of(const Producer *producer)
{
    return producer->send->node->send.distribution;
}

void producer_open(Producer *producer, Operator *send, Server *server, TableQueue *queue)
{
    *producer = (Producer){.send = send, .server = server, .queue = queue};
    const bool is_broadcast = distribution_of(producer) == DISTRIBUTE_BROADCAST;
    producer->outlet_count = is_broadcast ? 1 : table_queue_shape(queue)->consumers.count;
    producer->outlets = ARENA_ZEROED(&server->arena, Outlet, producer->outlet_count);
    producer->opened_at_ns = clock_now_ns();
}

void producer_destroy(Producer *producer)
{
    for (size_t index = 0; index < producer->outlet_count; index++)
        row_buffer_destroy(producer->outlets[index].rows);
    arena_destroy(&producer->scratch);
}

static size_t prepare_column(Arena *arena, Vector *vector, size_t count)
{
    assert(count > 0);
    const size_t null_bytes = vector->nulls != NULL;
    const bool stays_coded =
        vector_is_constant(vector) ||
        (vector->form == FORM_CODED && vector->dictionary->count <= MOST_RECODED_ENTRIES);
    if (vector->form == FORM_EXACT && vector->shift == 0)
        return null_bytes + width_for_range(vector->min, vector->max);
    if (vector_class(vector) != CLASS_TEXT)
        return null_bytes + vector->width;
    if (stays_coded)
        return null_bytes + sizeof(uint16_t);

    const Text *texts = vector_texts(arena, vector, count);
    Vector views = vector_of_texts(texts);
    views.nulls = vector_nulls(arena, vector, count);
    views.is_stable = vector->is_stable;
    *vector = views;
    size_t text_bytes = 0;
    for (size_t row = 0; row < count; row++)
        text_bytes += texts[row].length;
    return null_bytes + sizeof(uint32_t) + text_bytes / count;
}

size_t producer_prepare_batch(Arena *arena, Batch *batch)
{
    size_t row_bytes = 0;
    for (size_t column = 0; column < batch->column_count; column++)
        row_bytes += prepare_column(arena, &batch->columns[column], batch->row_count);
    return row_bytes;
}

static bool has_claimed(void *context)
{
    const Claim *claim = context;
    return table_queue_try_claim(claim->queue, claim->consumer);
}

/* Waits for credit, and counts the rows that it is for. */
static Status claim_credit(Producer *producer, size_t consumer, size_t row_count, size_t bytes,
                           Error *err)
{
    Claim claim = {producer->queue, consumer};
    if (!has_claimed(&claim)) {
        producer->statistics.waits++;
        TRY(server_wait(producer->server, WAIT_SEND_BLOCKED, has_claimed, &claim, err));
    }
    if (!table_queue_has_stopped(producer->queue, consumer)) {
        const bool is_local = consumer == table_queue_own_consumer(producer->queue);
        meter_count_message(&producer->server->meter,
                            is_local ? MESSAGES_LOCAL_SENT : MESSAGES_DISTRIBUTED_SENT);
        producer->statistics.rows += row_count;
        producer->statistics.bytes += bytes;
    }
    return STATUS_OK;
}

/* To the consumers from `first` up to `end`, apart from this worker. */
static Status put_messages(Producer *producer, const Outlet *outlet, size_t first, size_t end,
                           Error *err)
{
    TableQueue *queue = producer->queue;
    arena_reset(&producer->scratch);
    Batch batch = row_buffer_view(outlet->rows, &producer->scratch);
    batch.sequence = outlet->sequence;
    Message *message = NULL;
    TRY(batch_encode(&producer->scratch, &batch, table_queue_rows_header(queue), &message, err));
    Status status = STATUS_OK;
    for (size_t consumer = first; consumer < end && status == STATUS_OK; consumer++) {
        if (consumer == table_queue_own_consumer(queue))
            continue;
        status = claim_credit(producer, consumer, batch.row_count, message->length, err);
        if (status == STATUS_OK)
            table_queue_put_message(queue, consumer, message_retain(message));
    }
    message_release(message);
    return status;
}

static Status flush(Producer *producer, size_t index, Error *err)
{
    Outlet *outlet = &producer->outlets[index];
    if (outlet->rows == NULL || row_buffer_row_count(outlet->rows) == 0)
        return STATUS_OK;
    const size_t end = distribution_of(producer) == DISTRIBUTE_BROADCAST
                           ? table_queue_shape(producer->queue)->consumers.count
                           : index + 1;
    const size_t own = table_queue_own_consumer(producer->queue);
    const bool includes_own = own >= index && own < end;
    outlet->bytes = 0;
    if (end - index > includes_own)
        TRY(put_messages(producer, outlet, index, end, err));
    if (!includes_own) {
        row_buffer_clear(outlet->rows);
        return STATUS_OK;
    }
    TRY(claim_credit(producer, own, row_buffer_row_count(outlet->rows),
                     row_buffer_bytes(outlet->rows), err));
    table_queue_put_rows(producer->queue, outlet->rows, outlet->sequence);
    outlet->rows = NULL;
    return STATUS_OK;
}

/* Where rows are routed by their values, the source's order means nothing to a consumer. */
static uint64_t sequence_to_keep(const Producer *producer, const Batch *batch)
{
    const Distribution distribution = distribution_of(producer);
    const bool is_kept = distribution == DISTRIBUTE_ROUND_ROBIN ||
                         distribution == DISTRIBUTE_SINGLE_WORKER ||
                         distribution == DISTRIBUTE_QC_RANDOM;
    return is_kept ? batch->sequence : 0;
}

static Status gather_rows(Producer *producer, size_t index, const Batch *batch, size_t row_bytes,
                          Error *err)
{
    Outlet *outlet = &producer->outlets[index];
    const size_t message_bytes = producer->send->plan->options.message_bytes;
    const uint64_t sequence = sequence_to_keep(producer, batch);
    if (sequence != outlet->sequence)
        TRY(flush(producer, index, err));
    outlet->sequence = sequence;
    Arena *scratch = operator_scratch(producer->send, producer->server);
    for (size_t first = 0; first < batch->row_count;) {
        if (outlet->rows == NULL)
            outlet->rows = table_queue_new_buffer(producer->queue);
        const size_t free_bytes = message_bytes - MIN(outlet->bytes, message_bytes);
        const size_t fitting_rows = MAX(free_bytes / MAX(row_bytes, 1U), 1U);
        const size_t room = MIN(fitting_rows, BATCH_MAX_ROWS - row_buffer_row_count(outlet->rows));
        const Batch slice = batch_slice(scratch, batch, first, MIN(room, batch->row_count - first));
        row_buffer_append(outlet->rows, &slice);
        outlet->bytes += slice.row_count * row_bytes;
        first += slice.row_count;
        if (slice.row_count == room)
            TRY(flush(producer, index, err));
    }
    /* These rows may be the last that a limit above needs, and more may be slow to come. */
    if (producer->send->inputs[0]->node->kind == PLAN_LIMIT)
        return flush(producer, index, err);
    return STATUS_OK;
}

/* Round-robin is there to spread the work, and an ordered queue has its turns to keep. */
static bool may_pass_directly(const Producer *producer, size_t consumer)
{
    const Distribution distribution = distribution_of(producer);
    return consumer == table_queue_own_consumer(producer->queue) &&
           receive_is_open_to(producer->send->parent, producer->server) &&
           distribution != DISTRIBUTE_ROUND_ROBIN && distribution != DISTRIBUTE_QC_ORDER;
}

Status producer_add(Producer *producer, size_t outlet, const Batch *batch, size_t row_bytes,
                    Error *err)
{
    const bool is_for_several =
        producer->outlet_count < table_queue_shape(producer->queue)->consumers.count;
    if (is_for_several)
        return gather_rows(producer, outlet, batch, row_bytes, err);
    if (table_queue_has_stopped(producer->queue, outlet))
        return STATUS_OK;
    if (!may_pass_directly(producer, outlet))
        return gather_rows(producer, outlet, batch, row_bytes, err);
    const size_t bytes = batch->row_count * row_bytes;
    producer->statistics.rows += batch->row_count;
    producer->statistics.bytes += bytes;
    return receive_directly(producer->send->parent, producer->server, batch, bytes, err);
}

Status producer_finish(Producer *producer, Error *err)
{
    for (size_t index = 0; index < producer->outlet_count; index++)
        TRY(flush(producer, index, err));
    table_queue_end_server(producer->queue);
    producer->statistics.queue_id = producer->send->node->send.queue_id;
    producer->statistics.role = ROLE_PRODUCER;
    producer->statistics.open_ns = clock_now_ns() - producer->opened_at_ns;
    exchange_record(producer->server, producer->statistics);
    return STATUS_OK;
}
