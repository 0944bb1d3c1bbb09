#include "storage/extents/table_writer.h"

#include "common/hash.h"
#include "common/memory.h"
#include "storage/extents/chunk_builder.h"
#include "storage/extents/data_file.h"

enum {
    /* These two keep the text of a chunk within its 32-bit offsets, and within what LZ4 takes. */
    LARGEST_EXTENT_BYTES = 64 << 20,
    LARGEST_ROW_BYTES = 1 << 30,
    /* Keeping the input's order may cost this many short extents in a file, and beyond them may
     * divide the average extent's rows by SHORTEST_AVERAGE. */
    FREE_CUTS = 8,
    SHORTEST_AVERAGE = 4,
    MOST_LOOSE_ROWS = 64,
    MOST_LOOSE_BYTES = 64 << 10
};

typedef struct Output {
    DataFileWriter file;
    uint32_t extent_count;
    uint64_t row_count;
} Output;

struct TableWriter {
    TableWriterOptions options;
    Arena arena, scratch;
    ChunkBuilder *builders;
    LIST(Output) outputs; /* by place */
    ExtentList extents;
    Buffer sequences, extent_facts; /* as in a LoadReport */
    Summary summary;
    Sketch spare_sketch; /* for the values that the summary leaves out */
    uint64_t written_rows;
    uint32_t partition;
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
    const NameList *places = &options->places.directories;
    const size_t place_count = MAX(places->count, (size_t)1);
    const uint64_t first_id =
        options->first_file_id + (options->file_id - options->first_file_id) * place_count;
    for (size_t place = 0; place < place_count; place++) {
        const DataFileWriter file = {.directory = options->directory,
                                     .file_id = first_id + place,
                                     .column_count = options->column_count,
                                     .is_durable = options->is_durable,
                                     .place = places->count > 0 ? places->items[place] : NULL};
        LIST_APPEND(&writer->arena, &writer->outputs, (Output){.file = file});
    }
    writer->summary = summary_create(options->column_count - options->keeps_ids);
    writer->keeps_order = options->has_peers;
    return writer;
}

void table_writer_destroy(TableWriter *writer)
{
    if (writer == NULL)
        return;
    for (size_t column = 0; column < writer->options.column_count; column++)
        chunk_builder_destroy(&writer->builders[column]);
    FOR_EACH (output, &writer->outputs)
        data_file_writer_destroy(&output->file);
    summary_destroy(&writer->summary);
    buffer_destroy(&writer->sequences);
    buffer_destroy(&writer->extent_facts);
    arena_destroy(&writer->scratch);
    arena_destroy(&writer->arena);
    memory_free(writer, sizeof *writer);
}

/* The seed follows the extent's place in the input, and not the server that happened to get it. */
static void start_extent(TableWriter *writer)
{
    if (writer->extents.count == 0 || writer->first_sequence != writer->sequence)
        writer->seed = hash_combine(hash_integer(writer->options.seed), writer->sequence);
    writer->seed = hash_integer(writer->seed + 1);
    writer->first_sequence = writer->sequence;
}

/* The file of the partition's stripe that has had the fewest rows. Among equals, successive writers
 * start at different places. */
static Output *choose_output(const TableWriter *writer)
{
    const FilePlaces *places = &writer->options.places;
    Stripe stripe = {.count = 1};
    FOR_EACH (known, &places->stripes)
        if (known == places->stripes.items || known->partition == writer->partition)
            stripe = *known;
    const uint64_t start = hash_integer(writer->options.first_file_id) + writer->options.file_id -
                           writer->options.first_file_id;
    Output *chosen = NULL;
    for (uint32_t step = 0; step < stripe.count; step++) {
        Output *output =
            &writer->outputs.items[stripe.first + (start % stripe.count + step) % stripe.count];
        if (chosen == NULL || output->row_count < chosen->row_count)
            chosen = output;
    }
    assert(chosen != NULL);
    return chosen;
}

static ExtentRef next_extent(const TableWriter *writer, const Output *output)
{
    const RowId first_id = file_row_id(output->file.file_id, output->row_count);
    return (ExtentRef){.file_id = output->file.file_id,
                       .index = output->extent_count,
                       .row_count = (uint32_t)writer->row_count,
                       .least_id = first_id,
                       .most_id = first_id + (RowId)writer->row_count - 1,
                       .partition = writer->partition};
}

/* Fills in the vectors of the columns other than the ids. */
static Status write_chunks(TableWriter *writer, DataFileWriter *file, ExtentRef *extent,
                           Vector *columns, Error *err)
{
    const uint64_t size_before = data_file_size(file);
    for (size_t column = 0; column < writer->options.column_count; column++) {
        const bool is_ids = column == writer->summary.column_count;
        ChunkInfo info;
        char *block = chunk_builder_finish(
            &writer->builders[column],
            is_ids ? &writer->spare_sketch : &writer->summary.sketches[column], &info);
        if (!writer->options.writes_nothing)
            TRY(data_file_append(file, &info, block, err));
        if (is_ids) {
            extent->least_id = (RowId)info.facts.min.exact;
            extent->most_id = (RowId)info.facts.max.exact;
        } else {
            buffer_append(&writer->extent_facts, &info.facts, sizeof info.facts);
            columns[column] = chunk_vector(&info, block);
        }
    }
    extent->bytes = data_file_size(file) - size_before;
    return STATUS_OK;
}

static Status end_extent(TableWriter *writer, Error *err)
{
    if (writer->row_count == 0)
        return STATUS_OK;
    Output *output = choose_output(writer);
    if (output->file.file_id > LAST_FILE_ID)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the database has used up its numbers for data files");
    if ((writer->written_rows + writer->row_count) >> FILE_ROW_BITS != 0)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "one server cannot write more than %u rows in a statement", UINT32_MAX);
    const size_t column_count = writer->summary.column_count;
    const Batch rows = {.columns = ARENA_ARRAY(&writer->scratch, Vector, column_count),
                        .column_count = column_count,
                        .row_count = writer->row_count};
    ExtentRef extent = next_extent(writer, output);
    TRY(write_chunks(writer, &output->file, &extent, rows.columns, err));
    const TypeClass key_class = vector_class(rows.columns);
    extent.first_key = key_prefix(key_class, vector_value(rows.columns, 0));
    extent.last_key = key_prefix(key_class, vector_value(rows.columns, rows.row_count - 1));
    sample_draw(&writer->summary.sample, &writer->scratch, &rows, writer->seed);
    buffer_append(&writer->sequences, &writer->first_sequence, sizeof writer->first_sequence);
    LIST_APPEND(&writer->arena, &writer->extents, extent);
    output->extent_count++;
    output->row_count += writer->row_count;
    writer->written_rows += writer->row_count;
    writer->row_count = writer->byte_count = 0;
    return memory_admit(0, err);
}

bool rows_may_stay_loose(size_t row_count, size_t bytes)
{
    return row_count <= MOST_LOOSE_ROWS && bytes <= MOST_LOOSE_BYTES;
}

static bool may_stay_loose(const TableWriter *writer)
{
    return writer->options.may_stay_loose && writer->extents.count == 0 &&
           rows_may_stay_loose(writer->row_count, writer->byte_count);
}

/* An extent must end where another writer's rows belong, or the table loses the input's order. */
static Status follow_sequence(TableWriter *writer, uint64_t sequence, Error *err)
{
    if (sequence < writer->sequence) {
        writer->keeps_order = false; /* the input has none */
        return STATUS_OK;
    }
    const bool is_gap = sequence - writer->sequence > 1;
    const uint64_t rows = writer->written_rows + writer->row_count;
    const uint64_t most_extents = FREE_CUTS + SHORTEST_AVERAGE * rows / writer->options.extent_rows;
    writer->sequence = sequence;
    if (is_gap && !may_stay_loose(writer) && writer->keeps_order &&
        writer->extents.count < most_extents)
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

Status table_writer_set_partition(TableWriter *writer, uint32_t partition, Error *err)
{
    if (partition != writer->partition)
        TRY(end_extent(writer, err));
    writer->partition = partition;
    return STATUS_OK;
}

LooseRow loose_row_of(Arena *arena, const Batch *rows, size_t row, uint32_t partition)
{
    Buffer packed = {0};
    packed_row_append_from(&packed, rows, row);
    const Text values = text_copy(arena, (Text){packed.bytes, packed.length});
    buffer_destroy(&packed);
    return (LooseRow){.partition = partition, .values = values};
}

static void report_loose_rows(TableWriter *writer, Arena *arena, LooseRowList *out)
{
    const size_t column_count = writer->options.column_count;
    const Batch rows = {.columns = ARENA_ARRAY(&writer->scratch, Vector, column_count),
                        .column_count = column_count};
    for (size_t column = 0; column < column_count; column++) {
        ChunkInfo info;
        char *block = chunk_builder_finish(&writer->builders[column], &writer->spare_sketch, &info);
        rows.columns[column] = chunk_vector(&info, block);
    }
    for (size_t row = 0; row < writer->row_count; row++)
        LIST_APPEND(arena, out, loose_row_of(arena, &rows, row, writer->partition));
}

Status table_writer_finish(TableWriter *writer, Arena *arena, LoadReport *report, Error *err)
{
    report->row_count += writer->written_rows + writer->row_count;
    if (writer->written_rows + writer->row_count == 0)
        return STATUS_OK;
    if (may_stay_loose(writer)) {
        report_loose_rows(writer, arena, &report->loose_rows);
        return STATUS_OK;
    }
    TRY(end_extent(writer, err));
    FOR_EACH (output, &writer->outputs)
        if (data_file_size(&output->file) > 0)
            TRY(data_file_finish(&output->file, err));
    report->extents = writer->extents;
    report->stores_ids = writer->options.keeps_ids;
    report->sequences = (Text){writer->sequences.bytes, writer->sequences.length};
    report->extent_facts = (Text){writer->extent_facts.bytes, writer->extent_facts.length};
    report->summary = summary_pack(arena, &writer->summary);
    return STATUS_OK;
}
