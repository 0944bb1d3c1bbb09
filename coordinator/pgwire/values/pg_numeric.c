#include "coordinator/pgwire/values/pg_numeric.h"

#include "common/types/decimal.h"
#include "common/types/parse.h"
#include "common/types/scanner.h"
#include "common/types/type_rules.h"
#include "coordinator/pgwire/message.h"
#include "coordinator/pgwire/values/pg_values.h"

enum { BASE = 10000, BASE_DIGITS = 4, SIGN_POSITIVE = 0, SIGN_NEGATIVE = 0x4000 };

/* Removes the number's last digit in that base. Dividing 128 bits is many times slower. */
static uint16_t take_digit(UInt128 *number, uint32_t base)
{
    const UInt128 rest = *number <= UINT64_MAX ? (uint64_t)*number / base : *number / base;
    const uint16_t digit = (uint16_t)(*number - rest * base);
    *number = rest;
    return digit;
}

Text pg_numeric_encode(Type type, Int128 value, char space[FORMAT_MAX_BYTES])
{
    UInt128 rest = decimal_magnitude(value);
    unsigned scale = type.scale;
    for (UInt128 shorter = rest; type.trims_zeros && scale > 0 && take_digit(&shorter, 10) == 0;
         scale--)
        rest = shorter;

    uint16_t digits[DECIMAL_MAX_DIGITS / BASE_DIGITS + 2]; /* the least significant first */
    size_t count = 0;
    const unsigned odd_places = scale % BASE_DIGITS;
    if (odd_places > 0 && rest > 0)
        digits[count++] = (uint16_t)(take_digit(&rest, (uint32_t)power_of_ten(odd_places)) *
                                     power_of_ten(BASE_DIGITS - odd_places));
    while (rest > 0)
        digits[count++] = take_digit(&rest, BASE);
    size_t zeros = 0;
    while (zeros < count && digits[zeros] == 0)
        zeros++;

    const size_t fraction_count = (scale + BASE_DIGITS - 1) / BASE_DIGITS;
    char *end = store_big_endian(space, count - zeros, 2);
    end = store_big_endian(end, count > 0 ? count - fraction_count - 1 : 0, 2);
    end = store_big_endian(end, value < 0 ? SIGN_NEGATIVE : SIGN_POSITIVE, 2);
    end = store_big_endian(end, scale, 2);
    while (count > zeros)
        end = store_big_endian(end, digits[--count], 2);
    return (Text){space, (size_t)(end - space)};
}

static Status refuse_range(Error *err)
{
    return error_set(err, SQLSTATE_NUMERIC_OUT_OF_RANGE,
                     "a numeric must be finite, and have at most %d digits", DECIMAL_MAX_DIGITS);
}

static Type type_for(Int128 value, unsigned scale)
{
    const unsigned digits = decimal_digits(value);
    return type_decimal(MAX(digits, scale), scale);
}

/* Whether the digit is valid, and has nothing past the last decimal place. */
static bool is_valid_digit(int digit, int exponent)
{
    return digit >= 0 && digit < BASE &&
           (exponent >= 0 || digit % power_of_ten((unsigned)MIN(-exponent, BASE_DIGITS)) == 0);
}

Status pg_numeric_decode(Text bytes, Type *type, Int128 *out, Error *err)
{
    PgMessage fields = {.rest = bytes};
    const uint16_t count = (uint16_t)message_read_int16(&fields);
    const int weight = message_read_int16(&fields);
    const int sign = message_read_int16(&fields);
    const uint16_t scale = (uint16_t)message_read_int16(&fields);
    if (fields.is_malformed || fields.rest.length != count * sizeof(int16_t))
        return error_set(err, SQLSTATE_INVALID_BINARY, "a binary numeric has the wrong length");
    if ((sign != SIGN_POSITIVE && sign != SIGN_NEGATIVE) || scale > DECIMAL_MAX_DIGITS)
        return refuse_range(err);
    *out = 0;
    for (int index = 0; index < count; index++) {
        const int digit = message_read_int16(&fields);
        const int exponent = (weight - index) * BASE_DIGITS + scale;
        if (!is_valid_digit(digit, exponent))
            return error_set(err, SQLSTATE_INVALID_BINARY, "a binary numeric has a wrong digit");
        Int128 part = 0;
        if (digit != 0 && (exponent > DECIMAL_MAX_DIGITS ||
                           !decimal_shift(digit, exponent, &part) || !decimal_add(*out, part, out)))
            return refuse_range(err);
    }
    *out = sign == SIGN_NEGATIVE ? -*out : *out;
    *type = type_for(*out, scale);
    return STATUS_OK;
}

Status pg_numeric_parse(Text text, Type *type, Int128 *out, Error *err)
{
    Numeral numeral;
    const int64_t places =
        scan_numeral(text, &numeral) ? (int64_t)numeral.fraction.length - numeral.exponent : 0;
    if (places > DECIMAL_MAX_DIGITS)
        return refuse_range(err);
    const unsigned scale = (unsigned)MAX(places, 0);
    Value value;
    TRY(parse_value(text, type_decimal(DECIMAL_MAX_DIGITS, scale), &value, err));
    *out = value.exact;
    *type = type_for(*out, scale);
    return STATUS_OK;
}
