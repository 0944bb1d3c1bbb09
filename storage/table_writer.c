#include "storage/table_writer.h"

#include "common/hash.h"
#include "common/memory.h"
#include "storage/chunk_builder.h"
#include "storage/data_file.h"
#include "storage/metadata.h"

enum {
    /* These two keep the text of a chunk within its 32-bit offsets, and within what LZ4 takes. */
    LARGEST_EXTENT_BYTES = 64 << 20,
    LARGEST_ROW_BYTES = 1 << 30,
    /* Keeping the input's order may cost this many short extents in a file, and beyond them may
     * divide the average extent's rows by SHORTEST_AVERAGE. */
    FREE_CUTS = 8,
    SHORTEST_AVERAGE = 4
};

struct TableWriter {
    TableWriterOptions options;
    Arena arena, scratch;
    ChunkBuilder *builders;
    DataFileWriter file;
    FileDescription description;
    uint32_t extent_count;
    uint64_t sequence; /* the highest so far */
    bool keeps_order;

    /* The extent being built. */
    size_t row_count, byte_count;
    uint64_t first_sequence;
    uint64_t seed;
};

TableWriter *table_writer_create(const TableWriterOptions *options)
{
    TableWriter *writer = memory_allocate_zeroed(sizeof *writer);
    writer->options = *options;
    writer->options.extent_bytes = MIN(options->extent_bytes, (size_t)LARGEST_EXTENT_BYTES);
    writer->builders = ARENA_ZEROED(&writer->arena, ChunkBuilder, options->column_count);
    for (size_t column = 0; column < options->column_count; column++)
        writer->builders[column].type = options->types[column];
    writer->file = (DataFileWriter){.directory = options->directory,
                                    .file_id = options->file_id,
                                    .column_count = options->column_count,
                                    .is_durable = options->is_durable};
    writer->description.contents = contents_create(options->column_count);
    writer->keeps_order = options->has_peers;
    return writer;
}

void table_writer_destroy(TableWriter *writer)
{
    if (writer == NULL)
        return;
    for (size_t column = 0; column < writer->options.column_count; column++)
        chunk_builder_destroy(&writer->builders[column]);
    data_file_writer_destroy(&writer->file);
    contents_destroy(&writer->description.contents);
    buffer_destroy(&writer->description.sequences);
    buffer_destroy(&writer->description.extent_facts);
    arena_destroy(&writer->scratch);
    arena_destroy(&writer->arena);
    memory_free(writer, sizeof *writer);
}

/* The seed follows the extent's place in the input, and not the server that happened to get it. */
static void start_extent(TableWriter *writer)
{
    if (writer->extent_count == 0 || writer->first_sequence != writer->sequence)
        writer->seed = hash_combine(hash_integer(writer->options.seed), writer->sequence);
    writer->seed = hash_integer(writer->seed + 1);
    writer->first_sequence = writer->sequence;
}

static Status end_extent(TableWriter *writer, Error *err)
{
    if (writer->row_count == 0)
        return STATUS_OK;
    FileDescription *description = &writer->description;
    const size_t column_count = writer->options.column_count;
    const Batch extent = {.columns = ARENA_ARRAY(&writer->scratch, Vector, column_count),
                          .column_count = column_count,
                          .row_count = writer->row_count};
    for (size_t column = 0; column < column_count; column++) {
        ChunkInfo info;
        char *block = chunk_builder_finish(&writer->builders[column],
                                           &description->contents.sketches[column], &info);
        TRY(data_file_append(&writer->file, &info, block, err));
        buffer_append(&description->extent_facts, &info.facts, sizeof info.facts);
        extent.columns[column] = chunk_vector(&info, block);
    }
    sample_draw(&description->contents.sample, &writer->scratch, &extent, writer->seed);
    buffer_append(&description->sequences, &writer->first_sequence, sizeof writer->first_sequence);
    contents_add_extent(
        &description->contents,
        (ExtentRef){writer->options.file_id, writer->extent_count++, (uint32_t)writer->row_count});
    writer->row_count = writer->byte_count = 0;
    return memory_admit(0, err);
}

/* An extent must end where another writer's rows belong, or the table loses the input's order. */
static Status follow_sequence(TableWriter *writer, uint64_t sequence, Error *err)
{
    if (sequence < writer->sequence) {
        writer->keeps_order = false; /* the input has none */
        return STATUS_OK;
    }
    const bool is_gap = sequence - writer->sequence > 1;
    const uint64_t rows = writer->description.contents.row_count + writer->row_count;
    const uint64_t most_extents = FREE_CUTS + SHORTEST_AVERAGE * rows / writer->options.extent_rows;
    writer->sequence = sequence;
    if (is_gap && writer->keeps_order && writer->extent_count < most_extents)
        return end_extent(writer, err);
    return STATUS_OK;
}

/* The room that the first rows take in the builders. Text columns hold views. */
static size_t measure_rows(const Batch *batch, size_t count)
{
    size_t bytes = count * batch->column_count * sizeof(int64_t);
    for (size_t column = 0; column < batch->column_count; column++) {
        if (batch->columns[column].form != FORM_VIEWS)
            continue;
        const Text *texts = batch->columns[column].values;
        for (size_t row = 0; row < count; row++)
            bytes += texts[row].length;
    }
    return bytes;
}

static Batch slice_with_views(Arena *arena, const Batch *batch, size_t first, size_t count)
{
    const Batch slice = batch_slice(arena, batch, first, count);
    for (size_t column = 0; column < slice.column_count; column++) {
        Vector *vector = &slice.columns[column];
        if (vector_class(vector) != CLASS_TEXT)
            continue;
        const uint8_t *nulls = vector_nulls(arena, vector, count);
        *vector = vector_of_texts(vector_texts(arena, vector, count));
        vector->nulls = nulls;
    }
    return slice;
}

/* Adds as many rows from *first on as the extent has room for, and advances *first. */
static Status append_some(TableWriter *writer, const Batch *batch, size_t *first, Error *err)
{
    const TableWriterOptions *options = &writer->options;
    size_t count = MIN(batch->row_count - *first, options->extent_rows - writer->row_count);
    count = MIN(count, (size_t)BATCH_ROWS);
    const Batch slice = slice_with_views(&writer->scratch, batch, *first, count);
    size_t bytes = measure_rows(&slice, count);
    while (bytes > options->extent_bytes && count > 1) {
        count /= 2;
        bytes = measure_rows(&slice, count);
    }
    if (bytes > LARGEST_ROW_BYTES)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a row of %zu bytes is larger than the limit of 1 GB", bytes);
    TRY(memory_admit(bytes, err));

    if (writer->row_count == 0)
        start_extent(writer);
    for (size_t column = 0; column < options->column_count; column++)
        chunk_builder_append(&writer->builders[column], &writer->scratch, &slice.columns[column],
                             count);
    *first += count;
    writer->row_count += count;
    writer->byte_count += bytes;
    if (writer->row_count == options->extent_rows || writer->byte_count >= options->extent_bytes)
        return end_extent(writer, err);
    return STATUS_OK;
}

Status table_writer_append(TableWriter *writer, const Batch *batch, Error *err)
{
    TRY(follow_sequence(writer, batch->sequence, err));
    for (size_t first = 0; first < batch->row_count;) {
        arena_reset(&writer->scratch);
        TRY(append_some(writer, batch, &first, err));
    }
    return STATUS_OK;
}

Status table_writer_finish(TableWriter *writer, Arena *arena, Text *description, Error *err)
{
    TRY(end_extent(writer, err));
    TRY(data_file_finish(&writer->file, err));
    writer->description.contents.disk_bytes = writer->file.written_bytes;
    *description = file_description_pack(arena, &writer->description);
    return STATUS_OK;
}
