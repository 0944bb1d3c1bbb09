#include "worker/spill/hash_partitions.h"

#include "common/hash.h"
#include "common/memory.h"

enum {
    /* The rows that wait to be written take this fraction of the work area, and their buffers up
     * to twice that. */
    WAITING_SHARE = 8,
    LEAST_BLOCK_BYTES = 1024,
    /* Smaller blocks would make their lists, which stay in memory, a burden too. */
    WORTHWHILE_BLOCK_BYTES = 32 << 10,
    MOST_BLOCK_BYTES = 128 << 10,
    MOST_BLOCK_ROWS = BATCH_MAX_ROWS / 2,
    /* A buffer with this many rows is sealed, just before it would double and copy them. */
    SEALED_ROWS = 8192 - 512,
    SLICE_BYTES = 1 << 20,
    FEWEST_PARTITIONS = 8,
    MOST_PARTITIONS = 256,
    /* Measuring visits every buffer, so it waits until they may have grown by this fraction of the
     * work area, or by this many rows. */
    UNMEASURED_SHARE = 64,
    MOST_UNMEASURED_ROWS = 32 * BATCH_ROWS
};

/* A partition's earlier buffers, which take no more rows. */
typedef struct Sealed {
    Buffer buffers; /* RowBuffer * */
    size_t count, row_count, memory_bytes;
} Sealed;

struct HashPartitions {
    SpillPlace place;
    size_t count, column_count;
    RowBuffer **buffers;
    Sealed *sealed;
    size_t *charged_bytes; /* by partition */
    SpilledRows *spilled;
    size_t block_bytes; /* 0 until it spills */
    size_t memory_bytes, rows_until_measure;
    Arena arena;
};

static size_t waiting_bytes(const WorkArea *area, size_t team_size)
{
    return work_area_share(area) / WAITING_SHARE / team_size;
}

size_t hash_partitions_affordable(const WorkArea *area, size_t team_size, size_t wanted)
{
    const size_t count = MIN(wanted, waiting_bytes(area, team_size) / WORTHWHILE_BLOCK_BYTES);
    return power_of_two_above(MIN(MAX(count, (size_t)FEWEST_PARTITIONS), (size_t)MOST_PARTITIONS));
}

uint32_t *hash_partitions_route(Arena *arena, const Batch *rows, size_t key_count, unsigned depth,
                                size_t count)
{
    const size_t row_count = rows->row_count;
    uint64_t *hashes = vectors_hash(arena, rows->columns, key_count, row_count);
    for (size_t row = 0; depth > 0 && row < row_count; row++)
        hashes[row] = hash_integer(hashes[row] + depth);
    uint32_t *targets = ARENA_ARRAY(arena, uint32_t, row_count);
    for (size_t row = 0; row < row_count; row++)
        targets[row] = (uint32_t)(hashes[row] & (count - 1));
    return targets;
}

HashPartitions *hash_partitions_create(SpillPlace place, size_t count, size_t column_count)
{
    Arena arena = {0};
    HashPartitions *partitions = ARENA_NEW(&arena, HashPartitions);
    *partitions = (HashPartitions){.place = place,
                                   .count = count,
                                   .column_count = column_count,
                                   .buffers = ARENA_ARRAY(&arena, RowBuffer *, count),
                                   .sealed = ARENA_ZEROED(&arena, Sealed, count),
                                   .charged_bytes = ARENA_ZEROED(&arena, size_t, count),
                                   .spilled = ARENA_ZEROED(&arena, SpilledRows, count)};
    for (size_t index = 0; index < count; index++)
        partitions->buffers[index] = row_buffer_create(column_count);
    partitions->arena = arena;
    return partitions;
}

/* The sealed buffers by their number, and after them the one that takes rows. */
static RowBuffer *held_buffer(const HashPartitions *partitions, size_t index, size_t number)
{
    const Sealed *sealed = &partitions->sealed[index];
    return number < sealed->count ? ((RowBuffer **)sealed->buffers.bytes)[number]
                                  : partitions->buffers[index];
}

static size_t held_row_count(const HashPartitions *partitions, size_t index)
{
    return partitions->sealed[index].row_count + row_buffer_row_count(partitions->buffers[index]);
}

static void seal_full_buffers(HashPartitions *partitions)
{
    for (size_t index = 0; index < partitions->count; index++) {
        RowBuffer *buffer = partitions->buffers[index];
        if (row_buffer_row_count(buffer) < SEALED_ROWS)
            continue;
        Sealed *sealed = &partitions->sealed[index];
        *(RowBuffer **)buffer_extend(&sealed->buffers, sizeof(RowBuffer *)) = buffer;
        sealed->count++;
        sealed->row_count += row_buffer_row_count(buffer);
        sealed->memory_bytes += row_buffer_memory(buffer);
        partitions->buffers[index] = row_buffer_create_like(buffer);
    }
}

static void free_buffer(HashPartitions *partitions, size_t index)
{
    Sealed *sealed = &partitions->sealed[index];
    for (size_t number = 0; number <= sealed->count; number++)
        row_buffer_destroy(held_buffer(partitions, index, number));
    buffer_destroy(&sealed->buffers);
    *sealed = (Sealed){0};
    work_area_update(partitions->place.area, &partitions->charged_bytes[index], 0);
}

static void renew_buffer(HashPartitions *partitions, size_t index)
{
    free_buffer(partitions, index);
    partitions->buffers[index] = row_buffer_create(partitions->column_count);
}

/* The lists are not in the arena, where each would leave its earlier sizes behind. */
static void list_block(SpillBlockList *list, SpillBlock block)
{
    if (list->count == list->capacity) {
        list->capacity += list->capacity / 2 + 1;
        list->items =
            memory_resize(list->items, list->count * sizeof block, list->capacity * sizeof block);
    }
    list->items[list->count++] = block;
}

static void forget_blocks(SpilledRows *rows)
{
    memory_free(rows->blocks.items, rows->blocks.capacity * sizeof(SpillBlock));
    *rows = (SpilledRows){0};
}

void hash_partitions_destroy(HashPartitions *partitions)
{
    if (partitions == NULL)
        return;
    for (size_t index = 0; index < partitions->count; index++) {
        free_buffer(partitions, index);
        forget_blocks(&partitions->spilled[index]);
    }
    Arena arena = partitions->arena;
    arena_destroy(&arena);
}

void hash_partitions_measure(HashPartitions *partitions)
{
    size_t charged = 0;
    size_t total = 0;
    size_t row_count = 0;
    for (size_t index = 0; index < partitions->count; index++) {
        charged += partitions->charged_bytes[index];
        total += partitions->charged_bytes[index] = hash_partitions_held_bytes(partitions, index);
        row_count += held_row_count(partitions, index);
    }
    work_area_update(partitions->place.area, &charged, total);
    partitions->memory_bytes = total;
    const size_t unmeasured_bytes =
        work_area_share(partitions->place.area) / UNMEASURED_SHARE / partitions->place.team_size;
    const size_t row_bytes = total / MAX(row_count, (size_t)1) + 1;
    partitions->rows_until_measure =
        MIN(unmeasured_bytes / row_bytes, (size_t)MOST_UNMEASURED_ROWS);
}

static Status write_blocks(HashPartitions *partitions, size_t index, const RowBuffer *buffer,
                           Arena *scratch, Error *err)
{
    const Batch rows = row_buffer_view(buffer, scratch);
    const size_t bytes = row_buffer_bytes(buffer);
    const size_t block_count = MAX(bytes / partitions->block_bytes, (size_t)1);
    const size_t block_rows = MIN(rows.row_count / block_count + 1, (size_t)BATCH_MAX_ROWS);
    SpilledRows *spilled = &partitions->spilled[index];
    for (size_t first = 0; first < rows.row_count; first += block_rows) {
        const Batch slice =
            batch_slice(scratch, &rows, first, MIN(rows.row_count - first, block_rows));
        SpillBlock block;
        TRY(spill_write_batch(partitions->place.file, partitions->place.server, &slice, &block,
                              err));
        list_block(&spilled->blocks, block);
    }
    spilled->row_count += rows.row_count;
    spilled->bytes += bytes;
    return STATUS_OK;
}

static Status write_full_partitions(HashPartitions *partitions, Arena *scratch, Error *err)
{
    for (size_t index = 0; index < partitions->count; index++) {
        RowBuffer *buffer = partitions->buffers[index];
        const size_t bytes = row_buffer_bytes(buffer);
        if (bytes < partitions->block_bytes && row_buffer_row_count(buffer) < MOST_BLOCK_ROWS)
            continue;
        TRY(write_blocks(partitions, index, buffer, scratch, err));
        /* Keys that come in runs would leave every buffer with the room of a whole run. */
        if (bytes > 2 * partitions->block_bytes)
            renew_buffer(partitions, index);
        else
            row_buffer_clear(buffer);
    }
    return STATUS_OK;
}

Status hash_partitions_add(HashPartitions *partitions, const Batch *rows, const uint32_t *targets,
                           Arena *scratch, Error *err)
{
    row_buffers_scatter(partitions->buffers, partitions->count, rows, targets, scratch);
    if (hash_partitions_are_spilling(partitions))
        TRY(write_full_partitions(partitions, scratch, err));
    else
        seal_full_buffers(partitions);
    if (rows->row_count >= partitions->rows_until_measure)
        hash_partitions_measure(partitions);
    else
        partitions->rows_until_measure -= rows->row_count;
    return STATUS_OK;
}

Status hash_partitions_spill(HashPartitions *partitions, Error *err)
{
    const size_t block_bytes =
        waiting_bytes(partitions->place.area, partitions->place.team_size) / partitions->count;
    partitions->block_bytes =
        MIN(MAX(block_bytes, (size_t)LEAST_BLOCK_BYTES), (size_t)MOST_BLOCK_BYTES);
    Arena scratch = {0};
    Status status = STATUS_OK;
    for (size_t index = 0; index < partitions->count && status == STATUS_OK; index++) {
        for (size_t number = 0; number <= partitions->sealed[index].count && status == STATUS_OK;
             number++) {
            arena_reset(&scratch);
            status = write_blocks(partitions, index, held_buffer(partitions, index, number),
                                  &scratch, err);
        }
        renew_buffer(partitions, index);
    }
    arena_destroy(&scratch);
    partitions->memory_bytes = partitions->rows_until_measure = 0;
    return status;
}

Status hash_partitions_end(HashPartitions *partitions, Error *err)
{
    if (hash_partitions_are_spilling(partitions))
        return hash_partitions_spill(partitions, err);
    hash_partitions_measure(partitions);
    return STATUS_OK;
}

size_t hash_partitions_count(const HashPartitions *partitions)
{
    return partitions->count;
}

bool hash_partitions_are_spilling(const HashPartitions *partitions)
{
    return partitions->block_bytes > 0;
}

size_t hash_partitions_memory(const HashPartitions *partitions)
{
    return partitions->memory_bytes;
}

size_t hash_partitions_row_count(const HashPartitions *partitions, size_t index)
{
    return held_row_count(partitions, index) + partitions->spilled[index].row_count;
}

size_t hash_partitions_held_bytes(const HashPartitions *partitions, size_t index)
{
    return partitions->sealed[index].memory_bytes + row_buffer_memory(partitions->buffers[index]);
}

const SpilledRows *hash_partitions_spilled(const HashPartitions *partitions, size_t index)
{
    return &partitions->spilled[index];
}

size_t rows_per_slice(size_t count, size_t bytes, size_t most)
{
    return MIN(count / (bytes / SLICE_BYTES + 1) + 1, most);
}

static Status pour_slice(const Batch *rows, Server *server, RowSink *sink, void *context,
                         Error *err)
{
    TRY(statement_check(server->statement, err));
    TRY(memory_admit(0, err));
    return sink(context, rows, err);
}

static Status pour_slices(const Batch *rows, size_t slice_rows, Server *server, RowSink *sink,
                          void *context, Error *err)
{
    Arena arena = {0};
    Status status = STATUS_OK;
    for (size_t first = 0; first < rows->row_count && status == STATUS_OK; first += slice_rows) {
        arena_reset(&arena);
        const Batch slice =
            batch_slice(&arena, rows, first, MIN(rows->row_count - first, slice_rows));
        status = pour_slice(&slice, server, sink, context, err);
    }
    arena_destroy(&arena);
    return status;
}

Status rows_pour(const Batch *rows, Server *server, RowSink *sink, void *context, Error *err)
{
    return pour_slices(rows, BATCH_ROWS, server, sink, context, err);
}

static Status pour_partition(const HashPartitions *partitions, size_t index, Server *reader,
                             Arena *arena, RowSink *sink, void *context, Error *err)
{
    for (size_t number = 0; number <= partitions->sealed[index].count; number++) {
        arena_reset(arena);
        const RowBuffer *held = held_buffer(partitions, index, number);
        const Batch rows = row_buffer_view(held, arena);
        TRY(pour_slices(&rows, rows_per_slice(rows.row_count, row_buffer_bytes(held), BATCH_ROWS),
                        reader, sink, context, err));
    }
    FOR_EACH (block, &partitions->spilled[index].blocks) {
        arena_reset(arena);
        Batch rows;
        TRY(spill_read_batch(*block, reader, arena, &rows, err));
        TRY(rows_pour(&rows, reader, sink, context, err));
    }
    return STATUS_OK;
}

Status hash_partitions_take(HashPartitions *partitions, size_t index, Server *reader, RowSink *sink,
                            void *context, Error *err)
{
    Arena arena = {0};
    const Status status = pour_partition(partitions, index, reader, &arena, sink, context, err);
    arena_destroy(&arena);
    renew_buffer(partitions, index);
    forget_blocks(&partitions->spilled[index]);
    return status;
}
