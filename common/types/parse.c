#include "common/types/parse.h"

#include "common/types/binary.h"
#include "common/types/decimal.h"
#include "common/types/duration.h"
#include "common/types/scanner.h"
#include "common/types/type_rules.h"
#include "common/types/utf8.h"

/* How much of a text an error message quotes. */
static int quoted_bytes(Text text)
{
    enum { QUOTED_CHARACTERS = 60, QUOTED_BYTES = QUOTED_CHARACTERS * UTF8_MAX_BYTES };
    const size_t bytes = utf8_prefix_bytes(text, QUOTED_CHARACTERS);
    return (int)MIN(bytes, QUOTED_BYTES);
}

static Status refuse(Text text, Type type, SqlState sqlstate, Error *err)
{
    const char *fault =
        sqlstate == SQLSTATE_NUMERIC_OUT_OF_RANGE ? "out of range for" : "not a valid";
    const int shown = quoted_bytes(text);
    return error_set(err, sqlstate, "\"%.*s%s\" is %s %s", shown, text.bytes,
                     (size_t)shown < text.length ? "..." : "", fault, type_name(type).text);
}

bool parse_boolean(Text text, bool *out)
{
    static const char *const words[][2] = {{"false", "true"}, {"f", "t"},    {"0", "1"},
                                           {"no", "yes"},     {"off", "on"}, {"n", "y"}};
    text = scan_trim(text);
    for (size_t index = 0; index < COUNT_OF(words); index++) {
        *out = scan_is_word(text, words[index][true]);
        if (*out || scan_is_word(text, words[index][false]))
            return true;
    }
    return false;
}

/* Takes whole numbers in any notation, such as 7.0 and 1e3. */
static Status parse_integer_value(Text text, Type type, Int128 *out, Error *err)
{
    int64_t plain;
    Numeral numeral;
    if (parse_int64(text, &plain)) {
        *out = plain;
    } else if (!scan_numeral(text, &numeral)) {
        return refuse(text, type, SQLSTATE_INVALID_TEXT_REPRESENTATION, err);
    } else if (!parse_decimal(text, DECIMAL_MAX_DIGITS, QUOTIENT_SCALE, out)) {
        return refuse(text, type, SQLSTATE_NUMERIC_OUT_OF_RANGE, err);
    } else if (*out % power_of_ten(QUOTIENT_SCALE) != 0) {
        (void)refuse(text, type, SQLSTATE_INVALID_TEXT_REPRESENTATION, err);
        return error_hint(err, "Use DECIMAL or DOUBLE for numbers with a fraction.");
    } else {
        *out /= power_of_ten(QUOTIENT_SCALE);
    }
    return type_holds(type, *out, *out) ? STATUS_OK
                                        : refuse(text, type, SQLSTATE_NUMERIC_OUT_OF_RANGE, err);
}

static Status refuse_number(Text text, Type type, Error *err)
{
    Numeral numeral;
    return refuse(text, type,
                  scan_numeral(text, &numeral) ? SQLSTATE_NUMERIC_OUT_OF_RANGE
                                               : SQLSTATE_INVALID_TEXT_REPRESENTATION,
                  err);
}

static Status refuse_time(Text text, Type type, Error *err)
{
    int64_t timestamp;
    (void)refuse(text, type, SQLSTATE_INVALID_DATETIME_FORMAT, err);
    if (type.id == TYPE_TIME)
        return error_hint(err, "Write a time of day as HH:MM:SS.");
    if (type.id == TYPE_INTERVAL)
        return error_hint(err, "Write amounts with units, such as '1 year 2 days 03:04:05'.");
    if (type.id == TYPE_DATE && parse_timestamp(text, &timestamp))
        return error_hint(err, "A DATE is a calendar day. Use TIMESTAMP to keep the time of day.");
    return error_hint(err, "Write a day of the calendar as YYYY-MM-DD%s.",
                      type.id != TYPE_DATE ? ", and then any time as HH:MM:SS" : "");
}

static Status check_text(Text text, Type type, Error *err)
{
    if (!utf8_is_valid(text))
        return error_set(err, SQLSTATE_INVALID_ENCODING, "text is not valid UTF-8");
    if (type.max_length == 0 || utf8_prefix_bytes(text, type.max_length) == text.length)
        return STATUS_OK;
    (void)error_set(err, SQLSTATE_STRING_TOO_LONG, "text of %zu characters is too long for %s",
                    utf8_length(text), type_name(type).text);
    return error_detail(err, "It begins with \"%.*s\".", quoted_bytes(text), text.bytes);
}

static Status check_bytes(Text bytes, Type type, Error *err)
{
    if (type.max_length == 0 || bytes.length <= type.max_length)
        return STATUS_OK;
    return error_set(err, SQLSTATE_STRING_TOO_LONG, "%zu bytes are too many for %s", bytes.length,
                     type_name(type).text);
}

static bool parse_about_time(Text text, Type type, Int128 *out)
{
    int32_t days = 0;
    int64_t microseconds = 0;
    if (type.id == TYPE_INTERVAL)
        return duration_parse(text, FIELD_NONE, FIELD_NONE, out);
    if (type.id == TYPE_DATE) {
        const bool is_date = parse_date(text, &days);
        *out = days;
        return is_date;
    }
    const bool is_parsed = type.id == TYPE_TIME ? parse_time(text, &microseconds)
                                                : parse_instant(text, type.zone, &microseconds);
    *out = microseconds;
    return is_parsed;
}

Status parse_printable(Arena *arena, Text text, Type type, Value *out, Error *err)
{
    if (type.id == TYPE_BINARY) {
        const Text printed = text;
        if (!binary_parse(arena, printed, &text))
            return refuse(printed, type, SQLSTATE_INVALID_TEXT_REPRESENTATION, err);
    }
    return parse_value(text, type, out, err);
}

Status parse_value(Text text, Type type, Value *out, Error *err)
{
    bool truth;
    *out = (Value){0};
    if (type_is_about_time(type))
        return parse_about_time(text, type, &out->exact) ? STATUS_OK : refuse_time(text, type, err);
    switch (type.id) {
    case TYPE_BOOLEAN:
        if (!parse_boolean(text, &truth))
            return refuse(text, type, SQLSTATE_INVALID_TEXT_REPRESENTATION, err);
        out->exact = truth;
        return STATUS_OK;
    case TYPE_DECIMAL:
        if (!parse_decimal(text, type.precision, type.scale, &out->exact))
            return refuse_number(text, type, err);
        return STATUS_OK;
    case TYPE_DOUBLE:
        return parse_double(text, &out->real) ? STATUS_OK : refuse_number(text, type, err);
    case TYPE_REAL:
        if (!parse_double(text, &out->real) || !real_to_single(out->real, &out->real))
            return refuse_number(text, type, err);
        return STATUS_OK;
    case TYPE_BINARY:
        out->text = text;
        return check_bytes(text, type, err);
    case TYPE_ARRAY:
        out->text = text;
        return check_text(text, type_of(TYPE_TEXT), err);
    case TYPE_TEXT:
        out->text = text;
        return check_text(text, type, err);
    default:
        return parse_integer_value(text, type, &out->exact, err);
    }
}
