/* The expected bytes follow from the layouts of PostgreSQL's binary formats. */
#include "common/types/decimal.h"
#include "common/types/type_rules.h"
#include "coordinator/pgwire/values/pg_types.h"
#include "coordinator/pgwire/values/pg_values.h"
#include "tests/unit/unit.h"

#define BYTES(literal) ((Text){literal, sizeof(literal) - 1})

enum { OID_INT4_ARRAY = 1007, OID_NUMERIC_ARRAY = 1231 };

/* Whether decoding in one format and encoding in the other gives those bytes. */
static bool converts(uint32_t oid, WireFormat from, Text input, WireFormat to, Text expected)
{
    Arena arena = {0};
    Type type;
    Value value;
    Text output;
    char space[FORMAT_MAX_BYTES];
    Error err;
    const bool is_right =
        pg_value_decode(&arena, oid, from, ZONE_UTC, input, &type, &value, &err) == STATUS_OK &&
        pg_value_encode(&arena, type, to, value, space, &output, &err) == STATUS_OK &&
        text_equal(output, expected);
    arena_destroy(&arena);
    return is_right;
}

static bool reads_as(uint32_t oid, Text binary, const char *text)
{
    return converts(oid, WIRE_BINARY, binary, WIRE_TEXT, text_of(text));
}

static bool is_pair(uint32_t oid, const char *text, Text binary)
{
    return converts(oid, WIRE_TEXT, text_of(text), WIRE_BINARY, binary) &&
           reads_as(oid, binary, text);
}

static bool is_refused(uint32_t oid, WireFormat format, Text input, SqlState sqlstate)
{
    Arena arena = {0};
    Error err;
    const Status status =
        pg_value_decode(&arena, oid, format, ZONE_UTC, input, &(Type){0}, &(Value){0}, &err);
    arena_destroy(&arena);
    return status != STATUS_OK && err.sqlstate == sqlstate;
}

UNIT_TEST(pg_values, fixed_widths)
{
    CU_ASSERT(is_pair(OID_BOOL, "t", BYTES("\1")));
    CU_ASSERT(is_pair(OID_INT2, "-2", BYTES("\xff\xfe")));
    CU_ASSERT(is_pair(OID_INT4, "258", BYTES("\0\0\1\2")));
    CU_ASSERT(is_pair(OID_INT8, "-9223372036854775808", BYTES("\x80\0\0\0\0\0\0\0")));
    CU_ASSERT(is_pair(OID_FLOAT8, "-1.5", BYTES("\xbf\xf8\0\0\0\0\0\0")));
    CU_ASSERT(is_pair(OID_DATE, "1999-12-31", BYTES("\xff\xff\xff\xff")));
    CU_ASSERT(is_pair(OID_TIMESTAMP, "2000-01-01 00:00:00.000256", BYTES("\0\0\0\0\0\0\1\0")));
    CU_ASSERT(reads_as(OID_FLOAT4, BYTES("\x3f\xc0\0\0"), "1.5"));
    CU_ASSERT(reads_as(OID_OID, BYTES("\xff\xff\xff\xff"), "4294967295"));
}

UNIT_TEST(pg_values, numerics)
{
    CU_ASSERT(is_pair(OID_NUMERIC, "0.00", BYTES("\0\0\0\0\0\0\0\2")));
    CU_ASSERT(is_pair(OID_NUMERIC, "10000", BYTES("\0\1\0\1\0\0\0\0\0\1")));
    CU_ASSERT(is_pair(OID_NUMERIC, "-10002.5", BYTES("\0\3\0\1\x40\0\0\1\0\1\0\2\x13\x88")));
    CU_ASSERT(is_pair(OID_NUMERIC, "0.00001", BYTES("\0\1\xff\xfe\0\0\0\5\x03\xe8")));
    CU_ASSERT(converts(OID_NUMERIC, WIRE_TEXT, text_of("1.5E+3"), WIRE_TEXT, text_of("1500")));
}

UNIT_TEST(pg_values, widest_numerics_survive_at_every_scale)
{
    for (unsigned scale = 0; scale <= DECIMAL_MAX_DIGITS; scale++) {
        const Type type = type_decimal(DECIMAL_MAX_DIGITS, scale);
        const Value value = {.exact = -DECIMAL_MAX};
        char binary_space[FORMAT_MAX_BYTES], text_space[FORMAT_MAX_BYTES];
        Text binary;
        Error err;
        CU_ASSERT_FATAL(pg_value_encode(NULL, type, WIRE_BINARY, value, binary_space, &binary,
                                        &err) == STATUS_OK);
        CU_ASSERT(converts(OID_NUMERIC, WIRE_BINARY, binary, WIRE_TEXT,
                           format_value(type, value, text_space)));
    }
}

UNIT_TEST(pg_values, arrays)
{
    CU_ASSERT(is_pair(OID_INT4_ARRAY, "{}", BYTES("\0\0\0\0\0\0\0\0\0\0\0\x17")));
    CU_ASSERT(is_pair(OID_INT4_ARRAY, "{7,NULL}",
                      BYTES("\0\0\0\1\0\0\0\1\0\0\0\x17\0\0\0\2\0\0\0\1"
                            "\0\0\0\4\0\0\0\7\xff\xff\xff\xff")));
    CU_ASSERT(converts(OID_NUMERIC_ARRAY, WIRE_TEXT, text_of("{1,2.50}"), WIRE_TEXT,
                       text_of("{1.00,2.50}")));
}

UNIT_TEST(pg_values, bad_values_are_refused)
{
    const SqlState malformed = SQLSTATE_INVALID_BINARY, too_large = SQLSTATE_NUMERIC_OUT_OF_RANGE;
    CU_ASSERT(is_refused(OID_INT4, WIRE_BINARY, BYTES("\0\1"), malformed));
    CU_ASSERT(is_refused(OID_INT2, WIRE_TEXT, text_of("40000"), too_large));
    CU_ASSERT(is_refused(OID_TEXT, WIRE_BINARY, BYTES("\xc3"), SQLSTATE_INVALID_ENCODING));
    CU_ASSERT(is_refused(OID_TEXT, WIRE_TEXT, BYTES("a\0b"), SQLSTATE_INVALID_ENCODING));
    CU_ASSERT(is_refused(OID_DATE, WIRE_BINARY, BYTES("\x7f\xff\xff\xff"),
                         SQLSTATE_DATETIME_OUT_OF_RANGE));
    CU_ASSERT(is_refused(OID_NUMERIC, WIRE_BINARY, BYTES("\0\0\0\0\xc0\0\0\0"), too_large));
    CU_ASSERT(is_refused(OID_NUMERIC, WIRE_BINARY, BYTES("\0\1\x7f\xff\0\0\0\0\0\1"), too_large));
    CU_ASSERT(is_refused(OID_NUMERIC, WIRE_BINARY, BYTES("\0\1\0\0\0\0\0\0\x27\x10"), malformed));
    CU_ASSERT(is_refused(OID_NUMERIC, WIRE_BINARY, BYTES("\0\2\0\0\0\0\0\0\0\1"), malformed));
    CU_ASSERT(is_refused(OID_NUMERIC, WIRE_TEXT, text_of("1e-50"), too_large));
    CU_ASSERT(is_refused(OID_INT4_ARRAY, WIRE_BINARY,
                         BYTES("\0\0\0\1\0\0\0\0\0\0\0\x17\x7f\xff\xff\xff\0\0\0\1"), malformed));
}

UNIT_TEST(pg_values, types_have_oids_and_modifiers)
{
    CU_ASSERT_EQUAL(pg_type_modifier(type_decimal(15, 2)), 983046);
    CU_ASSERT_EQUAL(pg_type_modifier((Type){TYPE_TEXT, .max_length = 25}), 29);
    CU_ASSERT_EQUAL(pg_type_oid((Type){TYPE_TEXT, .max_length = 25}), OID_VARCHAR);
    CU_ASSERT_EQUAL(pg_type_oid(type_of(TYPE_NULL)), OID_TEXT);
    CU_ASSERT_EQUAL(pg_type_oid(type_array_of(type_of(TYPE_INTEGER))), OID_INT4_ARRAY);
}
