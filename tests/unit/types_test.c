#include "common/hash.h"
#include "common/types/calendar.h"
#include "common/types/cast.h"
#include "common/types/decimal.h"
#include "common/types/format.h"
#include "common/types/parse.h"
#include "common/types/type_rules.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>

static Int128 wide(const char *digits)
{
    Int128 value = 0;
    for (const char *cursor = digits + (digits[0] == '-'); *cursor != '\0'; cursor++)
        value = value * 10 + (*cursor - '0');
    return digits[0] == '-' ? -value : value;
}

static bool reads_as(Type type, const char *input, const char *printed)
{
    Value value;
    Error err;
    char space[FORMAT_MAX_BYTES];
    return parse_value(text_of(input), type, &value, &err) == STATUS_OK &&
           text_equal(format_value(type, value, space), text_of(printed));
}

static bool is_refused(Type type, const char *input, SqlState sqlstate)
{
    Value value;
    Error err;
    return parse_value(text_of(input), type, &value, &err) == STATUS_FAILED &&
           err.sqlstate == sqlstate;
}

UNIT_TEST(decimal, counts_digits_at_every_power_of_ten)
{
    CU_ASSERT_EQUAL(decimal_digits(0), 1);
    for (unsigned exponent = 1; exponent <= DECIMAL_MAX_DIGITS; exponent++) {
        CU_ASSERT_EQUAL(decimal_digits(power_of_ten(exponent) - 1), exponent);
        CU_ASSERT_EQUAL(decimal_digits(-power_of_ten(exponent)), exponent + 1);
    }
}

UNIT_TEST(decimal, rounds_half_away_from_zero)
{
    Int128 result;
    CU_ASSERT(decimal_shift(25, -1, &result) && result == 3);
    CU_ASSERT(decimal_shift(-25, -1, &result) && result == -3);
    CU_ASSERT(decimal_shift(-249, -2, &result) && result == -2);
    CU_ASSERT(decimal_divide(2, 18, -3, &result) && result == -666666666666666667);
    CU_ASSERT(decimal_from_real(2.675, 2, &result) && result == 268);
    CU_ASSERT_FALSE(decimal_from_real(NAN, 2, &result));
}

UNIT_TEST(decimal, goes_through_256_bits)
{
    Int128 result;
    CU_ASSERT(decimal_divide(DECIMAL_MAX, 37, DECIMAL_MAX, &result) && result == power_of_ten(37));
    CU_ASSERT(decimal_divide(1, 74, 3 * power_of_ten(36), &result) && result == DECIMAL_MAX / 3);
    CU_ASSERT(decimal_multiply_rounded(DECIMAL_MAX, DECIMAL_MAX, 38, &result) &&
              result == DECIMAL_MAX - 1);
    CU_ASSERT_FALSE(decimal_divide(DECIMAL_MAX, 38, DECIMAL_MAX, &result));
    CU_ASSERT_FALSE(decimal_divide(DECIMAL_MAX, 76, DECIMAL_MAX, &result));
    CU_ASSERT_FALSE(decimal_add(DECIMAL_MAX, 1, &result));
}

static Int128 random_magnitude(uint64_t seed, unsigned max_digits)
{
    const UInt128 bits = (UInt128)hash_integer(seed) << 64 | hash_integer(~seed);
    return (Int128)(bits % (UInt128)power_of_ten(1 + (unsigned)(bits >> 100) % max_digits));
}

UNIT_TEST(decimal, divides_as_one_does_by_hand)
{
    unsigned wrong = 0;
    for (uint64_t trial = 1; trial < 20000; trial++) {
        const Int128 dividend = random_magnitude(2 * trial, 38);
        const Int128 divisor = random_magnitude(2 * trial + 1, 37) + 1;
        const unsigned exponent = (unsigned)(trial % 60);
        Int128 quotient = dividend / divisor;
        Int128 remainder = dividend % divisor;
        bool fits = true;
        for (unsigned digit = 0; digit < exponent && fits; digit++) {
            fits = quotient <= DECIMAL_MAX / 10;
            quotient = fits ? quotient * 10 + remainder * 10 / divisor : 0;
            remainder = remainder * 10 % divisor;
        }
        Int128 result;
        wrong += decimal_divide(dividend, exponent, divisor, &result) != fits ||
                 (fits && result != quotient + (2 * remainder >= divisor));
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

UNIT_TEST(decimal, becomes_the_double_that_its_digits_read_as)
{
    unsigned wrong = 0;
    for (uint64_t trial = 1; trial < 20000; trial++) {
        const Type type = type_decimal(DECIMAL_MAX_DIGITS, (unsigned)(trial % 39));
        const Value value = {.exact = random_magnitude(trial, 38)};
        char space[FORMAT_MAX_BYTES];
        const Text text = format_value(type, value, space);
        space[text.length] = '\0';
        double parsed;
        wrong += decimal_to_real(value.exact, type.scale) != strtod(space, NULL);
        wrong += !parse_double(text, &parsed) || parsed != strtod(space, NULL);
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

UNIT_TEST(calendar, counts_every_day)
{
    unsigned wrong = 0;
    CivilDate date = {YEAR_MIN, 1, 1};
    for (int32_t days = DATE_MIN; days <= DATE_MAX; days++) {
        const CivilDate found = calendar_date(days);
        wrong += memcmp(&found, &date, sizeof date) != 0 || calendar_days(date) != days;
        if (++date.day > calendar_days_in_month(date.year, date.month))
            date = (CivilDate){date.year + (date.month == 12), date.month % 12 + 1, 1};
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT_EQUAL(date.year, YEAR_MAX + 1);
    CU_ASSERT_EQUAL(calendar_days((CivilDate){1970, 1, 1}), 0);
    CU_ASSERT_EQUAL(calendar_weekday(0), 3);
}

UNIT_TEST(calendar, knows_weeks_and_month_ends)
{
    int32_t days;
    CU_ASSERT_EQUAL(calendar_week(calendar_days((CivilDate){2021, 1, 3})), 53);
    CU_ASSERT_EQUAL(calendar_week(calendar_days((CivilDate){2024, 12, 30})), 1);
    CU_ASSERT(calendar_add_months(calendar_days((CivilDate){2020, 3, 31}), -1, &days));
    CU_ASSERT_EQUAL(days, calendar_days((CivilDate){2020, 2, 29}));
    CU_ASSERT_FALSE(calendar_add_months(DATE_MAX, 1, &days));
    CU_ASSERT_FALSE(calendar_add_months(0, INT64_MIN, &days));
}

UNIT_TEST(parse, integers)
{
    const Type bigint = type_of(TYPE_BIGINT);
    CU_ASSERT(reads_as(bigint, " -9223372036854775808 ", "-9223372036854775808"));
    CU_ASSERT(reads_as(bigint, "+000000000000000000000012", "12"));
    CU_ASSERT(reads_as(bigint, "1.20e2", "120"));
    CU_ASSERT(is_refused(bigint, "9223372036854775808", SQLSTATE_NUMERIC_OUT_OF_RANGE));
    CU_ASSERT(is_refused(bigint, "18446744073709551617", SQLSTATE_NUMERIC_OUT_OF_RANGE));
    CU_ASSERT(is_refused(type_of(TYPE_SMALLINT), "32768", SQLSTATE_NUMERIC_OUT_OF_RANGE));
    CU_ASSERT(is_refused(bigint, "1.5", SQLSTATE_INVALID_TEXT_REPRESENTATION));
    CU_ASSERT(is_refused(bigint, "", SQLSTATE_INVALID_TEXT_REPRESENTATION));
    CU_ASSERT(is_refused(bigint, "1 2", SQLSTATE_INVALID_TEXT_REPRESENTATION));
}

UNIT_TEST(parse, decimals)
{
    const Type money = type_decimal(5, 2);
    CU_ASSERT(reads_as(money, "-.5", "-0.50"));
    CU_ASSERT(reads_as(money, "7.", "7.00"));
    CU_ASSERT(reads_as(money, "-1.005", "-1.01"));
    CU_ASSERT(reads_as(money, "12345e-3", "12.35"));
    CU_ASSERT(reads_as(money, "1e-999999", "0.00"));
    CU_ASSERT(reads_as(type_decimal(2, 2), "0.25", "0.25"));
    CU_ASSERT(is_refused(money, "999.995", SQLSTATE_NUMERIC_OUT_OF_RANGE));
    CU_ASSERT(is_refused(money, "1e999999", SQLSTATE_NUMERIC_OUT_OF_RANGE));
    CU_ASSERT(is_refused(money, ".", SQLSTATE_INVALID_TEXT_REPRESENTATION));

    Type type;
    Value value;
    Error err;
    const char *longest = "-99999999999999999999999999999999999999";
    CU_ASSERT(parse_number_literal(text_of(longest), &type, &value, &err) == STATUS_OK);
    CU_ASSERT(type_equal(type, type_decimal(38, 0)) && value.exact == wide(longest));
    CU_ASSERT(parse_number_literal(text_of("0.050"), &type, &value, &err) == STATUS_OK);
    CU_ASSERT(type_equal(type, type_decimal(3, 3)) && value.exact == 50);
}

UNIT_TEST(parse, doubles_print_short_and_read_back)
{
    const Type real = type_of(TYPE_DOUBLE);
    CU_ASSERT(reads_as(real, "0.1", "0.1"));
    CU_ASSERT(reads_as(real, "-0.0", "-0"));
    CU_ASSERT(reads_as(real, "1e14", "100000000000000"));
    CU_ASSERT(reads_as(real, "1e15", "1e+15"));
    CU_ASSERT(reads_as(real, "0.00001234", "1.234e-05"));
    CU_ASSERT(reads_as(real, "4.9e-324", "5e-324"));
    CU_ASSERT(reads_as(real, "0.30000000000000004", "0.30000000000000004"));
    CU_ASSERT(reads_as(real, "-inf", "-Infinity"));
    CU_ASSERT(reads_as(real, "nan", "NaN"));
    CU_ASSERT(is_refused(real, "1e309", SQLSTATE_NUMERIC_OUT_OF_RANGE));

    unsigned wrong = 0;
    for (uint64_t trial = 1; trial < 20000; trial++) {
        const Value value = {
            .real = ldexp((double)(hash_integer(trial) >> 11), (int)(trial % 300) - 200)};
        char space[FORMAT_MAX_BYTES];
        double parsed;
        wrong += !parse_double(format_value(real, value, space), &parsed) || parsed != value.real;
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

UNIT_TEST(parse, dates_and_timestamps)
{
    const Type date = type_of(TYPE_DATE);
    const Type timestamp = type_of(TYPE_TIMESTAMP);
    CU_ASSERT(reads_as(date, "9999-12-31", "9999-12-31"));
    CU_ASSERT(reads_as(date, "2020-2-9 00:00:00", "2020-02-09"));
    CU_ASSERT(is_refused(date, "1900-02-29", SQLSTATE_INVALID_DATETIME_FORMAT));
    CU_ASSERT(is_refused(date, "2020-0:-01", SQLSTATE_INVALID_DATETIME_FORMAT));
    CU_ASSERT(is_refused(date, "2020-01-01 00:00:01", SQLSTATE_INVALID_DATETIME_FORMAT));
    CU_ASSERT(reads_as(timestamp, "1969-12-31T23:59:59.25Z", "1969-12-31 23:59:59.25"));
    CU_ASSERT(reads_as(timestamp, "2020-01-01 00:30+01:45", "2019-12-31 22:45:00"));
    CU_ASSERT(reads_as(timestamp, "2020-01-01 10:00:00.9999996-0130", "2020-01-01 11:30:01"));
    CU_ASSERT(is_refused(timestamp, "2020-01-01 24:00:00", SQLSTATE_INVALID_DATETIME_FORMAT));
}

UNIT_TEST(parse, text_is_measured_in_characters)
{
    const Type three = {.id = TYPE_TEXT, .max_length = 3};
    CU_ASSERT(reads_as(three, "äöü", "äöü"));
    CU_ASSERT(is_refused(three, "äöüx", SQLSTATE_STRING_TOO_LONG));
    CU_ASSERT(is_refused(three, "a\xc3", SQLSTATE_INVALID_ENCODING));
    Value cut;
    Error err;
    CU_ASSERT(cast_value(NULL, type_of(TYPE_TEXT), three, false, (Value){.text = text_of("äöüx")},
                         &cut, &err) == STATUS_OK);
    CU_ASSERT(text_equal(cut.text, text_of("äöü")));
}

UNIT_TEST(type_rules, names_and_common_types)
{
    Type type;
    Error err;
    CU_ASSERT(type_lookup("number", (int64_t[]){9, 2}, 2, 0, &type, &err) == STATUS_OK);
    CU_ASSERT_STRING_EQUAL(type_name(type).text, "DECIMAL(9,2)");
    CU_ASSERT(type_common(type, type_of(TYPE_INTEGER), &type));
    CU_ASSERT_STRING_EQUAL(type_name(type).text, "DECIMAL(12,2)");
    CU_ASSERT_FALSE(type_common(type, type_of(TYPE_DATE), &type));
    CU_ASSERT(type_lookup("decimal", (int64_t[]){39}, 1, 0, &type, &err) == STATUS_FAILED);
    CU_ASSERT(type_lookup("uuid", NULL, 0, 0, &type, &err) == STATUS_FAILED);
    CU_ASSERT_EQUAL(err.sqlstate, SQLSTATE_FEATURE_NOT_SUPPORTED);
    CU_ASSERT_FALSE(type_can_cast(type_of(TYPE_BIGINT), type_of(TYPE_INTEGER), CAST_IMPLICIT));
    CU_ASSERT(type_can_cast(type_of(TYPE_BIGINT), type_of(TYPE_INTEGER), CAST_ASSIGNMENT));
}
