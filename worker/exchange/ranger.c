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

typedef struct Sampler {
    Server *server;
    const size_t *key_positions;
    size_t key_count;
    uint64_t stride, rows_passed;
    RowBuffer *sample;
    Arena scratch;
} Sampler;

/* One row from each run of `stride`, at a place that no period in the data can follow. */
static uint64_t next_sampled_row(const Sampler *sampler, size_t drawn_count)
{
    const uint64_t run = row_buffer_row_count(sampler->sample) + drawn_count;
    return run * sampler->stride + hash_integer(run + 1) % sampler->stride;
}

static Status draw_sample(Sampler *sampler, const Piece *piece, Error *err)
{
    Arena *scratch = &sampler->scratch;
    arena_reset(scratch);
    const uint64_t first = sampler->rows_passed;
    sampler->rows_passed += piece->row_count;
    LIST(uint32_t) rows = {0};
    for (uint64_t row; (row = next_sampled_row(sampler, rows.count)) < sampler->rows_passed;)
        LIST_APPEND(scratch, &rows, (uint32_t)(row - first));
    if (rows.count == 0)
        return STATUS_OK;
    Batch all;
    TRY(piece_read(piece, sampler->server, scratch, &all, err));
    const Batch keys = batch_project(scratch, &all, sampler->key_positions, sampler->key_count);
    const Batch drawn = batch_select(scratch, &keys, rows.items, rows.count);
    row_buffer_append(sampler->sample, &drawn);
    return STATUS_OK;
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

Status ranger_find_bounds(Operator *send, Server *server, const PieceList *pieces,
                          const size_t *key_positions, size_t destination_count,
                          const RangeBounds **out, Error *err)
{
    const uint64_t opened_at_ns = clock_now_ns();
    const SendNode *node = &send->node->send;
    uint64_t own_rows = 0;
    FOR_EACH (piece, pieces)
        own_rows += piece->row_count;
    Sampler sampler = {server, key_positions, .key_count = node->range_keys.count};
    TRY(agree_on_stride(send, server, own_rows, destination_count, &sampler.stride, err));

    sampler.sample = row_buffer_create(node->range_keys.count);
    Status status = STATUS_OK;
    for (size_t index = 0; index < pieces->count && status == STATUS_OK; index++)
        status = draw_sample(&sampler, &pieces->items[index], err);
    const Text *parts = NULL;
    if (status == STATUS_OK)
        status = gather_samples(send, server, sampler.sample, &parts, err);
    row_buffer_destroy(sampler.sample);
    arena_destroy(&sampler.scratch);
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
