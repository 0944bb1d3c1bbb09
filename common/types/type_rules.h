/* type_rules.h: what types are called, which values they hold and how they convert. */
#pragma once
#include "common/error.h"
#include "common/types/type.h"

/* Returned by value, so that it can stand in an argument list: type_name(type).text. */
typedef struct TypeName {
    char text[32];
} TypeName;

/* In upper case, as SQL writes it: "DECIMAL(15,2)", "VARCHAR(25)". */
TypeName type_name(Type type);

/* The type that SQL calls `name`, in any case and with single spaces between its words, followed
 * by `modifier_count` numbers in parentheses. */
MUST_CHECK Status type_lookup(const char *name, const int64_t *modifiers, size_t modifier_count,
                              int32_t position, Type *out, Error *err);

static inline bool type_is_integer(Type type)
{
    return type.id == TYPE_SMALLINT || type.id == TYPE_INTEGER || type.id == TYPE_BIGINT;
}

static inline bool type_is_exact_number(Type type)
{
    return type_is_integer(type) || type.id == TYPE_DECIMAL;
}

static inline bool type_is_number(Type type)
{
    return type_is_exact_number(type) || type_class(type) == CLASS_REAL;
}

/* Whether its values are points on the calendar. */
static inline bool type_is_temporal(Type type)
{
    return type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP || type.id == TYPE_TIMESTAMPTZ;
}

static inline bool type_is_about_time(Type type)
{
    return type_is_temporal(type) || type.id == TYPE_TIME || type.id == TYPE_INTERVAL;
}

/* The precision is cut to DECIMAL_MAX_DIGITS. */
Type type_decimal(unsigned precision, unsigned scale);

/* Bare NUMBER. */
Type type_number(void);

/* The narrowest of INTEGER, BIGINT and DECIMAL(p,0) that holds both, or else DECIMAL(38,0). */
Type type_for_integers(Int128 min, Int128 max);
/* The same for numbers of any scale, given as the integers that hold them. */
Type type_for_range(Int128 min, Int128 max, unsigned scale);

/* The type of a SUM of numbers. */
Type type_of_sum(Type type);

bool type_equal(Type left, Type right);

/* The least and greatest integers that hold a value of a type of CLASS_EXACT. */
void type_range(Type type, Int128 *min, Int128 *max);
bool type_holds(Type type, Int128 min, Int128 max);

/* The digits that an exact number may have before the point. */
unsigned type_whole_digits(Type type);

/* The type that both become in a CASE or a UNION; false if there is none. */
bool type_common(Type left, Type right, Type *out);

/* Each allows all that those before it do. */
typedef enum {
    CAST_IMPLICIT,   /* unasked: to a wider number, to a finer time, NULL to anything */
    CAST_ASSIGNMENT, /* storing in a column: between numbers, between times, to and from text */
    CAST_EXPLICIT    /* CAST: between BOOLEAN and numbers too */
} CastContext;

bool type_can_cast(Type from, Type to, CastContext context);
