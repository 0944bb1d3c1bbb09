#include "worker/exchange/producer.h"

#include "common/clock.h"
#include "proto/batch_codec.h"
#include "worker/exchange/all_reduce.h"
#include "worker/exchange/exchange.h"
#include "worker/exchange/receive.h"

enum {
    /* Few rows of a message share an entry of a larger dictionary, so recoding would not pay. */
    MOST_RECODED_ENTRIES = 2048,
    /* A server gathers this many full messages in all, so with more consumers each is smaller. */
    GATHERED_MESSAGES = 32,
    SMALLEST_MESSAGE_BYTES = 8192,
    /* A wait for credit is the link's fault only if compressing the message takes less. */
    COMPRESSION_NS_PER_BYTE = 4,
    /* Each such wait allows this many times as long to be spent on compressing. */
    ALLOWANCE_PER_WAIT = 8
};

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
    const size_t consumer_count = table_queue_shape(queue)->consumers.count;
    const size_t full_bytes = send->plan->options.message_bytes;
    const size_t shared_bytes =
        MAX(full_bytes * GATHERED_MESSAGES / consumer_count, (size_t)SMALLEST_MESSAGE_BYTES);
    *producer = (Producer){.send = send,
                           .server = server,
                           .queue = queue,
                           .link = exchange_link(statement_exchange(send->statement)),
                           .consumer_count = consumer_count,
                           .outlets = ARENA_ZEROED(&server->arena, Outlet, consumer_count + 1),
                           .message_bytes = MIN(full_bytes, shared_bytes),
                           .opened_at_ns = clock_now_ns()};
}

void producer_destroy(Producer *producer)
{
    for (size_t index = 0; producer->outlets != NULL && index <= producer->consumer_count; index++)
        row_buffer_destroy(producer->outlets[index].rows);
    compressor_destroy(&producer->compressor);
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

static bool is_on_other_host(const Producer *producer, size_t consumer)
{
    const uint32_t rank = table_queue_shape(producer->queue)->consumers.workers[consumer].rank;
    return producer->link->is_on_other_host(producer->link->context, rank);
}

/* If the consumer too was waiting meanwhile, the rows were on the link. */
static Status claim_credit(Producer *producer, size_t consumer, size_t bytes, Error *err)
{
    Claim claim = {producer->queue, consumer};
    if (has_claimed(&claim))
        return STATUS_OK;
    producer->statistics.waits++;
    const uint64_t started_at_ns = clock_now_ns();
    TRY(server_wait(producer->server, WAIT_SEND_BLOCKED, has_claimed, &claim, err));
    const uint64_t waited_ns = clock_now_ns() - started_at_ns;
    if (waited_ns > bytes * COMPRESSION_NS_PER_BYTE && is_on_other_host(producer, consumer) &&
        table_queue_is_starved(producer->queue, consumer))
        producer->compression_allowance_ns += (int64_t)waited_ns * ALLOWANCE_PER_WAIT;
    return STATUS_OK;
}

static void count_parcel(Producer *producer, size_t consumer, size_t row_count, size_t bytes)
{
    if (table_queue_has_stopped(producer->queue, consumer))
        return;
    const bool is_local = consumer == table_queue_own_consumer(producer->queue);
    meter_count_message(&producer->server->meter,
                        is_local ? MESSAGES_LOCAL_SENT : MESSAGES_DISTRIBUTED_SENT);
    producer->statistics.rows += row_count;
    producer->statistics.bytes += bytes;
}

static bool is_worth_compressing(const Producer *producer, size_t outlet)
{
    const MessageCompression choice = producer->send->plan->options.message_compression;
    if (choice != COMPRESS_IF_LINK_IS_SLOW)
        return choice == COMPRESS_ALWAYS;
    return producer->compression_allowance_ns > 0 &&
           (outlet == producer->consumer_count || is_on_other_host(producer, outlet));
}

/* Takes the message, and gives it or a smaller one. */
static Message *compress(Producer *producer, Message *plain)
{
    const uint64_t started_at_ns = clock_now_ns();
    Message *compressed = compress_rows(&producer->compressor, &producer->scratch, plain,
                                        table_queue_shape(producer->queue)->column_count);
    producer->compression_allowance_ns -= (int64_t)(clock_now_ns() - started_at_ns);
    if (compressed == NULL)
        return plain;
    compressed->header.amount |= ROWS_ARE_COMPRESSED;
    link_count(producer->link, TRAFFIC_COMPRESSED_MESSAGES, 1);
    link_count(producer->link, TRAFFIC_SAVED_BYTES, plain->length - compressed->length);
    message_release(plain);
    return compressed;
}

/* Workers go round the consumers from different places, so that they do not all send to one. */
static size_t consumer_in_turn(const Producer *producer, size_t turn)
{
    return (operator_workers(producer->send).own_index + 1 + turn) % producer->consumer_count;
}

static Status put_message(Producer *producer, size_t consumer, Message *message, size_t row_count,
                          Error *err)
{
    if (consumer == table_queue_own_consumer(producer->queue))
        return STATUS_OK;
    if (!producer->is_finishing)
        TRY(claim_credit(producer, consumer, message->length, err));
    count_parcel(producer, consumer, row_count, message->length);
    table_queue_put_message(producer->queue, consumer, message_retain(message));
    return STATUS_OK;
}

/* To the outlet's consumers, apart from this worker. */
static Status put_messages(Producer *producer, size_t index, Error *err)
{
    const Outlet *outlet = &producer->outlets[index];
    arena_reset(&producer->scratch);
    Batch batch = row_buffer_view(outlet->rows, &producer->scratch);
    batch.sequence = outlet->sequence;
    MessageHeader header = table_queue_rows_header(producer->queue);
    header.amount = producer->is_finishing ? ROWS_ARE_LAST : 0;
    Message *message = NULL;
    TRY(batch_encode(&producer->scratch, &batch, header, &message, err));
    if (is_worth_compressing(producer, index))
        message = compress(producer, message);
    const bool is_for_all = index == producer->consumer_count;
    Status status = STATUS_OK;
    for (size_t turn = 0; turn < (is_for_all ? index : 1) && status == STATUS_OK; turn++)
        status = put_message(producer, is_for_all ? consumer_in_turn(producer, turn) : index,
                             message, batch.row_count, err);
    message_release(message);
    return status;
}

/* Counting each slice of rows would make the servers contend for the count. */
static void count_gathered_bytes(Producer *producer)
{
    link_count_buffered(producer->link,
                        (int64_t)producer->gathered_bytes - (int64_t)producer->counted_bytes);
    producer->counted_bytes = producer->gathered_bytes;
}

static Status flush(Producer *producer, size_t index, Error *err)
{
    Outlet *outlet = &producer->outlets[index];
    if (outlet->rows == NULL || row_buffer_row_count(outlet->rows) == 0)
        return STATUS_OK;
    const size_t own = table_queue_own_consumer(producer->queue);
    count_gathered_bytes(producer);
    producer->gathered_bytes -= outlet->bytes;
    outlet->bytes = 0;
    if (index != own)
        TRY(put_messages(producer, index, err));
    if (index != own && (index < producer->consumer_count || own == SIZE_MAX)) {
        row_buffer_clear(outlet->rows);
        return STATUS_OK;
    }
    const size_t bytes = row_buffer_bytes(outlet->rows);
    TRY(claim_credit(producer, own, bytes, err));
    count_parcel(producer, own, row_buffer_row_count(outlet->rows), bytes);
    count_gathered_bytes(producer);
    table_queue_put_rows(producer->queue, outlet->rows, outlet->sequence);
    outlet->rows = NULL;
    return STATUS_OK;
}

bool producer_has_whole_groups(const Producer *producer, const Batch *batch)
{
    return producer->send->node->send.adaptation.keeps_whole_groups &&
           batch->sequence == SEQUENCE_OF_WHOLE_GROUPS;
}

/* Where rows are routed by their values, the source's order means nothing to a consumer. */
static uint64_t sequence_to_keep(const Producer *producer, const Batch *batch)
{
    if (producer_has_whole_groups(producer, batch))
        return batch->sequence;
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
    const size_t message_bytes = producer->message_bytes;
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
        producer->gathered_bytes += slice.row_count * row_bytes;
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
    if (outlet == producer->consumer_count)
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

static Status end_stream(Producer *producer, Error *err)
{
    const uint64_t *sent_messages = table_queue_end_server(producer->queue);
    if (sent_messages == NULL)
        return STATUS_OK;
    uint64_t expected_messages = 0;
    TRY(all_reduce_to_each(producer->send, producer->server, sent_messages, &expected_messages,
                           err));
    table_queue_expect(producer->queue, expected_messages);
    return STATUS_OK;
}

Status producer_finish(Producer *producer, Error *err)
{
    producer->is_finishing = true;
    TRY(flush(producer, producer->consumer_count, err));
    for (size_t turn = 0; turn < producer->consumer_count; turn++)
        TRY(flush(producer, consumer_in_turn(producer, turn), err));
    count_gathered_bytes(producer);
    TRY(end_stream(producer, err));
    producer->statistics.queue_id = producer->send->node->send.queue_id;
    producer->statistics.role = ROLE_PRODUCER;
    producer->statistics.open_ns = clock_now_ns() - producer->opened_at_ns;
    exchange_record(producer->server, producer->statistics);
    return STATUS_OK;
}
