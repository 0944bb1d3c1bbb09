#include "storage/parquet/schema.h"

#include "common/types/type_rules.h"

enum {
    INT96_BYTES = 12,
    INTERVAL_BYTES = 12,
    UUID_BYTES = 16,
    FLOAT16_BYTES = 2,
    UINT64_DIGITS = 20
};

static ParquetLogicalType logical_type_of(const ParquetSchemaElement *element)
{
    static const ParquetLogicalType by_converted_type[] = {
        [CONVERTED_UTF8] = {.kind = LOGICAL_STRING},
        [CONVERTED_ENUM] = {.kind = LOGICAL_ENUM},
        [CONVERTED_DECIMAL] = {.kind = LOGICAL_DECIMAL},
        [CONVERTED_DATE] = {.kind = LOGICAL_DATE},
        [CONVERTED_TIME_MILLIS] = {LOGICAL_TIME, .time.unit = PARQUET_MILLIS},
        [CONVERTED_TIME_MICROS] = {LOGICAL_TIME, .time.unit = PARQUET_MICROS},
        [CONVERTED_TIMESTAMP_MILLIS] = {LOGICAL_TIMESTAMP, .time.unit = PARQUET_MILLIS},
        [CONVERTED_TIMESTAMP_MICROS] = {LOGICAL_TIMESTAMP, .time.unit = PARQUET_MICROS},
        [CONVERTED_UINT_8] = {LOGICAL_INTEGER, .integer = {8, false}},
        [CONVERTED_UINT_16] = {LOGICAL_INTEGER, .integer = {16, false}},
        [CONVERTED_UINT_32] = {LOGICAL_INTEGER, .integer = {32, false}},
        [CONVERTED_UINT_64] = {LOGICAL_INTEGER, .integer = {64, false}},
        [CONVERTED_INT_8] = {LOGICAL_INTEGER, .integer = {8, true}},
        [CONVERTED_INT_16] = {LOGICAL_INTEGER, .integer = {16, true}},
        [CONVERTED_INT_32] = {LOGICAL_INTEGER, .integer = {32, true}},
        [CONVERTED_INT_64] = {LOGICAL_INTEGER, .integer = {64, true}},
        [CONVERTED_JSON] = {.kind = LOGICAL_JSON},
        [CONVERTED_INTERVAL] = {.kind = LOGICAL_INTERVAL}};
    const bool is_interval = element->converted_type == CONVERTED_INTERVAL;
    if (element->has_logical_type && !is_interval)
        return element->logical_type;
    if (!element->has_converted_type || element->converted_type >= COUNT_OF(by_converted_type))
        return (ParquetLogicalType){0};
    ParquetLogicalType logical = by_converted_type[element->converted_type];
    logical.decimal = (ParquetDecimalType){element->scale, element->precision};
    return logical;
}

static bool is_integer(const ParquetColumn *column)
{
    return column->physical == PARQUET_INT32 || column->physical == PARQUET_INT64;
}

static bool is_fixed(const ParquetColumn *column, uint32_t width)
{
    return column->physical == PARQUET_FIXED_LEN_BYTE_ARRAY && column->width == width;
}

/* Does nothing, and says so, unless the annotation suits the physical type. */
static bool read_as(ParquetColumn *column, bool suits, StoredForm form, Type type)
{
    if (suits) {
        column->form = form;
        column->type = type;
    }
    return suits;
}

static bool read_as_integer(ParquetColumn *column, ParquetIntegerType integer)
{
    const bool is_long = column->physical == PARQUET_INT64;
    if (!integer.is_signed && (is_long || integer.bit_width >= 32))
        return read_as(column, is_integer(column), STORED_UNSIGNED,
                       is_long ? type_decimal(UINT64_DIGITS, 0) : type_of(TYPE_BIGINT));
    const bool is_short = !is_long && integer.bit_width + !integer.is_signed <= 16;
    return read_as(column, is_integer(column), STORED_SIGNED,
                   is_short ? type_of(TYPE_SMALLINT) : column->type);
}

static bool read_as_decimal(ParquetColumn *column, ParquetDecimalType decimal)
{
    const bool is_bytes = column->form == STORED_BYTES;
    if (decimal.precision < 1 || decimal.scale < 0 || decimal.scale > decimal.precision)
        return false;
    column->scale = decimal.scale;
    if (decimal.precision > DECIMAL_MAX_DIGITS)
        return read_as(column, is_bytes, STORED_WIDE_DECIMAL, type_of(TYPE_DOUBLE));
    return read_as(column, is_bytes || is_integer(column),
                   is_bytes ? STORED_BIG_ENDIAN : STORED_SIGNED,
                   type_decimal((unsigned)decimal.precision, (unsigned)decimal.scale));
}

static bool read_as_time(ParquetColumn *column, ParquetTimeUnit unit, TypeId type)
{
    const bool suits = unit == PARQUET_MILLIS
                           ? is_integer(column)
                           : column->physical == PARQUET_INT64 &&
                                 (unit == PARQUET_MICROS || unit == PARQUET_NANOS);
    column->unit = suits ? unit : 0;
    return read_as(column, suits, STORED_SIGNED, type_of(type));
}

/* False if the annotation is unknown or misplaced. The column then keeps its physical type. */
static bool apply_logical_type(ParquetColumn *column, ParquetLogicalType logical)
{
    switch (logical.kind) {
    case LOGICAL_NONE:
    case LOGICAL_BSON:
        return true;
    case LOGICAL_STRING:
    case LOGICAL_ENUM:
    case LOGICAL_JSON:
        return read_as(column, column->form == STORED_BYTES, STORED_BYTES, type_of(TYPE_TEXT));
    case LOGICAL_DECIMAL:
        return read_as_decimal(column, logical.decimal);
    case LOGICAL_DATE:
        return read_as(column, is_integer(column), STORED_SIGNED, type_of(TYPE_DATE));
    case LOGICAL_TIME:
        return read_as_time(column, logical.time.unit, TYPE_TIME);
    case LOGICAL_TIMESTAMP:
        return read_as_time(column, logical.time.unit,
                            logical.time.is_adjusted_to_utc ? TYPE_TIMESTAMPTZ : TYPE_TIMESTAMP);
    case LOGICAL_INTERVAL:
        return read_as(column, is_fixed(column, INTERVAL_BYTES), STORED_INTERVAL,
                       type_of(TYPE_INTERVAL));
    case LOGICAL_INTEGER:
        return read_as_integer(column, logical.integer);
    case LOGICAL_UNKNOWN:
        return read_as(column, column->is_optional, STORED_NOTHING, type_of(TYPE_NULL));
    case LOGICAL_UUID:
        return read_as(column, is_fixed(column, UUID_BYTES), STORED_UUID, type_of(TYPE_TEXT));
    case LOGICAL_FLOAT16:
        return read_as(column, is_fixed(column, FLOAT16_BYTES), STORED_FLOAT, type_of(TYPE_REAL));
    default:
        return false;
    }
}

static bool describe_leaf(const ParquetSchemaElement *element, ParquetColumn *column)
{
    static const struct {
        TypeId type;
        StoredForm form;
        uint32_t width;
    } physical_types[] = {[PARQUET_BOOLEAN] = {TYPE_BOOLEAN, STORED_SIGNED, 1},
                          [PARQUET_INT32] = {TYPE_INTEGER, STORED_SIGNED, sizeof(int32_t)},
                          [PARQUET_INT64] = {TYPE_BIGINT, STORED_SIGNED, sizeof(int64_t)},
                          [PARQUET_INT96] = {TYPE_TIMESTAMP, STORED_INT96, INT96_BYTES},
                          [PARQUET_FLOAT] = {TYPE_REAL, STORED_FLOAT, sizeof(float)},
                          [PARQUET_DOUBLE] = {TYPE_DOUBLE, STORED_FLOAT, sizeof(double)},
                          [PARQUET_BYTE_ARRAY] = {TYPE_BINARY, STORED_BYTES, 0},
                          [PARQUET_FIXED_LEN_BYTE_ARRAY] = {TYPE_BINARY, STORED_BYTES, 0}};
    const bool has_length = element->type == PARQUET_FIXED_LEN_BYTE_ARRAY;
    if (element->type >= COUNT_OF(physical_types) || (has_length && element->type_length < 1))
        return false;
    column->physical = element->type;
    column->type = type_of(physical_types[element->type].type);
    column->form = physical_types[element->type].form;
    column->width =
        has_length ? (uint32_t)element->type_length : physical_types[element->type].width;
    column->has_order = apply_logical_type(column, logical_type_of(element)) &&
                        column->form != STORED_INT96 && column->form != STORED_INTERVAL;
    return true;
}

static bool is_leaf(const ParquetSchemaElement *element)
{
    return element->has_type && element->child_count == 0;
}

/* Moves *next past a subtree, and counts its leaves. */
static bool pass_subtree(const ParquetFileMetadata *metadata, size_t *next, size_t *leaf_count)
{
    for (int64_t unvisited = 1; unvisited > 0; (*next)++) {
        if (*next >= metadata->schema.count || metadata->schema.items[*next].child_count < 0)
            return false;
        unvisited += metadata->schema.items[*next].child_count - 1;
        *leaf_count += is_leaf(&metadata->schema.items[*next]);
    }
    return true;
}

bool parquet_schema_columns(Arena *arena, const ParquetFileMetadata *metadata,
                            ParquetColumnList *out, size_t *leaf_count)
{
    *out = (ParquetColumnList){0};
    *leaf_count = 0;
    if (metadata->schema.count == 0)
        return false;
    size_t next = 1;
    for (int32_t child = 0; child < metadata->schema.items[0].child_count; child++) {
        const ParquetSchemaElement *element = metadata->schema.items + next;
        ParquetColumn column = {
            .type = type_of(TYPE_TEXT), .form = STORED_NESTED, .leaf = (uint32_t)*leaf_count};
        if (!pass_subtree(metadata, &next, leaf_count))
            return false;
        column.name = element->name;
        column.is_optional = element->repetition != PARQUET_REQUIRED;
        if (is_leaf(element) && element->repetition != PARQUET_REPEATED &&
            !describe_leaf(element, &column))
            return false;
        LIST_APPEND(arena, out, column);
    }
    return true;
}
