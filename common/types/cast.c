#include "common/types/cast.h"

#include "common/types/array.h"
#include "common/types/decimal.h"
#include "common/types/duration.h"
#include "common/types/format.h"
#include "common/types/parse.h"
#include "common/types/type_rules.h"
#include "common/types/utf8.h"

#include <math.h>

static Status cast_to_text(Arena *arena, Type from, Type to, bool is_assignment, Value value,
                           Value *out, Error *err)
{
    char space[FORMAT_MAX_BYTES];
    const Text whole = from.id == TYPE_TEXT || from.id == TYPE_ARRAY
                           ? value.text
                           : text_copy(arena, format_printable(arena, from, value, space));
    out->text = whole;
    if (to.max_length != 0)
        out->text.length = utf8_prefix_bytes(whole, to.max_length);
    if (is_assignment && out->text.length < whole.length)
        return parse_value(whole, to, out, err);
    return STATUS_OK;
}

static Status refuse_value(Type from, Type to, Value value, Error *err)
{
    char space[FORMAT_MAX_BYTES];
    const Text text = format_value(from, value, space);
    return error_set(
        err, type_is_number(to) ? SQLSTATE_NUMERIC_OUT_OF_RANGE : SQLSTATE_DATETIME_OUT_OF_RANGE,
        "%.*s is out of range for %s", (int)text.length, text.bytes, type_name(to).text);
}

static bool cast_number(Type from, Type to, Value value, Value *out)
{
    const bool is_real = type_class(from) == CLASS_REAL;
    if (type_class(to) == CLASS_REAL) {
        out->real = is_real ? value.real : decimal_to_real(value.exact, from.scale);
        return to.id == TYPE_DOUBLE || real_to_single(out->real, &out->real);
    }
    if (to.id == TYPE_BOOLEAN) {
        out->exact = is_real ? value.real != 0 : value.exact != 0;
        return true;
    }
    if (is_real && type_is_integer(to))
        value.real = rint(value.real); /* halves go to the even integer, unlike a decimal's */
    if (from.id == TYPE_REAL && to.scale > 0)
        value.real = real_shorten_single(value.real);
    const bool fits = is_real ? decimal_from_real(value.real, to.scale, &out->exact)
                              : decimal_shift(value.exact, to.scale - from.scale, &out->exact);
    return fits && type_holds(to, out->exact, out->exact);
}

static Status cast_to_date(bool is_assignment, Value timestamp, Value *out, Error *err)
{
    out->exact = calendar_day_of((int64_t)timestamp.exact);
    if (!is_assignment || calendar_time_of((int64_t)timestamp.exact) == 0)
        return STATUS_OK;
    char space[FORMAT_MAX_BYTES];
    return parse_value(format_value(type_of(TYPE_TIMESTAMP), timestamp, space), type_of(TYPE_DATE),
                       out, err);
}

/* What a clock shows of the value, in microseconds. */
static int64_t local_time(Type type, Int128 held)
{
    if (type.id == TYPE_INTERVAL)
        return calendar_wrap_time(duration_unpack(held).microseconds);
    if (type.id == TYPE_TIMESTAMPTZ)
        return (int64_t)held + time_zone_offset(type.zone, (int64_t)held);
    return (int64_t)held * (type.id == TYPE_DATE ? MICROSECONDS_PER_DAY : 1);
}

static Status cast_time(Type from, Type to, bool is_assignment, Value value, Value *out, Error *err)
{
    const int64_t local = local_time(from, value.exact);
    out->exact = to.id == TYPE_TIMESTAMPTZ ? time_zone_to_instant(to.zone, local) : local;
    if (!calendar_holds(out->exact))
        return refuse_value(from, to, value, err);
    if (to.id == TYPE_DATE)
        return cast_to_date(is_assignment, *out, out, err);
    if (to.id == TYPE_TIME)
        out->exact = calendar_time_of(local);
    else if (to.id == TYPE_INTERVAL)
        out->exact = duration_pack((Duration){.microseconds = local});
    return STATUS_OK;
}

static Status cast_to_array(Arena *arena, Type from, Type to, bool is_assignment, Text array,
                            Value *out, Error *err)
{
    const Type source = from.id == TYPE_ARRAY ? type_element_of(from) : type_of(TYPE_TEXT);
    const Type target = type_element_of(to);
    ElementList elements;
    TRY(array_read(arena, array, source, &elements, err));
    FOR_EACH (element, &elements)
        TRY(cast_value(arena, source, target, is_assignment, *element, element, err));
    out->text = array_write(arena, target, elements.items, elements.count);
    return STATUS_OK;
}

Status cast_value(Arena *arena, Type from, Type to, bool is_assignment, Value value, Value *out,
                  Error *err)
{
    *out = value;
    if (value.is_null)
        return STATUS_OK;
    if (to.id == TYPE_TEXT)
        return cast_to_text(arena, from, to, is_assignment, value, out, err);
    if (to.id == TYPE_ARRAY)
        return cast_to_array(arena, from, to, is_assignment, value.text, out, err);
    if (from.id == TYPE_TEXT)
        return parse_printable(arena, value.text, to, out, err);
    if (to.id == TYPE_BINARY)
        return parse_value(value.text, to, out, err);
    if (type_is_about_time(to))
        return from.id == to.id ? STATUS_OK : cast_time(from, to, is_assignment, value, out, err);
    return cast_number(from, to, value, out) ? STATUS_OK : refuse_value(from, to, value, err);
}

bool cast_can_fail(Type from, Type to, bool is_assignment)
{
    if (to.id == TYPE_TEXT)
        return is_assignment && to.max_length != 0 && !type_can_cast(from, to, CAST_IMPLICIT);
    if (type_class(from) == CLASS_TEXT)
        return true;
    if (type_is_about_time(to))
        return from.id != to.id && (from.zone != to.zone || (is_assignment && to.id == TYPE_DATE));
    if (!type_is_exact_number(to))
        return from.id == TYPE_DOUBLE && to.id == TYPE_REAL;
    if (type_class(from) == CLASS_REAL)
        return true;
    Int128 min, max;
    type_range(from, &min, &max);
    const int exponent = to.scale - from.scale;
    return !decimal_shift(min, exponent, &min) || !decimal_shift(max, exponent, &max) ||
           !type_holds(to, min, max);
}

bool cast_keeps_order(Type from, Type to)
{
    if (type_class(from) == CLASS_TEXT || to.id == TYPE_TEXT)
        return from.id == TYPE_TEXT && to.id == TYPE_TEXT && type_can_cast(from, to, CAST_IMPLICIT);
    if (to.id == TYPE_TIMESTAMPTZ && from.id != TYPE_TIMESTAMP)
        return true;
    /* Clocks that are put back run out of order. */
    return to.id != TYPE_BOOLEAN && to.id != TYPE_TIME && time_zone_is_fixed(from.zone) &&
           time_zone_is_fixed(to.zone);
}
