#include "storage/parquet/format.h"

/* The last argument is a ThriftKind, followed for a struct by `.type = `. */
#define REQUIRED(Owner, name, ...)                                                               \
    {                                                                                            \
        .offset = offsetof(Owner, name), .presence_offset = THRIFT_REQUIRED, .kind = __VA_ARGS__ \
    }
#define OPTIONAL(Owner, name, ...)                                                       \
    {                                                                                    \
        .offset = offsetof(Owner, name), .presence_offset = offsetof(Owner, has_##name), \
        .kind = __VA_ARGS__                                                              \
    }
#define STRUCT(described) THRIFT_STRUCT, .type = &(described)
#define LIST_OF(...) __VA_ARGS__, .is_list = true
#define DESCRIBE(Owner, table) \
    .bytes = sizeof(Owner), .fields = (table), .field_count = COUNT_OF(table)

/* A union whose members' contents do not matter. */
static const ThriftStruct choice = {.bytes = sizeof(int32_t), .is_union = true};

static const ThriftField decimal_fields[] = {
    [1] = REQUIRED(ParquetDecimalType, scale, THRIFT_I32),
    [2] = REQUIRED(ParquetDecimalType, precision, THRIFT_I32),
};
static const ThriftStruct decimal_type = {DESCRIBE(ParquetDecimalType, decimal_fields)};

static const ThriftField time_fields[] = {
    [1] = REQUIRED(ParquetTimeType, is_adjusted_to_utc, THRIFT_BOOL),
    [2] = REQUIRED(ParquetTimeType, unit, STRUCT(choice)),
};
static const ThriftStruct time_type = {DESCRIBE(ParquetTimeType, time_fields)};

static const ThriftField integer_fields[] = {
    [1] = REQUIRED(ParquetIntegerType, bit_width, THRIFT_I8),
    [2] = REQUIRED(ParquetIntegerType, is_signed, THRIFT_BOOL),
};
static const ThriftStruct integer_type = {DESCRIBE(ParquetIntegerType, integer_fields)};

static const ThriftField logical_fields[] = {
    [LOGICAL_DECIMAL] = REQUIRED(ParquetLogicalType, decimal, STRUCT(decimal_type)),
    [LOGICAL_TIME] = REQUIRED(ParquetLogicalType, time, STRUCT(time_type)),
    [LOGICAL_TIMESTAMP] = REQUIRED(ParquetLogicalType, time, STRUCT(time_type)),
    [LOGICAL_INTEGER] = REQUIRED(ParquetLogicalType, integer, STRUCT(integer_type)),
};
static const ThriftStruct logical_type = {DESCRIBE(ParquetLogicalType, logical_fields),
                                          .is_union = true};

static const ThriftField element_fields[] = {
    [1] = OPTIONAL(ParquetSchemaElement, type, THRIFT_I32),
    [2] = OPTIONAL(ParquetSchemaElement, type_length, THRIFT_I32),
    [3] = OPTIONAL(ParquetSchemaElement, repetition, THRIFT_I32),
    [4] = REQUIRED(ParquetSchemaElement, name, THRIFT_BINARY),
    [5] = OPTIONAL(ParquetSchemaElement, child_count, THRIFT_I32),
    [6] = OPTIONAL(ParquetSchemaElement, converted_type, THRIFT_I32),
    [7] = OPTIONAL(ParquetSchemaElement, scale, THRIFT_I32),
    [8] = OPTIONAL(ParquetSchemaElement, precision, THRIFT_I32),
    [10] = OPTIONAL(ParquetSchemaElement, logical_type, STRUCT(logical_type)),
};
static const ThriftStruct element_type = {DESCRIBE(ParquetSchemaElement, element_fields)};

static const ThriftField statistics_fields[] = {
    [1] = OPTIONAL(ParquetStatistics, legacy_max, THRIFT_BINARY),
    [2] = OPTIONAL(ParquetStatistics, legacy_min, THRIFT_BINARY),
    [3] = OPTIONAL(ParquetStatistics, null_count, THRIFT_I64),
    [4] = OPTIONAL(ParquetStatistics, distinct_count, THRIFT_I64),
    [5] = OPTIONAL(ParquetStatistics, max, THRIFT_BINARY),
    [6] = OPTIONAL(ParquetStatistics, min, THRIFT_BINARY),
    [7] = OPTIONAL(ParquetStatistics, is_max_exact, THRIFT_BOOL),
    [8] = OPTIONAL(ParquetStatistics, is_min_exact, THRIFT_BOOL),
    [9] = OPTIONAL(ParquetStatistics, nan_count, THRIFT_I64),
};
static const ThriftStruct statistics_type = {DESCRIBE(ParquetStatistics, statistics_fields)};

static const ThriftField column_fields[] = {
    [1] = REQUIRED(ParquetColumnMetadata, type, THRIFT_I32),
    [2] = REQUIRED(ParquetColumnMetadata, encodings, LIST_OF(THRIFT_I32)),
    [3] = REQUIRED(ParquetColumnMetadata, path, LIST_OF(THRIFT_BINARY)),
    [4] = REQUIRED(ParquetColumnMetadata, codec, THRIFT_I32),
    [5] = REQUIRED(ParquetColumnMetadata, value_count, THRIFT_I64),
    [6] = REQUIRED(ParquetColumnMetadata, uncompressed_bytes, THRIFT_I64),
    [7] = REQUIRED(ParquetColumnMetadata, compressed_bytes, THRIFT_I64),
    [9] = REQUIRED(ParquetColumnMetadata, data_page_offset, THRIFT_I64),
    [11] = OPTIONAL(ParquetColumnMetadata, dictionary_page_offset, THRIFT_I64),
    [12] = OPTIONAL(ParquetColumnMetadata, statistics, STRUCT(statistics_type)),
};
static const ThriftStruct column_type = {DESCRIBE(ParquetColumnMetadata, column_fields)};

static const ThriftField chunk_fields[] = {
    [1] = OPTIONAL(ParquetColumnChunk, file_path, THRIFT_BINARY),
    [2] = REQUIRED(ParquetColumnChunk, file_offset, THRIFT_I64),
    [3] = OPTIONAL(ParquetColumnChunk, metadata, STRUCT(column_type)),
    [8] = OPTIONAL(ParquetColumnChunk, encryption, STRUCT(choice)),
};
static const ThriftStruct chunk_type = {DESCRIBE(ParquetColumnChunk, chunk_fields)};

static const ThriftField group_fields[] = {
    [1] = REQUIRED(ParquetRowGroup, columns, LIST_OF(STRUCT(chunk_type))),
    [2] = REQUIRED(ParquetRowGroup, uncompressed_bytes, THRIFT_I64),
    [3] = REQUIRED(ParquetRowGroup, row_count, THRIFT_I64),
    [5] = OPTIONAL(ParquetRowGroup, file_offset, THRIFT_I64),
    [6] = OPTIONAL(ParquetRowGroup, compressed_bytes, THRIFT_I64),
};
static const ThriftStruct group_type = {DESCRIBE(ParquetRowGroup, group_fields)};

static const ThriftField key_value_fields[] = {
    [1] = REQUIRED(ParquetKeyValue, key, THRIFT_BINARY),
    [2] = OPTIONAL(ParquetKeyValue, value, THRIFT_BINARY),
};
static const ThriftStruct key_value_type = {DESCRIBE(ParquetKeyValue, key_value_fields)};

static const ThriftField file_fields[] = {
    [1] = REQUIRED(ParquetFileMetadata, version, THRIFT_I32),
    [2] = REQUIRED(ParquetFileMetadata, schema, LIST_OF(STRUCT(element_type))),
    [3] = REQUIRED(ParquetFileMetadata, row_count, THRIFT_I64),
    [4] = REQUIRED(ParquetFileMetadata, row_groups, LIST_OF(STRUCT(group_type))),
    [5] = OPTIONAL(ParquetFileMetadata, key_values, LIST_OF(STRUCT(key_value_type))),
    [6] = OPTIONAL(ParquetFileMetadata, created_by, THRIFT_BINARY),
    [7] = OPTIONAL(ParquetFileMetadata, column_orders, LIST_OF(STRUCT(choice))),
};
const ThriftStruct parquet_file_metadata_type = {DESCRIBE(ParquetFileMetadata, file_fields)};

static const ThriftField data_fields[] = {
    [1] = REQUIRED(ParquetDataPage, value_count, THRIFT_I32),
    [2] = REQUIRED(ParquetDataPage, encoding, THRIFT_I32),
    [3] = REQUIRED(ParquetDataPage, definition_encoding, THRIFT_I32),
    [4] = REQUIRED(ParquetDataPage, repetition_encoding, THRIFT_I32),
};
static const ThriftStruct data_type = {DESCRIBE(ParquetDataPage, data_fields)};

static const ThriftField dictionary_fields[] = {
    [1] = REQUIRED(ParquetDictionaryPage, value_count, THRIFT_I32),
    [2] = REQUIRED(ParquetDictionaryPage, encoding, THRIFT_I32),
};
static const ThriftStruct dictionary_type = {DESCRIBE(ParquetDictionaryPage, dictionary_fields)};

static const ThriftField data_v2_fields[] = {
    [1] = REQUIRED(ParquetDataPageV2, value_count, THRIFT_I32),
    [2] = REQUIRED(ParquetDataPageV2, null_count, THRIFT_I32),
    [3] = REQUIRED(ParquetDataPageV2, row_count, THRIFT_I32),
    [4] = REQUIRED(ParquetDataPageV2, encoding, THRIFT_I32),
    [5] = REQUIRED(ParquetDataPageV2, definition_bytes, THRIFT_I32),
    [6] = REQUIRED(ParquetDataPageV2, repetition_bytes, THRIFT_I32),
    [7] = OPTIONAL(ParquetDataPageV2, is_compressed, THRIFT_BOOL),
};
static const ThriftStruct data_v2_type = {DESCRIBE(ParquetDataPageV2, data_v2_fields)};

static const ThriftField page_fields[] = {
    [1] = REQUIRED(ParquetPageHeader, type, THRIFT_I32),
    [2] = REQUIRED(ParquetPageHeader, uncompressed_bytes, THRIFT_I32),
    [3] = REQUIRED(ParquetPageHeader, compressed_bytes, THRIFT_I32),
    [4] = OPTIONAL(ParquetPageHeader, crc, THRIFT_I32),
    [5] = OPTIONAL(ParquetPageHeader, data, STRUCT(data_type)),
    [7] = OPTIONAL(ParquetPageHeader, dictionary, STRUCT(dictionary_type)),
    [8] = OPTIONAL(ParquetPageHeader, data_v2, STRUCT(data_v2_type)),
};
const ThriftStruct parquet_page_header_type = {DESCRIBE(ParquetPageHeader, page_fields)};

static const ParquetCodec stored_codecs[] = {
    [CODEC_NONE] = PARQUET_UNCOMPRESSED, [CODEC_SNAPPY] = PARQUET_SNAPPY,
    [CODEC_GZIP] = PARQUET_GZIP,         [CODEC_ZSTD] = PARQUET_ZSTD,
    [CODEC_LZ4_RAW] = PARQUET_LZ4_RAW,   [CODEC_LZ4_HADOOP] = PARQUET_LZ4,
    [CODEC_BROTLI] = PARQUET_BROTLI};

bool codec_from_parquet(ParquetCodec stored, Codec *out)
{
    for (*out = CODEC_NONE; *out < COUNT_OF(stored_codecs); (*out)++)
        if (stored_codecs[*out] == stored)
            return true;
    return false;
}

ParquetCodec codec_to_parquet(Codec codec)
{
    return stored_codecs[codec];
}
