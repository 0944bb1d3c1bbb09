#include "common/types/cast.h"

#include "common/types/array.h"
#include "common/types/calendar.h"
#include "common/types/decimal.h"
#include "common/types/format.h"
#include "common/types/parse.h"
#include "common/types/type_rules.h"
#include "common/types/utf8.h"

static Status cast_to_text(Arena *arena, Type from, Type to, bool is_assignment, Value value,
                           Value *out, Error *err)
{
    char space[FORMAT_MAX_BYTES];
    const Text whole = type_class(from) == CLASS_TEXT
                           ? value.text
                           : text_copy(arena, format_value(from, value, space));
    out->text = whole;
    if (to.max_length != 0)
        out->text.length = utf8_prefix_bytes(whole, to.max_length);
    if (is_assignment && out->text.length < whole.length)
        return parse_value(whole, to, out, err);
    return STATUS_OK;
}

static Status cast_to_exact_number(Type from, Type to, Value value, Int128 *out, Error *err)
{
    const bool fits = from.id == TYPE_DOUBLE
                          ? decimal_from_real(value.real, to.scale, out)
                          : decimal_shift(value.exact, to.scale - from.scale, out);
    if (fits && type_holds(to, *out, *out))
        return STATUS_OK;
    char space[FORMAT_MAX_BYTES];
    const Text text = format_value(from, value, space);
    return error_set(err, SQLSTATE_NUMERIC_OUT_OF_RANGE, "%.*s is out of range for %s",
                     (int)text.length, text.bytes, type_name(to).text);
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
        return parse_value(value.text, to, out, err);
    if (type_is_exact_number(to))
        return cast_to_exact_number(from, to, value, &out->exact, err);
    if (from.id == to.id)
        return STATUS_OK;
    if (to.id == TYPE_DATE)
        return cast_to_date(is_assignment, value, out, err);
    if (to.id == TYPE_TIMESTAMP)
        out->exact = value.exact * MICROSECONDS_PER_DAY;
    else if (to.id == TYPE_DOUBLE)
        out->real = decimal_to_real(value.exact, from.scale);
    else
        out->exact = from.id == TYPE_DOUBLE ? value.real != 0 : value.exact != 0;
    return STATUS_OK;
}

bool cast_can_fail(Type from, Type to, bool is_assignment)
{
    if (to.id == TYPE_TEXT)
        return is_assignment && to.max_length != 0 && !type_can_cast(from, to, CAST_IMPLICIT);
    if (type_class(from) == CLASS_TEXT)
        return true;
    if (!type_is_exact_number(to))
        return is_assignment && from.id == TYPE_TIMESTAMP && to.id == TYPE_DATE;
    if (from.id == TYPE_DOUBLE)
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
    return to.id != TYPE_BOOLEAN;
}
