#include "common/types/type_rules.h"

#include "common/types/calendar.h"
#include "common/types/decimal.h"
#include "common/types/duration.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

enum { TEXT_MAX_DECLARED_LENGTH = INT32_MAX, TIMESTAMP_FRACTION_DIGITS = 6, FLOAT_MAX_BITS = 126 };

typedef struct TypeSpelling {
    const char *name;
    Type type; /* without modifiers */
    size_t max_modifiers;
} TypeSpelling;

#define BARE_NUMBER                                                           \
    {                                                                         \
        TYPE_DECIMAL, DECIMAL_MAX_DIGITS, QUOTIENT_SCALE, .trims_zeros = true \
    }

/* The first spelling of each type is the one that it prints as. */
static const TypeSpelling spellings[] = {
    {"BOOLEAN", {.id = TYPE_BOOLEAN}, 0},
    {"BOOL", {.id = TYPE_BOOLEAN}, 0},
    {"SMALLINT", {.id = TYPE_SMALLINT}, 0},
    {"TINYINT", {.id = TYPE_SMALLINT}, 0},
    {"INT2", {.id = TYPE_SMALLINT}, 0},
    {"INTEGER", {.id = TYPE_INTEGER}, 0},
    {"INT", {.id = TYPE_INTEGER}, 0},
    {"INT4", {.id = TYPE_INTEGER}, 0},
    {"BIGINT", {.id = TYPE_BIGINT}, 0},
    {"INT8", {.id = TYPE_BIGINT}, 0},
    {"OID", {.id = TYPE_BIGINT}, 0},
    {"DECIMAL", BARE_NUMBER, 2},
    {"DEC", BARE_NUMBER, 2},
    {"NUMERIC", BARE_NUMBER, 2},
    {"NUMBER", BARE_NUMBER, 2},
    {"HUGEINT", {TYPE_DECIMAL, .precision = DECIMAL_MAX_DIGITS}, 0},
    {"DOUBLE", {.id = TYPE_DOUBLE}, 0},
    {"DOUBLE PRECISION", {.id = TYPE_DOUBLE}, 0},
    {"FLOAT", {.id = TYPE_DOUBLE}, 1},
    {"FLOAT8", {.id = TYPE_DOUBLE}, 0},
    {"BINARY_DOUBLE", {.id = TYPE_DOUBLE}, 0},
    {"REAL", {.id = TYPE_REAL}, 0},
    {"FLOAT4", {.id = TYPE_REAL}, 0},
    {"BINARY_FLOAT", {.id = TYPE_REAL}, 0},
    {"VARCHAR", {.id = TYPE_TEXT}, 1},
    {"VARCHAR2", {.id = TYPE_TEXT}, 1},
    {"NVARCHAR", {.id = TYPE_TEXT}, 1},
    {"NVARCHAR2", {.id = TYPE_TEXT}, 1},
    {"CHARACTER VARYING", {.id = TYPE_TEXT}, 1},
    {"CHAR VARYING", {.id = TYPE_TEXT}, 1},
    {"CHAR", {.id = TYPE_TEXT}, 1},
    {"CHARACTER", {.id = TYPE_TEXT}, 1},
    {"TEXT", {.id = TYPE_TEXT}, 0},
    {"STRING", {.id = TYPE_TEXT}, 0},
    {"CLOB", {.id = TYPE_TEXT}, 0},
    {"BPCHAR", {.id = TYPE_TEXT}, 1},
    {"NAME", {.id = TYPE_TEXT}, 0},
    {"DATE", {.id = TYPE_DATE}, 0},
    {"TIMESTAMP", {.id = TYPE_TIMESTAMP}, 1},
    {"TIMESTAMP WITHOUT TIME ZONE", {.id = TYPE_TIMESTAMP}, 1},
    {"DATETIME", {.id = TYPE_TIMESTAMP}, 0},
    {"TIMESTAMPTZ", {.id = TYPE_TIMESTAMPTZ}, 1},
    {"TIMESTAMP WITH TIME ZONE", {.id = TYPE_TIMESTAMPTZ}, 1},
    {"TIME", {.id = TYPE_TIME}, 1},
    {"TIME WITHOUT TIME ZONE", {.id = TYPE_TIME}, 1},
    {"INTERVAL", {.id = TYPE_INTERVAL}, 1},
    {"BYTEA", {.id = TYPE_BINARY}, 0},
    {"BLOB", {.id = TYPE_BINARY}, 0},
    {"RAW", {.id = TYPE_BINARY}, 1},
    {"BINARY", {.id = TYPE_BINARY}, 1},
    {"VARBINARY", {.id = TYPE_BINARY}, 1},
    {"BINARY VARYING", {.id = TYPE_BINARY}, 1},
};

static const char *const unsupported_names[] = {
    "JSON",     "TIME WITH TIME ZONE", "TIMETZ",   "UUID",    "JSONB",
    "UTINYINT", "USMALLINT",           "UINTEGER", "UBIGINT", "UHUGEINT"};

static const char *bare_name(TypeId id)
{
    for (size_t index = 0; index < COUNT_OF(spellings); index++)
        if (spellings[index].type.id == id)
            return spellings[index].name;
    return "NULL";
}

TypeName type_name(Type type)
{
    TypeName name;
    if (type.id == TYPE_ARRAY)
        (void)snprintf(name.text, sizeof name.text, "%.29s[]",
                       type_name(type_element_of(type)).text);
    else if (type_equal(type, (Type)BARE_NUMBER))
        (void)snprintf(name.text, sizeof name.text, "NUMBER");
    else if (type.id == TYPE_DECIMAL)
        (void)snprintf(name.text, sizeof name.text, "DECIMAL(%d,%d)", type.precision, type.scale);
    else if (type.max_length != 0)
        (void)snprintf(name.text, sizeof name.text, "%s(%" PRIu32 ")",
                       type.id == TYPE_TEXT ? "VARCHAR" : "VARBINARY", type.max_length);
    else
        (void)snprintf(name.text, sizeof name.text, "%s", bare_name(type.id));
    return name;
}

static Status check_modifier(const TypeSpelling *spelling, const char *meaning, int64_t modifier,
                             int64_t min, int64_t max, int32_t position, Error *err)
{
    if (modifier >= min && modifier <= max)
        return STATUS_OK;
    return error_at(err, position, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "%s %s must be between %" PRId64 " and %" PRId64 ", not %" PRId64,
                    spelling->name, meaning, min, max, modifier);
}

static Status apply_modifiers(const TypeSpelling *spelling, const int64_t *modifiers, size_t count,
                              int32_t position, Type *type, Error *err)
{
    const int64_t first = modifiers[0];
    switch (type->id) {
    case TYPE_DECIMAL: {
        const int64_t scale = count > 1 ? modifiers[1] : 0;
        *type = type_decimal((unsigned)first, (unsigned)scale);
        TRY(check_modifier(spelling, "precision", first, 1, DECIMAL_MAX_DIGITS, position, err));
        return check_modifier(spelling, "scale", scale, 0, first, position, err);
    }
    case TYPE_TEXT:
    case TYPE_BINARY:
        type->max_length = (uint32_t)first;
        return check_modifier(spelling, "length", first, 1, TEXT_MAX_DECLARED_LENGTH, position,
                              err);
    case TYPE_DOUBLE:
        return check_modifier(spelling, "precision", first, 1, FLOAT_MAX_BITS, position, err);
    default:
        return check_modifier(spelling, "precision", first, 0, TIMESTAMP_FRACTION_DIGITS, position,
                              err);
    }
}

static Status refuse_name(const char *name, int32_t position, Error *err)
{
    for (size_t index = 0; index < COUNT_OF(unsupported_names); index++)
        if (strcasecmp(name, unsupported_names[index]) == 0)
            return error_at(err, position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                            "type %s is not supported", unsupported_names[index]);
    return error_at(err, position, SQLSTATE_UNDEFINED_OBJECT, "type \"%s\" does not exist", name);
}

Status type_lookup(const char *name, const int64_t *modifiers, size_t modifier_count,
                   int32_t position, Type *out, Error *err)
{
    for (size_t index = 0; index < COUNT_OF(spellings); index++) {
        const TypeSpelling *spelling = &spellings[index];
        if (strcasecmp(name, spelling->name) != 0)
            continue;
        if (modifier_count > spelling->max_modifiers)
            return error_at(err, position, SQLSTATE_SYNTAX_ERROR,
                            "too many numbers in parentheses after type %s", spelling->name);
        *out = spelling->type;
        if (modifier_count == 0)
            return STATUS_OK;
        return apply_modifiers(spelling, modifiers, modifier_count, position, out, err);
    }
    return refuse_name(name, position, err);
}

Type type_decimal(unsigned precision, unsigned scale)
{
    const unsigned needed = MAX(precision, scale);
    return (Type){.id = TYPE_DECIMAL,
                  .precision = (uint8_t)MIN(needed, DECIMAL_MAX_DIGITS),
                  .scale = (uint8_t)scale};
}

Type type_number(void)
{
    return (Type)BARE_NUMBER;
}

Type type_for_range(Int128 min, Int128 max, unsigned scale)
{
    if (scale == 0 && min >= INT32_MIN && max <= INT32_MAX)
        return type_of(TYPE_INTEGER);
    if (scale == 0 && min >= INT64_MIN && max <= INT64_MAX)
        return type_of(TYPE_BIGINT);
    return type_decimal(MAX(decimal_digits(min), decimal_digits(max)), scale);
}

Type type_for_integers(Int128 min, Int128 max)
{
    return type_for_range(min, max, 0);
}

Type type_of_sum(Type type)
{
    if (type_class(type) == CLASS_REAL)
        return type_of(TYPE_DOUBLE);
    Type sum = type_decimal(DECIMAL_MAX_DIGITS, type.scale);
    sum.trims_zeros = type.trims_zeros;
    return sum;
}

bool type_equal(Type left, Type right)
{
    return left.id == right.id && left.precision == right.precision && left.scale == right.scale &&
           left.trims_zeros == right.trims_zeros && left.max_length == right.max_length &&
           left.element == right.element && left.zone == right.zone;
}

void type_range(Type type, Int128 *min, Int128 *max)
{
    static const int64_t ranges[TYPE_ID_COUNT][2] = {
        [TYPE_BOOLEAN] = {0, 1},
        [TYPE_SMALLINT] = {INT16_MIN, INT16_MAX},
        [TYPE_INTEGER] = {INT32_MIN, INT32_MAX},
        [TYPE_BIGINT] = {INT64_MIN, INT64_MAX},
        [TYPE_DATE] = {DATE_MIN, DATE_MAX},
        [TYPE_TIMESTAMP] = {TIMESTAMP_MIN, TIMESTAMP_MAX},
        [TYPE_TIMESTAMPTZ] = {TIMESTAMP_MIN, TIMESTAMP_MAX},
        [TYPE_TIME] = {0, MICROSECONDS_PER_DAY},
    };
    if (type.id == TYPE_DECIMAL || type.id == TYPE_INTERVAL) {
        *max = type.id == TYPE_DECIMAL ? power_of_ten(type.precision) - 1 : DURATION_LIMIT;
        *min = -*max;
        return;
    }
    *min = ranges[type.id][0];
    *max = ranges[type.id][1];
}

bool type_holds(Type type, Int128 min, Int128 max)
{
    Int128 least, greatest;
    type_range(type, &least, &greatest);
    return min >= least && max <= greatest;
}

unsigned type_whole_digits(Type type)
{
    if (type.id == TYPE_DECIMAL)
        return (unsigned)(type.precision - type.scale);
    Int128 min, max;
    type_range(type, &min, &max);
    return decimal_digits(max);
}

static Type common_number(Type left, Type right)
{
    if (left.id == TYPE_DOUBLE || right.id == TYPE_DOUBLE)
        return type_of(TYPE_DOUBLE);
    if (left.id == TYPE_REAL || right.id == TYPE_REAL)
        return type_of(TYPE_REAL);
    if (type_is_integer(left) && type_is_integer(right))
        return type_of(MAX(left.id, right.id));
    const unsigned scale = MAX(left.scale, right.scale);
    Type common =
        type_decimal(MAX(type_whole_digits(left), type_whole_digits(right)) + scale, scale);
    common.trims_zeros = left.trims_zeros || right.trims_zeros;
    return common;
}

bool type_common(Type left, Type right, Type *out)
{
    if (left.id == TYPE_NULL || right.id == TYPE_NULL) {
        *out = left.id == TYPE_NULL ? right : left;
    } else if (type_is_number(left) && type_is_number(right)) {
        *out = common_number(left, right);
    } else if (left.id == TYPE_ARRAY && right.id == TYPE_ARRAY) {
        Type element;
        if (!type_common(type_element_of(left), type_element_of(right), &element))
            return false;
        *out = type_array_of(element);
    } else if (left.id == right.id) {
        *out = type_in_zone(type_of(left.id), MAX(left.zone, right.zone));
        if (left.max_length != 0 && right.max_length != 0)
            out->max_length = MAX(left.max_length, right.max_length);
    } else if (type_is_temporal(left) && type_is_temporal(right)) {
        *out = left.id > right.id ? left : right;
    } else {
        return false;
    }
    return true;
}

static bool is_widening(Type from, Type to)
{
    if (type_is_exact_number(from) && type_is_exact_number(to))
        return to.scale >= from.scale && (type_whole_digits(to) >= type_whole_digits(from) ||
                                          to.precision == DECIMAL_MAX_DIGITS);
    if (type_class(from) == CLASS_TEXT)
        return to.max_length == 0 || (from.max_length != 0 && to.max_length >= from.max_length);
    if (type_is_temporal(from))
        return to.id >= from.id;
    return to.id == TYPE_DOUBLE || from.id == to.id ||
           (to.id == TYPE_REAL && type_is_exact_number(from));
}

static bool is_number_or_truth(Type type)
{
    return type_is_number(type) || type.id == TYPE_BOOLEAN;
}

bool type_can_cast(Type from, Type to, CastContext context)
{
    Type common;
    if (from.id == TYPE_NULL)
        return true;
    if (to.id == TYPE_NULL)
        return false;
    if (from.id == TYPE_ARRAY && to.id == TYPE_ARRAY)
        return type_can_cast(type_element_of(from), type_element_of(to), context);
    if (type_common(from, to, &common))
        return context != CAST_IMPLICIT || is_widening(from, to);
    if (from.id == TYPE_TEXT || to.id == TYPE_TEXT)
        return context != CAST_IMPLICIT;
    if (to.id == TYPE_TIME)
        return context != CAST_IMPLICIT && type_is_about_time(from) && from.id != TYPE_DATE;
    if (from.id == TYPE_TIME)
        return context != CAST_IMPLICIT && to.id == TYPE_INTERVAL;
    return context == CAST_EXPLICIT && is_number_or_truth(from) && is_number_or_truth(to);
}
