/* Workers first add up their row counts, so that all sample at one rate and every sampled row
 * weighs the same. Then they gather the samples. */
#include "worker/exchange/ranger.h"

#include "common/clock.h"
#include "common/hash.h"
#include "proto/batch_codec.h"
#include "worker/exchange/all_gather.h"
#include "worker/exchange/all_reduce.h"
#include "worker/exchange/exchange.h"

enum { SAMPLE_ROWS_PER_DESTINATION = 512, MOST_SAMPLE_ROWS = BATCH_MAX_ROWS / 2 };

/* How many rows a sampled row stands for. */
static Status agree_on_stride(Operator *send, Server *server, uint64_t own_rows,
                              size_t destination_count, uint64_t *stride, Error *err)
{
    uint64_t total_rows = own_rows;
    TRY(all_reduce_sum(send, server, &total_rows, err));
    const size_t sample_rows =
        MIN(destination_count * SAMPLE_ROWS_PER_DESTINATION, (size_t)MOST_SAMPLE_ROWS);
    *stride = total_rows / sample_rows + 1;
    return STATUS_OK;
}

/* One row from each run of `stride`, at a place that no period in the data can follow. */
static void draw_sample(Arena *arena, const Batch *batch, uint64_t stride, RowBuffer *sample)
{
    const size_t count = batch->row_count / stride;
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t index = 0; index < count; index++)
        rows[index] = (uint32_t)(index * stride + hash_integer(index) % stride);
    const Batch drawn = batch_select(arena, batch, rows, count);
    row_buffer_append(sample, &drawn);
}

static Status gather_samples(Operator *send, Server *server, const RowBuffer *sample,
                             const Text **parts, Error *err)
{
    const Batch batch = row_buffer_view(sample, &server->arena);
    const MessageHeader header = {.source = statement_info(send->statement)->rank};
    Message *encoded = NULL;
    TRY(batch_encode(&server->arena, &batch, header, &encoded, err));
    const Status status = all_gather(send, server, message_text(encoded), parts, err);
    message_release(encoded);
    return status;
}

Status ranger_find_bounds(Operator *send, Server *server, const Batch *keys, size_t batch_count,
                          size_t destination_count, const RangeBounds **out, Error *err)
{
    const uint64_t opened_at_ns = clock_now_ns();
    const SendNode *node = &send->node->send;
    uint64_t own_rows = 0;
    uint64_t stride = 1;
    for (size_t index = 0; index < batch_count; index++)
        own_rows += keys[index].row_count;
    TRY(agree_on_stride(send, server, own_rows, destination_count, &stride, err));

    RowBuffer *sample = row_buffer_create(node->range_keys.count);
    for (size_t index = 0; index < batch_count; index++)
        draw_sample(&server->arena, &keys[index], stride, sample);
    const Text *parts = NULL;
    const Status status = gather_samples(send, server, sample, &parts, err);
    row_buffer_destroy(sample);
    TRY(status);

    const ScanReaders workers = operator_workers(send);
    Batch *samples = ARENA_ARRAY(&server->arena, Batch, workers.worker_count);
    QueueStatistics statistics = {.queue_id = node->queue_id, .role = ROLE_RANGER};
    for (size_t index = 0; index < workers.worker_count; index++) {
        TRY(batch_decode(&server->arena, parts[index], workers.workers[index].rank,
                         node->range_keys.count, &samples[index], err));
        statistics.rows += samples[index].row_count;
        statistics.bytes += parts[index].length;
    }
    *out = range_bounds_create(&server->arena, &node->range_keys, samples, workers.worker_count,
                               destination_count, node->splits_ties);
    statistics.open_ns = clock_now_ns() - opened_at_ns;
    exchange_record(server, statistics);
    return STATUS_OK;
}
