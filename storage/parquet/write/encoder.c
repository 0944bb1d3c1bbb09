#include "storage/parquet/write/encoder.h"

#include "config.h"
#include "storage/parquet/write/pages.h"
#include "storage/parquet/write/schema.h"
#include "storage/parquet/write/statistics.h"

enum { FORMAT_VERSION = 2 };

typedef struct ParquetEncoder {
    ParquetFileMetadata empty_file;
    PageWriter pages;
    BatchList batches;
    Arena group_arena, column_arena;
} ParquetEncoder;

static void prepare(Encoder *encoder)
{
    ParquetEncoder *parquet = encoder->state;
    Arena *arena = &encoder->arena;
    const ExportNode *node = encoder->node;
    const size_t count = export_written_count(node);
    ParquetFileMetadata file = {.version = FORMAT_VERSION,
                                .created_by = text_of(PACKAGE_NAME " version " PACKAGE_VERSION),
                                .has_created_by = true,
                                .has_column_orders = true};
    LIST_APPEND(arena, &file.schema,
                (ParquetSchemaElement){.name = text_of("schema"),
                                       .has_child_count = true,
                                       .child_count = (int32_t)count});
    for (size_t column = 0; column < count; column++) {
        LIST_APPEND(arena, &file.schema,
                    parquet_column_of(node->names.items[column], encoder->types[column]));
        LIST_APPEND(arena, &file.column_orders, PARQUET_TYPE_ORDER);
    }
    parquet->empty_file = file;
    parquet->pages = (PageWriter){.codec = node->codec, .level = node->compression_level};
}

static void destroy(Encoder *encoder)
{
    ParquetEncoder *parquet = encoder->state;
    page_writer_destroy(&parquet->pages);
    arena_destroy(&parquet->group_arena);
    arena_destroy(&parquet->column_arena);
}

static void write_head(Encoder *encoder, Buffer *out)
{
    (void)encoder;
    buffer_append_string(out, PARQUET_MAGIC);
}

static bool add(Encoder *encoder, const Batch *batch)
{
    ParquetEncoder *parquet = encoder->state;
    LIST_APPEND(&parquet->group_arena, &parquet->batches, *batch);
    return false;
}

static Status write_chunk(ParquetEncoder *parquet, size_t column, Buffer *out,
                          ParquetColumnMetadata *chunk, Error *err)
{
    const ParquetSchemaElement *element = &parquet->empty_file.schema.items[1 + column];
    Arena *arena = &parquet->group_arena;
    arena_reset(&parquet->column_arena);
    const ColumnValues values =
        column_values_gather(&parquet->column_arena, &parquet->batches, column, element->type);
    *chunk = (ParquetColumnMetadata){.type = element->type,
                                     .codec = codec_to_parquet(parquet->pages.codec),
                                     .value_count = (int64_t)values.row_count,
                                     .has_statistics = true,
                                     .statistics = column_statistics(arena, &values)};
    LIST_APPEND(arena, &chunk->path, element->name);
    if (values.encoding == ENCODING_RLE_DICTIONARY)
        LIST_APPEND(arena, &chunk->encodings, ENCODING_PLAIN);
    LIST_APPEND(arena, &chunk->encodings, ENCODING_RLE);
    LIST_APPEND(arena, &chunk->encodings, values.encoding);
    return write_pages(&parquet->pages, &values, out, chunk, err);
}

/* The description is a footer with this one row group, as if it started the file. */
static Status finish_block(Encoder *encoder, Block *out, Error *err)
{
    ParquetEncoder *parquet = encoder->state;
    ParquetRowGroup group = {.has_file_offset = true, .has_compressed_bytes = true};
    for (size_t column = 0; column < export_written_count(encoder->node); column++) {
        ParquetColumnChunk chunk = {.has_metadata = true};
        TRY(write_chunk(parquet, column, &out->bytes, &chunk.metadata, err));
        group.row_count = chunk.metadata.value_count;
        group.uncompressed_bytes += chunk.metadata.uncompressed_bytes;
        group.compressed_bytes += chunk.metadata.compressed_bytes;
        LIST_APPEND(&parquet->group_arena, &group.columns, chunk);
    }
    const ParquetFileMetadata footer = {.row_groups = {&group, 1, 1}};
    thrift_write(&parquet_file_metadata_type, &footer, &out->description);
    parquet->batches = (BatchList){0};
    arena_reset(&parquet->group_arena);
    return STATUS_OK;
}

static Status add_row_group(Arena *arena, PlacedBlock block, ParquetFileMetadata *file, Error *err)
{
    ParquetFileMetadata alone = {0};
    if (!thrift_read(arena, &parquet_file_metadata_type, &block.description, &alone) ||
        alone.row_groups.count != 1)
        return error_set(err, SQLSTATE_INTERNAL_ERROR, "a row group's description is damaged");
    ParquetRowGroup group = alone.row_groups.items[0];
    group.file_offset = (int64_t)block.offset;
    FOR_EACH (chunk, &group.columns) {
        chunk->metadata.data_page_offset += group.file_offset;
        chunk->metadata.dictionary_page_offset += group.file_offset;
    }
    file->row_count += group.row_count;
    LIST_APPEND(arena, &file->row_groups, group);
    return STATUS_OK;
}

static Status write_tail(Encoder *encoder, Arena *arena, const PlacedBlockList *blocks, Buffer *out,
                         Error *err)
{
    ParquetFileMetadata file = ((const ParquetEncoder *)encoder->state)->empty_file;
    FOR_EACH (block, blocks)
        TRY(add_row_group(arena, *block, &file, err));
    const size_t start = out->length;
    thrift_write(&parquet_file_metadata_type, &file, out);
    if (out->length - start > INT32_MAX) {
        error_fill(err, 0, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                   "a Parquet file cannot describe %zu row groups", blocks->count);
        return error_hint(err, "Raise ROW_GROUP_SIZE, or write a folder.");
    }
    buffer_append(out, &(uint32_t){(uint32_t)(out->length - start)}, sizeof(uint32_t));
    buffer_append_string(out, PARQUET_MAGIC);
    return STATUS_OK;
}

const EncoderOps parquet_encoder_ops = {.state_bytes = sizeof(ParquetEncoder),
                                        .prepare = prepare,
                                        .destroy = destroy,
                                        .write_head = write_head,
                                        .add = add,
                                        .finish_block = finish_block,
                                        .write_tail = write_tail};
