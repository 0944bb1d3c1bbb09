/* pg_types.h: pxq's types as PostgreSQL's clients know them. */
#pragma once
#include "common/types/type.h"

/* The OIDs that PostgreSQL fixes for its built-in types. */
enum {
    OID_UNSPECIFIED = 0,
    OID_BOOL = 16,
    OID_BYTEA = 17,
    OID_CHAR = 18,
    OID_NAME = 19,
    OID_INT8 = 20,
    OID_INT2 = 21,
    OID_INT4 = 23,
    OID_TEXT = 25,
    OID_OID = 26,
    OID_FLOAT4 = 700,
    OID_FLOAT8 = 701,
    OID_UNKNOWN = 705,
    OID_BPCHAR = 1042,
    OID_VARCHAR = 1043,
    OID_DATE = 1082,
    OID_TIME = 1083,
    OID_TIMESTAMP = 1114,
    OID_TIMESTAMPTZ = 1184,
    OID_INTERVAL = 1186,
    OID_NUMERIC = 1700
};

enum { PG_VARIABLE_SIZE = -1, PG_NO_MODIFIER = -1 };

typedef struct PgType {
    uint32_t oid, array_oid;
    const char *name;     /* as pg_type has it: "int4" */
    const char *sql_name; /* as format_type gives it: "integer" */
    int16_t size;         /* in bytes, or PG_VARIABLE_SIZE */
    TypeId id;            /* what holds its values in pxq */
} PgType;

/* Every type that a parameter may have. Results use some of them. */
extern const PgType pg_types[];
extern const size_t pg_type_count;

/* The row with that `oid` or `array_oid`, or NULL. */
const PgType *pg_type_find(uint32_t oid);
/* The row that stands for the type, or for an array's elements. A bare NULL is text. */
RETURNS_NONNULL const PgType *pg_type_of(Type type);

/* What RowDescription and pg_attribute say of a column. */
uint32_t pg_type_oid(Type type);
int16_t pg_type_size(Type type);
int32_t pg_type_modifier(Type type);

/* The type that holds values of that OID; false if there is none. numeric is a bare NUMBER. */
bool pg_type_to_type(uint32_t oid, Type *out);
