/* Each partition has a bin. Where there are many, a batch would give each only a row or two, so
 * batches are first staged together. */
#include "worker/operators/partition_writer.h"

#include "common/hash.h"
#include "common/hash_slots.h"
#include "common/memory.h"
#include "common/vectors/row_buffer.h"
#include "common/vectors/row_groups.h"

#include <stdlib.h>

enum {
    STAGED_ROWS_PER_BIN = 256,
    STAGED_BYTES_SHARE = 4,
    /* Fewer bins than this, or larger ones, make extents that are long enough. */
    LEAST_CROWD = 8,
    AMPLE_BIN_BYTES = 512 << 10,
    EMPTY_BIN_BYTES = 8192,    /* the first block of a bin's text */
    BIN_BYTES_PER_COLUMN = 256 /* roughly what a row buffer takes beside its rows */
};

typedef struct Bin {
    uint32_t tag;
    RowBuffer *rows; /* NULL while it has none */
    size_t bytes;
} Bin;

struct PartitionWriter {
    TableWriterOptions options;
    TableWriter *file;
    Arena arena, scratch;
    LIST(Bin) bins;
    HashSlots bins_by_tag;
    size_t held_bytes; /* in the bins */
    RowBuffer *staged;
    Buffer staged_bins; /* a uint32_t per staged row */
    uint64_t row_count;
};

PartitionWriter *partition_writer_create(const TableWriterOptions *options)
{
    PartitionWriter *writer = memory_allocate_zeroed(sizeof *writer);
    writer->options = *options;
    /* The input's order is lost, so the row sample cannot follow from it. */
    TableWriterOptions unordered = *options;
    unordered.seed = options->file_id;
    unordered.has_peers = unordered.may_stay_loose = false;
    writer->file = table_writer_create(&unordered);
    writer->staged = row_buffer_create(options->column_count);
    return writer;
}

void partition_writer_destroy(PartitionWriter *writer)
{
    if (writer == NULL)
        return;
    FOR_EACH (bin, &writer->bins)
        row_buffer_destroy(bin->rows);
    table_writer_destroy(writer->file);
    hash_slots_destroy(&writer->bins_by_tag);
    row_buffer_destroy(writer->staged);
    buffer_destroy(&writer->staged_bins);
    arena_destroy(&writer->scratch);
    arena_destroy(&writer->arena);
    memory_free(writer, sizeof *writer);
}

typedef struct BinSearch {
    const Bin *bins;
    uint32_t tag;
} BinSearch;

static bool has_tag(const void *context, uint32_t entry)
{
    const BinSearch *search = context;
    return search->bins[entry].tag == search->tag;
}

static uint32_t find_bin(PartitionWriter *writer, uint32_t tag)
{
    hash_slots_reserve(&writer->bins_by_tag, writer->bins.count + 1);
    const uint32_t hash = hash_tag(hash_integer(tag));
    uint64_t *slot = hash_slots_find(&writer->bins_by_tag, hash, hash, has_tag,
                                     &(BinSearch){writer->bins.items, tag});
    if (*slot == 0) {
        *slot = hash_slot_make(hash, writer->bins.count);
        LIST_APPEND(&writer->arena, &writer->bins, (Bin){.tag = tag});
    }
    return hash_slot_entry(*slot);
}

static void add_to_bin(PartitionWriter *writer, Bin *bin, const Batch *rows)
{
    if (bin->rows == NULL)
        bin->rows = row_buffer_create(rows->column_count);
    row_buffer_append(bin->rows, rows);
    writer->held_bytes -= bin->bytes;
    bin->bytes = row_buffer_bytes(bin->rows) + rows->column_count * BIN_BYTES_PER_COLUMN;
    writer->held_bytes += bin->bytes;
}

Status partition_writer_write(PartitionWriter *writer, uint32_t tag, const Batch *rows, Error *err)
{
    TRY(table_writer_set_partition(writer->file, tag, err));
    return table_writer_append(writer->file, rows, err);
}

/* Writes all but the bin's last `kept_rows`. */
static Status write_bin(PartitionWriter *writer, Bin *bin, size_t kept_rows, Error *err)
{
    RowBuffer *written = bin->rows;
    Batch rows = row_buffer_view(written, &writer->scratch);
    const Batch rest = batch_slice(&writer->scratch, &rows, rows.row_count - kept_rows, kept_rows);
    rows.row_count -= kept_rows;
    TRY(partition_writer_write(writer, bin->tag, &rows, err));
    writer->held_bytes -= MIN(bin->bytes, writer->held_bytes); /* it may be another's bin */
    bin->rows = NULL;
    bin->bytes = 0;
    if (kept_rows > 0)
        add_to_bin(writer, bin, &rest);
    row_buffer_destroy(written);
    return STATUS_OK;
}

/* Writes the bins of at least the mean size. */
static Status make_room(PartitionWriter *writer, Error *err)
{
    size_t used_count = 0;
    FOR_EACH (bin, &writer->bins)
        used_count += bin->rows != NULL;
    const size_t mean_bytes = writer->held_bytes / MAX(used_count, (size_t)1);
    FOR_EACH (bin, &writer->bins)
        if (bin->rows != NULL && bin->bytes >= mean_bytes)
            TRY(write_bin(writer, bin, 0, err));
    return STATUS_OK;
}

static Status scatter(PartitionWriter *writer, const Batch *rows, const uint32_t *bins, Error *err)
{
    Arena *scratch = &writer->scratch;
    const size_t extent_rows = writer->options.extent_rows;
    const RowGroups groups =
        group_by_destination(scratch, bins, rows->row_count, (uint32_t)writer->bins.count);
    for (size_t index = 0; index < writer->bins.count; index++) {
        const size_t count = groups.starts[index + 1] - groups.starts[index];
        if (count == 0)
            continue;
        Bin *bin = &writer->bins.items[index];
        const Batch own =
            count == rows->row_count
                ? *rows
                : batch_select(scratch, rows, groups.rows + groups.starts[index], count);
        add_to_bin(writer, bin, &own);
        const size_t held_rows = row_buffer_row_count(bin->rows);
        if (held_rows >= extent_rows)
            TRY(write_bin(writer, bin, held_rows % extent_rows, err));
    }
    while (writer->held_bytes > writer->options.extent_bytes)
        TRY(make_room(writer, err));
    return STATUS_OK;
}

static void forget_staged(PartitionWriter *writer)
{
    row_buffer_clear(writer->staged);
    writer->staged_bins.length = 0;
}

static Status scatter_staged(PartitionWriter *writer, Error *err)
{
    const Batch rows = row_buffer_view(writer->staged, &writer->scratch);
    if (rows.row_count > 0)
        TRY(scatter(writer, &rows, (const uint32_t *)writer->staged_bins.bytes, err));
    forget_staged(writer);
    return STATUS_OK;
}

Status partition_writer_append(PartitionWriter *writer, const Batch *rows, const uint32_t *tags,
                               Error *err)
{
    arena_reset(&writer->scratch);
    const size_t count = rows->row_count;
    writer->row_count += count;
    uint32_t *bins = ARENA_ARRAY(&writer->scratch, uint32_t, count);
    size_t run_count = 0;
    for (size_t row = 0; row < count; row++) {
        const bool starts_run = row == 0 || tags[row] != tags[row - 1];
        bins[row] = starts_run ? find_bin(writer, tags[row]) : bins[row - 1];
        run_count += starts_run;
    }
    const size_t staged_count = row_buffer_row_count(writer->staged);
    if (MIN(run_count, writer->bins.count) * STAGED_ROWS_PER_BIN <= count) {
        TRY(scatter_staged(writer, err));
        return scatter(writer, rows, bins, err);
    }
    if (staged_count + count > BATCH_MAX_ROWS ||
        staged_count >= writer->bins.count * STAGED_ROWS_PER_BIN ||
        row_buffer_bytes(writer->staged) > writer->options.extent_bytes / STAGED_BYTES_SHARE)
        TRY(scatter_staged(writer, err));
    row_buffer_append(writer->staged, rows);
    buffer_append(&writer->staged_bins, bins, count * sizeof *bins);
    return STATUS_OK;
}

bool partition_writer_is_crowded(const PartitionWriter *writer, size_t bytes)
{
    const size_t bin_count = writer->bins.count;
    return writer->row_count > BATCH_ROWS && bin_count >= LEAST_CROWD &&
           bin_count * AMPLE_BIN_BYTES > bytes &&
           writer->held_bytes + bin_count * EMPTY_BIN_BYTES > bytes;
}

Status partition_writer_drain(PartitionWriter *writer, TaggedRowSink *sink, void *context,
                              Error *err)
{
    Arena *scratch = &writer->scratch;
    FOR_EACH (bin, &writer->bins) {
        if (bin->rows == NULL)
            continue;
        arena_reset(scratch);
        const Batch rows = row_buffer_view(bin->rows, scratch);
        uint32_t *tags = ARENA_ARRAY(scratch, uint32_t, rows.row_count);
        for (size_t row = 0; row < rows.row_count; row++)
            tags[row] = bin->tag;
        TRY(sink(context, &rows, tags, err));
        row_buffer_destroy(bin->rows);
        *bin = (Bin){.tag = bin->tag};
    }
    writer->held_bytes = 0;
    const Batch staged = row_buffer_view(writer->staged, scratch);
    uint32_t *tags = (uint32_t *)writer->staged_bins.bytes;
    for (size_t row = 0; row < staged.row_count; row++)
        tags[row] = writer->bins.items[tags[row]].tag;
    if (staged.row_count > 0)
        TRY(sink(context, &staged, tags, err));
    forget_staged(writer);
    return STATUS_OK;
}

Status partition_writer_end_input(PartitionWriter *writer, Arena *arena, LoadReport *report,
                                  Error *err)
{
    const Batch rows = row_buffer_view(writer->staged, &writer->scratch);
    if (!writer->options.may_stay_loose || rows.row_count != writer->row_count ||
        !rows_may_stay_loose(rows.row_count, row_buffer_bytes(writer->staged)))
        return scatter_staged(writer, err);
    const uint32_t *bins = (const uint32_t *)writer->staged_bins.bytes;
    for (size_t row = 0; row < rows.row_count; row++)
        LIST_APPEND(arena, &report->loose_rows,
                    loose_row_of(arena, &rows, row, writer->bins.items[bins[row]].tag));
    report->row_count += rows.row_count;
    forget_staged(writer);
    return STATUS_OK;
}

typedef struct BinRef {
    uint32_t tag;
    size_t server;
    Bin *bin;
} BinRef;

static int compare_bins(const void *left_item, const void *right_item)
{
    const BinRef *left = left_item;
    const BinRef *right = right_item;
    if (left->tag != right->tag)
        return left->tag < right->tag ? -1 : 1;
    return (left->server > right->server) - (left->server < right->server);
}

Status partition_writer_finish(PartitionWriter *const *team, size_t team_size, size_t own_index,
                               Arena *arena, LoadReport *report, Error *err)
{
    PartitionWriter *writer = team[own_index];
    LIST(BinRef) own = {0};
    for (size_t server = 0; server < team_size; server++)
        FOR_EACH (bin, &team[server]->bins)
            if (bin->tag % team_size == own_index && bin->rows != NULL)
                LIST_APPEND(&writer->arena, &own, (BinRef){bin->tag, server, bin});
    if (own.count > 0)
        qsort(own.items, own.count, sizeof *own.items, compare_bins);
    FOR_EACH (next, &own) {
        arena_reset(&writer->scratch);
        TRY(write_bin(writer, next->bin, 0, err));
    }
    return table_writer_finish(writer->file, arena, report, err);
}
