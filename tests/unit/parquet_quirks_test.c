/* What only old or unusual writers put in Parquet files. */
#include "storage/files/memo.h"
#include "storage/parquet/column_reader.h"
#include "storage/parquet/conversion.h"
#include "tests/unit/unit.h"

enum { ROW_COUNT = 3 };

/* Levels 1, 0, 1 from the highest bit down, and two values of 32 bits. */
#define BODY "\xa0\x05\x00\x00\x00\xff\xff\xff\xff"
static const Text body = {BODY, sizeof BODY - 1};

/* One column and one page. Its bounds were compared as signed, its chunk's length is understated,
 * and the dictionary that it lacks has the offset 0. */
static Buffer make_file(ParquetSchemaElement column, ParquetCodec codec, const Buffer *stored)
{
    Buffer file = {0};
    buffer_append_string(&file, PARQUET_MAGIC);
    const ParquetPageHeader header = {
        .uncompressed_bytes = (int32_t)body.length,
        .compressed_bytes = (int32_t)stored->length,
        .data = {ROW_COUNT, ENCODING_PLAIN, ENCODING_BIT_PACKED, ENCODING_BIT_PACKED},
        .has_data = true};
    thrift_write(&parquet_page_header_type, &header, &file);
    buffer_append(&file, stored->bytes, stored->length);
    column.name = text_of("n");
    column.type = PARQUET_INT32;
    column.repetition = PARQUET_OPTIONAL;
    column.has_type = column.has_repetition = true;
    ParquetSchemaElement schema[] = {
        {.name = text_of("root"), .child_count = 1, .has_child_count = true}, column};
    ParquetColumnChunk chunk = {.has_metadata = true,
                                .metadata = {.type = PARQUET_INT32,
                                             .codec = codec,
                                             .value_count = ROW_COUNT,
                                             .compressed_bytes = 2,
                                             .data_page_offset = PARQUET_MAGIC_BYTES,
                                             .has_dictionary_page_offset = true,
                                             .has_statistics = true,
                                             .statistics = {.legacy_min = {body.bytes + 5, 4},
                                                            .legacy_max = {body.bytes + 1, 4},
                                                            .has_legacy_min = true,
                                                            .has_legacy_max = true}}};
    ParquetRowGroup group = {.columns = {&chunk, 1, 1}, .row_count = ROW_COUNT};
    const size_t start = file.length;
    thrift_write(&parquet_file_metadata_type,
                 &(ParquetFileMetadata){.schema = {schema, 2, 2}, .row_groups = {&group, 1, 1}},
                 &file);
    buffer_append(&file, &(uint32_t){(uint32_t)(file.length - start)}, sizeof(uint32_t));
    buffer_append_string(&file, PARQUET_MAGIC);
    return file;
}

/* Destroys `stored`. */
static void check_file(ParquetSchemaElement column, ParquetCodec codec, Buffer *stored,
                       int64_t last, bool has_bounds)
{
    Buffer file = make_file(column, codec, stored);
    ParquetInput input = {.source = {.name = "old", .bytes = file.length, .contents = file.bytes}};
    ColumnReader *reader = column_reader_create();
    Arena arena = {0};
    Vector rows;
    Error err;
    CU_ASSERT_FATAL(parquet_footer_read(&input.source, &input.footer, &err) == STATUS_OK);
    CU_ASSERT_FATAL(column_reader_read(reader, &input, (ChunkRows){.count = ROW_COUNT}, &rows,
                                       &err) == STATUS_OK);
    CU_ASSERT(vector_value(&rows, 0).exact == 5 && vector_value(&rows, 1).is_null &&
              vector_value(&rows, 2).exact == last);
    const ValueBounds bounds = parquet_chunk_bounds(&arena, input.footer->columns,
                                                    input.footer->groups->chunks, ROW_COUNT);
    CU_ASSERT(bounds.has_nulls && bounds.max.is_null == !has_bounds);
    CU_ASSERT(!has_bounds || (bounds.min.exact == -1 && bounds.max.exact == 5));
    arena_destroy(&arena);
    column_reader_destroy(reader);
    memo_release(input.footer);
    buffer_destroy(&file);
    buffer_destroy(stored);
}

static Buffer in_two_blocks(Codec codec)
{
    Buffer stored = {0};
    compress_block(NULL, codec, CODEC_DEFAULT_LEVEL, (Text){body.bytes, 4}, &stored);
    compress_block(NULL, codec, CODEC_DEFAULT_LEVEL, text_after(body, 4), &stored);
    return stored;
}

UNIT_TEST(parquet_quirks, gzip_members_and_signed_bounds)
{
    Buffer stored = in_two_blocks(CODEC_GZIP);
    check_file((ParquetSchemaElement){0}, PARQUET_GZIP, &stored, -1, true);
}

UNIT_TEST(parquet_quirks, hadoop_frames_and_an_unknown_logical_type)
{
    Buffer stored = in_two_blocks(CODEC_LZ4_HADOOP);
    check_file((ParquetSchemaElement){.logical_type.kind = LOGICAL_FLOAT16 + 100,
                                      .has_logical_type = true},
               PARQUET_LZ4, &stored, -1, false);
}

UNIT_TEST(parquet_quirks, unframed_lz4_and_unsigned_values)
{
    Buffer stored = {0};
    compress_block(NULL, CODEC_LZ4_RAW, CODEC_DEFAULT_LEVEL, body, &stored);
    check_file(
        (ParquetSchemaElement){.converted_type = CONVERTED_UINT_32, .has_converted_type = true},
        PARQUET_LZ4, &stored, UINT32_MAX, false);
}
