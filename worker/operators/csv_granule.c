#include "worker/operators/csv_granule.h"

/* One server at one place. */
typedef struct Visit {
    Operator *op;
    Server *server;
    CsvReading *reading;
    CsvServer *own;
    uint64_t place;
} Visit;

void csv_server_begin(Operator *op, Server *server, const CsvReading *reading)
{
    CsvServer *own = operator_local(op, server->index);
    own->reader = csv_reader_create(reading->input, reading->is_wanted);
    own->facts = ARENA_ZEROED(&server->arena, CsvFacts, reading->input->columns.count);
    own->failed_place = CSV_NO_PLACE;
    uint64_t stored_bytes = 0;
    FOR_EACH (file, &reading->input->files)
        stored_bytes += file->source.bytes - (file->is_streamed ? 0 : file->data_start);
    operator_begin_common_work(op, server, stored_bytes);
}

Status csv_server_finish(Operator *op, Server *server, const CsvReading *reading, Error *err)
{
    const CsvServer *own = operator_local(op, server->index);
    const CsvSkips skips = csv_reader_skips(own->reader);
    op->empty_rows += skips.empty_count;
    op->bad_rows += skips.bad_count;
    if (op->node->csv.purpose != CSV_GIVES_FACTS)
        return STATUS_OK;
    const Text bytes = {(const char *)own->facts, reading->input->columns.count * sizeof(CsvFacts)};
    Vector column = vector_of_texts(&bytes);
    const Batch batch = {.columns = &column, .column_count = 1, .row_count = 1};
    return operator_emit(op, server, &batch, &(Flow){FLOW_NEED_INPUT}, err);
}

void csv_server_destroy(CsvServer *own)
{
    csv_reader_destroy(own->reader);
    buffer_destroy(&own->block);
}

static bool is_wanted(const Visit *visit)
{
    return !atomic_load(&visit->reading->is_done) &&
           visit->place < atomic_load(&visit->reading->failed_place);
}

static void defer_failure(const Visit *visit)
{
    _Atomic uint64_t *first = &visit->reading->failed_place;
    visit->own->failed_place = visit->place;
    uint64_t known = atomic_load(first);
    while (visit->place < known && !atomic_compare_exchange_weak(first, &known, visit->place))
        continue;
}

static Status next_batch(const Visit *visit, Arena *scratch, Batch *out, Error *err)
{
    CsvReader *reader = visit->own->reader;
    if (visit->op->node->csv.purpose == CSV_GIVES_ROWS)
        return csv_reader_next(reader, scratch, out, err);
    if (visit->op->node->csv.purpose == CSV_GIVES_REJECTS)
        return csv_reader_next_rejects(reader, scratch, out, err);
    *out = (Batch){0};
    CsvRows rows;
    TRY(csv_reader_next_rows(reader, scratch, &rows, err));
    csv_observe_rows(scratch, visit->reading->input, &rows, visit->own->facts);
    return STATUS_OK;
}

static Status read_range(const Visit *visit, CsvRange range, CsvState state, Error *err)
{
    Arena *scratch = operator_scratch(visit->op, visit->server);
    CsvReader *reader = visit->own->reader;
    TRY(csv_reader_open(reader, range, state, err));
    while (!csv_reader_has_ended(reader) && is_wanted(visit)) {
        TRY(statement_check(visit->op->statement, err));
        arena_reset(scratch);
        Batch batch;
        if (next_batch(visit, scratch, &batch, &visit->own->error) != STATUS_OK) {
            defer_failure(visit);
            break;
        }
        if (batch.row_count == 0)
            continue;
        batch.sequence = visit->place;
        Flow flow = FLOW_NEED_INPUT;
        TRY(operator_emit_from(visit->op, visit->server, &batch, visit->reading->positions, &flow,
                               err));
        if (flow == FLOW_DONE)
            atomic_store(&visit->reading->is_done, true);
    }
    return STATUS_OK;
}

static Status next_block(const Visit *visit, CsvBlocks *blocks, size_t block_bytes, CsvRange *out,
                         Error *err)
{
    const uint64_t before = csv_blocks_stored_bytes_read(blocks);
    TRY(csv_blocks_next(blocks, block_bytes, &visit->own->block, out, err));
    operator_count_work(visit->op, visit->server, csv_blocks_stored_bytes_read(blocks) - before);
    return STATUS_OK;
}

static Status read_streamed(const Visit *visit, CsvBlocks *blocks, Error *err)
{
    while (!blocks->has_ended && is_wanted(visit)) {
        CsvRange range;
        TRY(next_block(visit, blocks, CSV_PIECE_BYTES, &range, err));
        TRY(read_range(visit, range, CSV_AT_BOUNDARY, err));
    }
    return STATUS_OK;
}

Status csv_read_granule(Operator *op, Server *server, CsvReading *reading, size_t number,
                        CsvGranule granule, CsvState state, Error *err)
{
    const Visit visit = {op, server, reading, operator_local(op, server->index),
                         (uint64_t)number << reading->block_bits};
    for (size_t file = 0; file < granule.file_count && is_wanted(&visit); file++) {
        if (!granule.files[file].is_streamed) {
            const CsvRange range = csv_granule_range(granule, file);
            TRY(read_range(&visit, range, state, err));
            operator_count_work(op, server, range.end - range.begin);
            continue;
        }
        CsvBlocks blocks = {.input = reading->input, .file = &granule.files[file]};
        const Status status = read_streamed(&visit, &blocks, err);
        csv_blocks_close(&blocks);
        TRY(status);
    }
    return STATUS_OK;
}

Status csv_read_shared(Operator *op, Server *server, CsvReading *reading, size_t number,
                       CsvSharedFile *file, Error *err)
{
    const uint64_t first_place = (uint64_t)number << reading->block_bits;
    const uint64_t last_block = (UINT64_C(1) << reading->block_bits) - 1;
    Visit visit = {op, server, reading, operator_local(op, server->index), first_place};
    while (is_wanted(&visit)) {
        CsvRange range;
        pthread_mutex_lock(&file->lock);
        visit.place = first_place + MIN(file->block_count, last_block);
        file->block_count++;
        const Status status = next_block(&visit, &file->blocks, reading->block_bytes, &range, err);
        pthread_mutex_unlock(&file->lock);
        TRY(status);
        if (range.begin == range.end)
            break;
        TRY(read_range(&visit, range, CSV_AT_BOUNDARY, err));
    }
    return STATUS_OK;
}
