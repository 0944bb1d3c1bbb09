/* Functions of BYTEA. */
#include "common/expressions/call.h"
#include "common/types/binary.h"
#include "common/types/parse.h"
#include "common/types/scanner.h"

#include <inttypes.h>

typedef enum { CODE_HEX, CODE_BASE64, CODE_ESCAPE, CODE_UTF8, CODE_UPPER_HEX } Code;

/* The one that a second argument names, or else the row's variant. */
static Status find_code(const Call *call, const Value *arguments, Code *out, Error *err)
{
    static const char *const names[] = {"hex", "base64", "escape", "utf8"};
    *out = call_variant(call);
    if (call_argument_count(call) == 1)
        return STATUS_OK;
    const Text name =
        scan_is_word(arguments[1].text, "utf-8") ? text_of("utf8") : arguments[1].text;
    for (*out = 0; *out < COUNT_OF(names); ++*out)
        if (scan_is_word(name, names[*out]))
            return STATUS_OK;
    return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "the encoding for %s must be hex, base64, escape or utf8",
                     call->expr->function->name);
}

static Status encode_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text bytes = arguments[0].text;
    Code code;
    TRY(find_code(call, arguments, &code, err));
    if (code == CODE_UTF8)
        return parse_value(bytes, type_of(TYPE_TEXT), out, err);
    TRY(call_admit_text(call, (Int128)bytes.length * (code == CODE_ESCAPE ? 4 : 2), err));
    if (code == CODE_BASE64)
        out->text = binary_to_base64(call->scratch, bytes);
    else if (code == CODE_ESCAPE)
        out->text = binary_to_escapes(call->scratch, bytes);
    else
        out->text = binary_to_hex(call->scratch, bytes, "", code == CODE_UPPER_HEX);
    return STATUS_OK;
}

static Status decode_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    static bool (*const decoders[])(Arena *, Text, Text *) = {binary_from_hex, binary_from_base64,
                                                              binary_from_escapes};
    Code code;
    TRY(find_code(call, arguments, &code, err));
    out->text = arguments[0].text;
    if (code == CODE_UTF8 || decoders[code](call->scratch, arguments[0].text, &out->text))
        return STATUS_OK;
    return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "the text given to %s is not valid in its encoding",
                     call->expr->function->name);
}

static Status run_length(Call *call, Vector *out, Error *err)
{
    (void)err;
    const Text *values = call_texts(call, 0);
    int32_t *lengths = ARENA_ARRAY(call->scratch, int32_t, call->count);
    for (size_t row = 0; row < call->count; row++)
        lengths[row] = (int32_t)values[row].length;
    *out = vector_of_exact(lengths, sizeof *lengths, 0, INT32_MAX);
    return STATUS_OK;
}

static Status join_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    return call_join_texts(call, (Text[]){arguments[0].text, arguments[1].text}, 2, &out->text,
                           err);
}

static Status part_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text bytes = arguments[0].text;
    const Int128 length = (Int128)bytes.length;
    const bool has_count = call_argument_count(call) > 2;
    if (has_count && arguments[2].exact < 0)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "a length of bytes must not be negative");
    const Int128 start =
        arguments[1].exact < 0 ? length + arguments[1].exact : arguments[1].exact - 1;
    const Int128 first = MIN(MAX(start, 0), length);
    const Int128 end = has_count ? MIN(MAX(start + arguments[2].exact, first), length) : length;
    out->text = (Text){bytes.bytes + first, (size_t)(end - first)};
    return STATUS_OK;
}

static Status byte_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call;
    const Text bytes = arguments[0].text;
    const int64_t index = (int64_t)arguments[1].exact;
    if (index < 0 || (size_t)index >= bytes.length)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "there is no byte %" PRId64 " among %zu", index, bytes.length);
    out->exact = (uint8_t)bytes.bytes[index];
    return STATUS_OK;
}

#define ENCODES(code, ...)                                                   \
    .parameters = {__VA_ARGS__}, .result = TYPE_TEXT, .run_row = encode_row, \
    .can_fail = call_always_can_fail, .variant = (code)
#define DECODES(code, ...)                                                     \
    .parameters = {__VA_ARGS__}, .result = TYPE_BINARY, .run_row = decode_row, \
    .can_fail = call_always_can_fail, .variant = (code)

static const Function rows[] = {
    {"encode", "convert_from", ENCODES(0, PARAMETER_BINARY, PARAMETER_TEXT),
     .summary = "The bytes as text, in 'hex', 'base64', 'escape' or 'utf8'."},
    {"encode", DECODES(CODE_UTF8, PARAMETER_TEXT), .summary = "The bytes of the text."},
    {"decode", "convert_to", DECODES(0, PARAMETER_TEXT, PARAMETER_TEXT),
     .summary = "The bytes that the text gives in 'hex', 'base64', 'escape' or 'utf8'."},
    {"decode", ENCODES(CODE_UTF8, PARAMETER_BINARY),
     .summary = "The text that the bytes are in UTF-8."},
    {"hex", "rawtohex", ENCODES(CODE_UPPER_HEX, PARAMETER_BINARY),
     .summary = "Two upper-case digits for each byte."},
    {"hex", "rawtohex", ENCODES(CODE_UPPER_HEX, PARAMETER_TEXT),
     .summary = "Two upper-case digits for each byte."},
    {"unhex", "from_hex", DECODES(CODE_HEX, PARAMETER_TEXT),
     .summary = "A byte for each two digits."},
    {"hextoraw", DECODES(CODE_HEX, PARAMETER_TEXT), .summary = "A byte for each two digits."},
    {"to_base64", "base64", ENCODES(CODE_BASE64, PARAMETER_BINARY),
     .summary = "The bytes in Base64, on one line."},
    {"from_base64", DECODES(CODE_BASE64, PARAMETER_TEXT),
     .summary = "The bytes that the Base64 gives."},
    {"length", "octet_length", {PARAMETER_BINARY}, TYPE_INTEGER, run_length, .summary = "Bytes."},
    {"$join_bytes", .parameters = {PARAMETER_BINARY, PARAMETER_BINARY}, TYPE_BINARY,
     .run_row = join_row, .can_fail = call_always_can_fail, .summary = "Internal: || of bytes."},
    {"substring",
     "substr",
     {PARAMETER_BINARY, PARAMETER_INTEGER, PARAMETER_INTEGER},
     TYPE_BINARY,
     .run_row = part_row,
     .can_fail = call_always_can_fail,
     .optional_count = 1,
     .summary = "Some of the bytes, from 1."},
    {"get_byte", .parameters = {PARAMETER_BINARY, PARAMETER_INTEGER}, TYPE_INTEGER,
     .run_row = byte_row, .can_fail = call_always_can_fail,
     .summary = "The byte at an index, from 0."},
};

const FunctionFamily binary_functions = {rows, COUNT_OF(rows)};
