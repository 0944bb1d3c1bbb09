#include "storage/parquet/write/schema.h"

enum { INT32_DIGITS = 9, INT64_DIGITS = 18 };

#define CONVERTED(kind) .has_converted_type = true, .converted_type = (kind)
#define LOGICAL(...) .has_logical_type = true, .logical_type = {__VA_ARGS__}

/* The older annotations of times mean UTC, so the local ones have none. */
static const ParquetSchemaElement columns[TYPE_ID_COUNT] = {
    [TYPE_BOOLEAN] = {.type = PARQUET_BOOLEAN},
    [TYPE_SMALLINT] = {.type = PARQUET_INT32,
                       CONVERTED(CONVERTED_INT_16),
                       LOGICAL(LOGICAL_INTEGER, .integer = {16, true})},
    [TYPE_INTEGER] = {.type = PARQUET_INT32},
    [TYPE_BIGINT] = {.type = PARQUET_INT64},
    [TYPE_DECIMAL] = {CONVERTED(CONVERTED_DECIMAL), LOGICAL(.kind = LOGICAL_DECIMAL)},
    [TYPE_REAL] = {.type = PARQUET_FLOAT},
    [TYPE_DOUBLE] = {.type = PARQUET_DOUBLE},
    [TYPE_TEXT] = {.type = PARQUET_BYTE_ARRAY,
                   CONVERTED(CONVERTED_UTF8),
                   LOGICAL(.kind = LOGICAL_STRING)},
    [TYPE_BINARY] = {.type = PARQUET_BYTE_ARRAY},
    [TYPE_DATE] = {.type = PARQUET_INT32, CONVERTED(CONVERTED_DATE), LOGICAL(.kind = LOGICAL_DATE)},
    [TYPE_TIME] = {.type = PARQUET_INT64, LOGICAL(LOGICAL_TIME, .time = {false, PARQUET_MICROS})},
    [TYPE_TIMESTAMP] = {.type = PARQUET_INT64,
                        LOGICAL(LOGICAL_TIMESTAMP, .time = {false, PARQUET_MICROS})},
    [TYPE_TIMESTAMPTZ] = {.type = PARQUET_INT64,
                          CONVERTED(CONVERTED_TIMESTAMP_MICROS),
                          LOGICAL(LOGICAL_TIMESTAMP, .time = {true, PARQUET_MICROS})},
};

bool parquet_stores_type(Type type)
{
    return type.id != TYPE_NULL && type.id != TYPE_ARRAY && type.id != TYPE_INTERVAL;
}

static void describe_decimal(Type type, ParquetSchemaElement *column)
{
    column->has_scale = column->has_precision = true;
    column->scale = type.scale;
    column->precision = type.precision;
    column->logical_type.decimal = (ParquetDecimalType){type.scale, type.precision};
    if (type.precision <= INT64_DIGITS) {
        column->type = type.precision <= INT32_DIGITS ? PARQUET_INT32 : PARQUET_INT64;
        return;
    }
    column->type = PARQUET_FIXED_LEN_BYTE_ARRAY;
    column->has_type_length = true;
    column->type_length = sizeof(Int128);
}

ParquetSchemaElement parquet_column_of(const char *name, Type type)
{
    ParquetSchemaElement column = columns[type.id];
    column.name = text_of(name);
    column.has_type = column.has_repetition = true;
    column.repetition = PARQUET_OPTIONAL;
    if (type.id == TYPE_DECIMAL)
        describe_decimal(type, &column);
    return column;
}
