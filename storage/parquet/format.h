/* format.h: Parquet's metadata, under the names and numbers of its specification. Fields that pxq
 * neither reads nor writes are left out. An optional field counts only where its `has_` is set.
 *
 * A file is PARQUET_MAGIC, pages that each follow their header, the footer, the footer's length in
 * four bytes, and PARQUET_MAGIC again. */
#pragma once
#include "storage/files/compression.h"
#include "storage/parquet/thrift.h"

#define PARQUET_MAGIC "PAR1"
#define PARQUET_ENCRYPTED_MAGIC "PARE"
enum { PARQUET_MAGIC_BYTES = 4 };

typedef enum {
    PARQUET_BOOLEAN,
    PARQUET_INT32,
    PARQUET_INT64,
    PARQUET_INT96,
    PARQUET_FLOAT,
    PARQUET_DOUBLE,
    PARQUET_BYTE_ARRAY,
    PARQUET_FIXED_LEN_BYTE_ARRAY
} ParquetType;

typedef enum { PARQUET_REQUIRED, PARQUET_OPTIONAL, PARQUET_REPEATED } ParquetRepetition;

/* The older way to say what a logical type says. */
typedef enum {
    CONVERTED_UTF8,
    CONVERTED_MAP,
    CONVERTED_MAP_KEY_VALUE,
    CONVERTED_LIST,
    CONVERTED_ENUM,
    CONVERTED_DECIMAL,
    CONVERTED_DATE,
    CONVERTED_TIME_MILLIS,
    CONVERTED_TIME_MICROS,
    CONVERTED_TIMESTAMP_MILLIS,
    CONVERTED_TIMESTAMP_MICROS,
    CONVERTED_UINT_8,
    CONVERTED_UINT_16,
    CONVERTED_UINT_32,
    CONVERTED_UINT_64,
    CONVERTED_INT_8,
    CONVERTED_INT_16,
    CONVERTED_INT_32,
    CONVERTED_INT_64,
    CONVERTED_JSON,
    CONVERTED_BSON,
    CONVERTED_INTERVAL
} ParquetConvertedType;

typedef enum {
    LOGICAL_NONE,
    LOGICAL_STRING,
    LOGICAL_MAP,
    LOGICAL_LIST,
    LOGICAL_ENUM,
    LOGICAL_DECIMAL,
    LOGICAL_DATE,
    LOGICAL_TIME,
    LOGICAL_TIMESTAMP,
    LOGICAL_INTERVAL, /* reserved: files say CONVERTED_INTERVAL */
    LOGICAL_INTEGER,
    LOGICAL_UNKNOWN, /* always NULL */
    LOGICAL_JSON,
    LOGICAL_BSON,
    LOGICAL_UUID,
    LOGICAL_FLOAT16
} ParquetLogicalKind;

typedef enum { PARQUET_MILLIS = 1, PARQUET_MICROS, PARQUET_NANOS } ParquetTimeUnit;

typedef enum {
    ENCODING_PLAIN,
    ENCODING_PLAIN_DICTIONARY = 2,
    ENCODING_RLE,
    ENCODING_BIT_PACKED,
    ENCODING_DELTA_BINARY_PACKED,
    ENCODING_DELTA_LENGTH_BYTE_ARRAY,
    ENCODING_DELTA_BYTE_ARRAY,
    ENCODING_RLE_DICTIONARY,
    ENCODING_BYTE_STREAM_SPLIT
} ParquetEncoding;

typedef enum {
    PARQUET_UNCOMPRESSED,
    PARQUET_SNAPPY,
    PARQUET_GZIP,
    PARQUET_LZO,
    PARQUET_BROTLI,
    PARQUET_LZ4,
    PARQUET_ZSTD,
    PARQUET_LZ4_RAW
} ParquetCodec;

typedef enum { PAGE_DATA, PAGE_INDEX, PAGE_DICTIONARY, PAGE_DATA_V2 } ParquetPageType;

typedef enum { PARQUET_TYPE_ORDER = 1, PARQUET_IEEE_754_TOTAL_ORDER } ParquetColumnOrder;

typedef struct ParquetDecimalType {
    int32_t scale, precision;
} ParquetDecimalType;

typedef struct ParquetTimeType {
    bool is_adjusted_to_utc;
    ParquetTimeUnit unit;
} ParquetTimeType;

typedef struct ParquetIntegerType {
    int8_t bit_width;
    bool is_signed;
} ParquetIntegerType;

typedef struct ParquetLogicalType {
    ParquetLogicalKind kind;
    ParquetDecimalType decimal;
    ParquetTimeType time; /* of a TIME or a TIMESTAMP */
    ParquetIntegerType integer;
} ParquetLogicalType;

/* The schema is a tree, listed depth first from its root. */
typedef struct ParquetSchemaElement {
    Text name;
    ParquetType type;
    ParquetRepetition repetition;
    ParquetConvertedType converted_type;
    ParquetLogicalType logical_type;
    int32_t type_length, child_count, scale, precision;
    bool has_type, has_repetition, has_converted_type, has_logical_type;
    bool has_type_length, has_child_count, has_scale, has_precision;
} ParquetSchemaElement;

/* Bounds are encoded plainly, without a length. The legacy ones were compared as signed. */
typedef struct ParquetStatistics {
    Text min, max, legacy_min, legacy_max;
    int64_t null_count, distinct_count, nan_count;
    bool is_min_exact, is_max_exact;
    bool has_min, has_max, has_legacy_min, has_legacy_max;
    bool has_null_count, has_distinct_count, has_nan_count, has_is_min_exact, has_is_max_exact;
} ParquetStatistics;

typedef struct ParquetColumnMetadata {
    ParquetType type;
    ParquetCodec codec;
    LIST(ParquetEncoding) encodings;
    LIST(Text) path;
    int64_t value_count;
    int64_t uncompressed_bytes, compressed_bytes; /* with the pages' headers */
    int64_t data_page_offset, dictionary_page_offset;
    ParquetStatistics statistics;
    bool has_dictionary_page_offset, has_statistics;
} ParquetColumnMetadata;

typedef struct ParquetColumnChunk {
    Text file_path;
    int64_t file_offset; /* unused, and best 0 */
    ParquetColumnMetadata metadata;
    int32_t encryption; /* which kind of key */
    bool has_file_path, has_metadata, has_encryption;
} ParquetColumnChunk;

typedef struct ParquetRowGroup {
    LIST(ParquetColumnChunk) columns; /* one per leaf of the schema */
    int64_t uncompressed_bytes, row_count, file_offset, compressed_bytes;
    bool has_file_offset, has_compressed_bytes;
} ParquetRowGroup;

typedef struct ParquetKeyValue {
    Text key, value;
    bool has_value;
} ParquetKeyValue;

typedef struct ParquetFileMetadata {
    int32_t version;
    LIST(ParquetSchemaElement) schema;
    int64_t row_count;
    LIST(ParquetRowGroup) row_groups;
    LIST(ParquetKeyValue) key_values;
    Text created_by;
    LIST(ParquetColumnOrder) column_orders; /* one per leaf; `min` and `max` need it */
    bool has_key_values, has_created_by, has_column_orders;
} ParquetFileMetadata;

typedef struct ParquetDataPage {
    int32_t value_count; /* NULLs too */
    ParquetEncoding encoding, definition_encoding, repetition_encoding;
} ParquetDataPage;

typedef struct ParquetDictionaryPage {
    int32_t value_count;
    ParquetEncoding encoding;
} ParquetDictionaryPage;

/* Its levels come first, and are never compressed. */
typedef struct ParquetDataPageV2 {
    int32_t value_count, null_count, row_count;
    ParquetEncoding encoding;
    int32_t definition_bytes, repetition_bytes;
    bool is_compressed, has_is_compressed; /* true if absent */
} ParquetDataPageV2;

typedef struct ParquetPageHeader {
    ParquetPageType type;
    int32_t uncompressed_bytes, compressed_bytes;
    int32_t crc; /* CRC-32 of the page as it is stored */
    ParquetDataPage data;
    ParquetDictionaryPage dictionary;
    ParquetDataPageV2 data_v2;
    bool has_crc, has_data, has_dictionary, has_data_v2;
} ParquetPageHeader;

/* For thrift_read and thrift_write. */
extern const ThriftStruct parquet_file_metadata_type, parquet_page_header_type;

/* False for LZO, and for a number that has no meaning. */
bool codec_from_parquet(ParquetCodec stored, Codec *out);
ParquetCodec codec_to_parquet(Codec codec);
