/* type.h: SQL types, and single values of them. */
#pragma once
#include "common/text.h"
#include "common/types/time_zone.h"

typedef enum {
    TYPE_NULL, /* of a bare NULL, until something gives it a type */
    TYPE_BOOLEAN,
    TYPE_SMALLINT,
    TYPE_INTEGER,
    TYPE_BIGINT,
    TYPE_DECIMAL,
    TYPE_DOUBLE,
    TYPE_TEXT,
    TYPE_DATE,
    TYPE_TIMESTAMP,
    TYPE_ARRAY, /* held as text: see array.h */
    TYPE_REAL,  /* held as a double that a float could hold */
    TYPE_TIME,
    TYPE_TIMESTAMPTZ,
    TYPE_INTERVAL, /* see duration.h */
    TYPE_BINARY,   /* held as text, of any bytes */
    TYPE_ID_COUNT
} TypeId;

enum { DECIMAL_MAX_DIGITS = 38, QUOTIENT_SCALE = 18 };

typedef struct Type {
    TypeId id;
    uint8_t precision, scale; /* DECIMAL alone; 0 otherwise */
    bool trims_zeros;         /* a DECIMAL that prints without trailing zeros */
    uint32_t max_length;      /* TEXT, in characters, and BINARY; 0 for no limit */
    TypeId element;           /* ARRAY alone; the fields above then describe the element */
    /* TIMESTAMPTZ alone: the zone in which it is read, printed and split into fields. The binder
     * sets it to the session's, and it is not stored. */
    ZoneId zone;
} Type;

/* How values are held. Exact ones are integers: 0 or 1 for BOOLEAN, the value times 10^scale for
 * DECIMAL, days since 1970 for DATE, microseconds since midnight for TIME, and microseconds since
 * 1970 for TIMESTAMP and, in UTC, for TIMESTAMPTZ. */
typedef enum { CLASS_EXACT, CLASS_REAL, CLASS_TEXT } TypeClass;

/* The type is kept beside it. */
typedef struct Value {
    bool is_null;
    union {
        Int128 exact;
        double real;
        Text text;
    };
} Value;

/* What is known of a set of values. It may be wider than the set, never narrower. */
typedef struct ValueBounds {
    Value min, max;  /* NULL where there is no bound */
    bool has_nulls;  /* may hold a NULL */
    bool has_values; /* may hold something other than NULL */
} ValueBounds;

static inline Type type_of(TypeId id)
{
    return (Type){.id = id};
}

/* An array of bare NULLs is one of text. */
static inline Type type_array_of(Type element)
{
    element.element = element.id == TYPE_NULL ? TYPE_TEXT : element.id;
    element.id = TYPE_ARRAY;
    return element;
}

static inline Type type_element_of(Type array)
{
    array.id = array.element;
    array.element = TYPE_NULL;
    return array;
}

/* Any type but TIMESTAMPTZ and its arrays stays as it is. */
static inline Type type_in_zone(Type type, ZoneId zone)
{
    if (type.id == TYPE_TIMESTAMPTZ || type.element == TYPE_TIMESTAMPTZ)
        type.zone = zone;
    return type;
}

static inline TypeClass type_class(Type type)
{
    if (type.id == TYPE_TEXT || type.id == TYPE_ARRAY || type.id == TYPE_BINARY)
        return CLASS_TEXT;
    return type.id == TYPE_DOUBLE || type.id == TYPE_REAL ? CLASS_REAL : CLASS_EXACT;
}

/* For exponents from 0 to DECIMAL_MAX_DIGITS. */
Int128 power_of_ten(unsigned exponent);

/* An integer that orders as doubles do in SQL: -0.0 equals 0.0, and NaN is one largest value. */
static inline int64_t real_to_ordered(double real)
{
    if (real != real)
        return INT64_C(0x7ff8000000000000);
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits < 0 ? -(bits & INT64_MAX) : bits;
}

static inline double real_from_ordered(int64_t ordered)
{
    const uint64_t bits = ordered < 0 ? -(uint64_t)ordered | UINT64_C(1) << 63 : (uint64_t)ordered;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* Below, equal to or above zero. NULL equals NULL and is largest. */
int value_compare(TypeClass class, Value left, Value right);
