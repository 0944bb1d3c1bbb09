/* partition_exporter.c: exports under PARTITION_BY. A server collects as many rows as it may hold,
 * whatever their partitions, and then writes each partition's together. */
#include "common/path_keys.h"
#include "common/types/format.h"
#include "common/vectors/row_buffer.h"
#include "common/vectors/row_groups.h"
#include "common/vectors/text_coder.h"
#include "worker/export/partition_files.h"

#include <inttypes.h>

enum {
    ROW_OVERHEAD_BYTES = 16, /* for its partition's number and its place among the sorted rows */
    PIECE_ROWS = 2048
};

typedef struct PartitionServer {
    RowBuffer *rows;
    uint64_t sequence; /* of those */
    Arena arena, partition_arena;
} PartitionServer;

typedef struct PartitionExporter {
    const ExportJob *job;
    PartitionFiles *files;
    PartitionServer *servers;
} PartitionExporter;

static void *create(const ExportJob *job)
{
    Operator *op = job->op;
    PartitionExporter *exporter = ARENA_NEW(op->arena, PartitionExporter);
    *exporter = (PartitionExporter){job, partition_files_create(job),
                                    ARENA_ZEROED(op->arena, PartitionServer, op->team_size)};
    for (size_t index = 0; index < op->team_size; index++)
        exporter->servers[index].rows = row_buffer_create(job->node->columns.count);
    return exporter;
}

/* Bytes that are equal only where the values are, and last as long as the arena. */
static Text *identify_values(Arena *arena, const Vector *vector, size_t count)
{
    Text *texts = ARENA_ARRAY(arena, Text, count);
    if (vector_class(vector) == CLASS_TEXT) {
        vector_copy_texts(vector, count, texts);
        return texts;
    }
    const Vector exact = vector_ordered(arena, vector, count);
    const uint8_t width = width_for_range(exact.min, exact.max);
    const char *values = vector_integers(arena, &exact, count, width);
    for (size_t row = 0; row < count; row++)
        texts[row] = (Text){values + row * width, width};
    return texts;
}

/* Numbers the rows' values from 1, and gives NULLs 0. */
static void number_values(TextCoder *coder, Arena *arena, const Vector *vector, size_t count,
                          uint32_t *out)
{
    const Vector texts = vector->form == FORM_CODED
                             ? *vector
                             : vector_of_texts(identify_values(arena, vector, count));
    text_coder_encode(coder, &texts, count, out);
    const uint8_t *nulls = vector_nulls(arena, vector, count);
    for (size_t row = 0; row < count; row++)
        out[row] = nulls != NULL && nulls[row] != 0 ? 0 : out[row] + 1;
}

/* Splits the rows' partitions by one more key. Returns how many there now are. */
static uint32_t refine_partitions(Arena *scratch, const Vector *key, size_t row_count,
                                  uint32_t *partitions)
{
    TextCoder values = {0};
    TextSet pairs = {0};
    for (size_t first = 0; first < row_count; first += PIECE_ROWS) {
        const size_t count = MIN(row_count - first, (size_t)PIECE_ROWS);
        arena_reset(scratch);
        const Vector piece = vector_slice(key, first);
        uint32_t *numbers = ARENA_ARRAY(scratch, uint32_t, count);
        number_values(&values, scratch, &piece, count, numbers);
        uint64_t *words = ARENA_ARRAY(scratch, uint64_t, count);
        Text *texts = ARENA_ARRAY(scratch, Text, count);
        for (size_t row = 0; row < count; row++) {
            words[row] = (uint64_t)partitions[first + row] << 32 | numbers[row];
            texts[row] = (Text){(const char *)&words[row], sizeof(uint64_t)};
        }
        text_set_add_all(&pairs, texts, count, partitions + first);
    }
    const uint32_t partition_count = (uint32_t)pairs.count;
    text_coder_destroy(&values);
    text_set_destroy(&pairs);
    return partition_count;
}

/* Each slice of a sort has files of its own, so that their names keep the order. */
static const char *stem_of(const ExportJob *job, Arena *arena, const Batch *rows)
{
    const ExportNode *node = job->node;
    const char *folders = "";
    for (size_t column = export_written_count(node); column < node->columns.count; column++) {
        Value value = vector_value(&rows->columns[column], 0);
        char space[FORMAT_MAX_BYTES];
        if (!value.is_null)
            value.text = format_printable(arena, job->types[column], value, space);
        folders = arena_format(arena, "%s%s/", folders,
                               path_key_folder(arena, text_of(node->names.items[column]), value));
    }
    const char *stem = arena_format(arena, "%s%s", folders, export_part_name(job, arena));
    return job->is_sorted ? arena_format(arena, "%s-%016" PRIx64, stem, rows->sequence) : stem;
}

static Status write_block(PartitionExporter *exporter, const Server *server, const char *stem,
                          Error *err)
{
    Block block = {0};
    Status status = encoder_finish_block(exporter->job->encoders[server->index], &block, err);
    if (status == STATUS_OK)
        status = partition_files_add(exporter->files, server, stem, &block, err);
    block_destroy(&block);
    return status;
}

static Status write_partition(PartitionExporter *exporter, const Server *server, Arena *arena,
                              const Batch *rows, Error *err)
{
    const ExportJob *job = exporter->job;
    const char *stem = stem_of(job, arena, rows);
    const size_t group_rows = job->node->group_rows;
    for (size_t first = 0; first < rows->row_count;) {
        TRY(statement_check(server->statement, err));
        const size_t count = MIN(rows->row_count - first, group_rows > 0 ? group_rows : PIECE_ROWS);
        const Batch piece = batch_slice(arena, rows, first, count);
        const bool is_full = encoder_add(job->encoders[server->index], &piece) || group_rows > 0;
        first += count;
        if (is_full || first == rows->row_count)
            TRY(write_block(exporter, server, stem, err));
    }
    return STATUS_OK;
}

static Status write_held_rows(PartitionExporter *exporter, const Server *server, Error *err)
{
    PartitionServer *own = &exporter->servers[server->index];
    if (row_buffer_row_count(own->rows) == 0)
        return STATUS_OK;
    arena_reset(&own->arena);
    Batch all = row_buffer_view(own->rows, &own->arena);
    all.sequence = own->sequence;
    uint32_t *partitions = ARENA_ZEROED(&own->arena, uint32_t, all.row_count);
    uint32_t count = 1;
    for (size_t key = export_written_count(exporter->job->node); key < all.column_count; key++)
        count =
            refine_partitions(&own->partition_arena, &all.columns[key], all.row_count, partitions);
    const RowGroups groups = group_by_destination(&own->arena, partitions, all.row_count, count);
    for (const uint32_t *start = groups.starts; start < groups.starts + count; start++) {
        arena_reset(&own->partition_arena);
        const Batch rows =
            batch_select(&own->partition_arena, &all, groups.rows + start[0], start[1] - start[0]);
        TRY(write_partition(exporter, server, &own->partition_arena, &rows, err));
    }
    row_buffer_clear(own->rows);
    return STATUS_OK;
}

static Status consume(void *context, Server *server, const Batch *batch, Error *err)
{
    PartitionExporter *exporter = context;
    PartitionServer *own = &exporter->servers[server->index];
    const size_t bytes =
        row_buffer_bytes(own->rows) + row_buffer_row_count(own->rows) * ROW_OVERHEAD_BYTES;
    if (batch->sequence != own->sequence || bytes >= exporter->job->server_bytes)
        TRY(write_held_rows(exporter, server, err));
    own->sequence = batch->sequence;
    row_buffer_append(own->rows, batch);
    return STATUS_OK;
}

static Status finish(void *context, Server *server, Error *err)
{
    PartitionExporter *exporter = context;
    TRY(write_held_rows(exporter, server, err));
    return partition_files_finish(exporter->files, server, err);
}

static void destroy(void *context)
{
    PartitionExporter *exporter = context;
    for (size_t index = 0; index < exporter->job->op->team_size; index++) {
        PartitionServer *own = &exporter->servers[index];
        row_buffer_destroy(own->rows);
        arena_destroy(&own->arena);
        arena_destroy(&own->partition_arena);
    }
    partition_files_destroy(exporter->files);
}

const ExporterOps partition_exporter_ops = {create, consume, finish, destroy};
