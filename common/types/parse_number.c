#include "common/buffer.h"
#include "common/types/decimal.h"
#include "common/types/parse.h"
#include "common/types/scanner.h"
#include "common/types/type_rules.h"

#include <math.h>
#include <stdlib.h>

/* Any number of this many digits fits an int64_t. */
enum { SAFE_DIGITS = 18 };

static int digit_at(const Numeral *numeral, size_t index)
{
    if (index < numeral->whole.length)
        return numeral->whole.bytes[index] - '0';
    return numeral->fraction.bytes[index - numeral->whole.length] - '0';
}

/* The numeral times 10^scale, rounded; false if that has more than 38 digits. */
static NEVER_INLINE bool scale_numeral(Numeral numeral, unsigned scale, Int128 *out)
{
    const int64_t count = (int64_t)(numeral.whole.length + numeral.fraction.length);
    const int64_t kept = (int64_t)numeral.whole.length + numeral.exponent + scale;
    Int128 value = 0;
    for (int64_t index = 0; index < MIN(kept, count); index++) {
        if (value > DECIMAL_MAX / 10)
            return false;
        value = value * 10 + digit_at(&numeral, (size_t)index);
    }
    if (kept >= 0 && kept < count)
        value += digit_at(&numeral, (size_t)kept) >= 5;
    return decimal_shift(numeral.is_negative ? -value : value, (int)MAX(kept - count, 0), out);
}

bool parse_int64(Text text, int64_t *out)
{
    text = scan_trim(text);
    const bool is_negative = scan_sign(&text);
    uint64_t magnitude = 0;
    Text digits = scan_digits(&text, &magnitude);
    if (text.length != 0 || digits.length == 0)
        return false;
    if (UNLIKELY(digits.length > SAFE_DIGITS)) {
        while (scan_byte(&digits, '0'))
            continue;
        if (digits.length > SAFE_DIGITS + 1 || magnitude > (uint64_t)INT64_MAX + is_negative)
            return false;
    }
    *out = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    return true;
}

bool parse_decimal(Text text, unsigned precision, unsigned scale, Int128 *out)
{
    Numeral numeral;
    if (!scan_numeral(text, &numeral))
        return false;
    if (LIKELY(!numeral.has_exponent && numeral.fraction.length <= scale &&
               numeral.whole.length + scale <= precision &&
               numeral.whole.length + numeral.fraction.length <= SAFE_DIGITS)) {
        *out = numeral.is_negative ? -(int64_t)numeral.digits : (int64_t)numeral.digits;
        if (numeral.fraction.length != scale)
            *out *= power_of_ten(scale - (unsigned)numeral.fraction.length);
        return true;
    }
    return scale_numeral(numeral, scale, out) && decimal_digits(*out) <= precision;
}

static bool parse_special_double(Text text, double *out)
{
    text = scan_trim(text);
    const bool is_negative = scan_sign(&text);
    if (scan_is_word(text, "nan")) {
        *out = NAN;
        return true;
    }
    *out = is_negative ? -INFINITY : INFINITY;
    return scan_is_word(text, "inf") || scan_is_word(text, "infinity");
}

static NEVER_INLINE bool parse_long_double(Text text, double *out)
{
    Buffer terminated = {0};
    buffer_append(&terminated, text.bytes, text.length);
    *out = strtod(buffer_string(&terminated), NULL);
    buffer_destroy(&terminated);
    return isfinite(*out);
}

bool parse_double(Text text, double *out)
{
    Numeral numeral;
    if (!scan_numeral(text, &numeral))
        return parse_special_double(text, out);
    const int64_t exponent = numeral.exponent - (int64_t)numeral.fraction.length;
    const bool is_fraction = numeral.whole.length == 1 && numeral.whole.bytes[0] == '0';
    /* Without a sign, a word holds one digit more. */
    if (numeral.whole.length - is_fraction + numeral.fraction.length > SAFE_DIGITS + 1 ||
        llabs(exponent) > REAL_EXACT_EXPONENT)
        return parse_long_double(text, out);

    double magnitude;
    if (exponent <= 0)
        magnitude = decimal_to_real(numeral.digits, (unsigned)-exponent);
    else if (numeral.digits <= REAL_EXACT_MAX)
        magnitude = (double)numeral.digits * real_power_of_ten((unsigned)exponent);
    else
        return parse_long_double(text, out);
    *out = numeral.is_negative ? -magnitude : magnitude;
    return true;
}

Status parse_number_literal(Text text, Type *type, Value *out, Error *err)
{
    Numeral numeral;
    *out = (Value){0};
    if (scan_numeral(text, &numeral) && !numeral.has_exponent &&
        numeral.fraction.length <= DECIMAL_MAX_DIGITS &&
        scale_numeral(numeral, (unsigned)numeral.fraction.length, &out->exact)) {
        *type = type_for_range(out->exact, out->exact, (unsigned)numeral.fraction.length);
        return STATUS_OK;
    }
    *type = type_of(TYPE_DOUBLE);
    return parse_value(text, *type, out, err);
}
