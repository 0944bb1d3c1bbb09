#include "coordinator/pgwire/values/pg_types.h"

/* A modifier counts the length word that PostgreSQL stores before such a value. */
enum { MODIFIER_OFFSET = 4 };

/* The first row with an id is the one that results use. */
const PgType pg_types[] = {
    {OID_BOOL, 1000, "bool", "boolean", 1, TYPE_BOOLEAN},
    {OID_INT2, 1005, "int2", "smallint", 2, TYPE_SMALLINT},
    {OID_INT4, 1007, "int4", "integer", 4, TYPE_INTEGER},
    {OID_INT8, 1016, "int8", "bigint", 8, TYPE_BIGINT},
    {OID_NUMERIC, 1231, "numeric", "numeric", PG_VARIABLE_SIZE, TYPE_DECIMAL},
    {OID_FLOAT8, 1022, "float8", "double precision", 8, TYPE_DOUBLE},
    {OID_TEXT, 1009, "text", "text", PG_VARIABLE_SIZE, TYPE_TEXT},
    {OID_DATE, 1182, "date", "date", 4, TYPE_DATE},
    {OID_TIMESTAMP, 1115, "timestamp", "timestamp without time zone", 8, TYPE_TIMESTAMP},
    {OID_VARCHAR, 1015, "varchar", "character varying", PG_VARIABLE_SIZE, TYPE_TEXT},
    {OID_BPCHAR, 1014, "bpchar", "character", PG_VARIABLE_SIZE, TYPE_TEXT},
    {OID_CHAR, 1002, "char", "\"char\"", 1, TYPE_TEXT},
    {OID_NAME, 1003, "name", "name", 64, TYPE_TEXT},
    {OID_OID, 1028, "oid", "oid", 4, TYPE_BIGINT},
    {OID_FLOAT4, 1021, "float4", "real", 4, TYPE_REAL},
    {OID_TIMESTAMPTZ, 1185, "timestamptz", "timestamp with time zone", 8, TYPE_TIMESTAMPTZ},
    {OID_TIME, 1183, "time", "time without time zone", 8, TYPE_TIME},
    {OID_INTERVAL, 1187, "interval", "interval", 16, TYPE_INTERVAL},
    {OID_BYTEA, 1001, "bytea", "bytea", PG_VARIABLE_SIZE, TYPE_BINARY},
};
const size_t pg_type_count = COUNT_OF(pg_types);

const PgType *pg_type_find(uint32_t oid)
{
    for (size_t row = 0; row < COUNT_OF(pg_types); row++)
        if (pg_types[row].oid == oid || pg_types[row].array_oid == oid)
            return &pg_types[row];
    return NULL;
}

const PgType *pg_type_of(Type type)
{
    const TypeId id = type.id == TYPE_ARRAY ? type.element : type.id;
    const PgType *row = pg_types;
    while (row->id != (id == TYPE_NULL ? TYPE_TEXT : id) ||
           (row->oid == OID_TEXT && type.max_length > 0))
        row++;
    return row;
}

uint32_t pg_type_oid(Type type)
{
    const PgType *row = pg_type_of(type);
    return type.id == TYPE_ARRAY ? row->array_oid : row->oid;
}

int16_t pg_type_size(Type type)
{
    if (type.id == TYPE_ARRAY)
        return PG_VARIABLE_SIZE;
    return pg_type_of(type)->size;
}

int32_t pg_type_modifier(Type type)
{
    const uint32_t oid = pg_type_of(type)->oid;
    if (oid == OID_VARCHAR)
        return (int32_t)type.max_length + MODIFIER_OFFSET;
    if (oid == OID_NUMERIC && !type.trims_zeros)
        return (type.precision << 16 | type.scale) + MODIFIER_OFFSET;
    return PG_NO_MODIFIER;
}

bool pg_type_to_type(uint32_t oid, Type *out)
{
    const PgType *row = pg_type_find(oid);
    if (row == NULL)
        return false;
    *out = type_of(row->id);
    if (row->id == TYPE_DECIMAL)
        *out = (Type){TYPE_DECIMAL, DECIMAL_MAX_DIGITS, QUOTIENT_SCALE, .trims_zeros = true};
    if (oid == row->array_oid)
        *out = type_array_of(*out);
    return true;
}
