/* Functions of arrays. */
#include "common/expressions/call.h"
#include "common/types/array_elements.h"

#include <inttypes.h>

enum { BOUND_UPPER, BOUND_LOWER };

static Type element_type(const Call *call, size_t argument)
{
    return type_element_of(expr_argument(call->expr, argument)->type);
}

static Status run_cardinality(Call *call, Vector *out, Error *err)
{
    (void)err;
    const Text *arrays = call_texts(call, 0);
    int64_t *counts = ARENA_ARRAY(call->scratch, int64_t, call->count);
    for (size_t row = 0; row < call->count; row++)
        counts[row] = (int64_t)array_count(arrays[row]);
    *out = call_integer_results(call, counts);
    return STATUS_OK;
}

/* An empty array has no dimension, and so no bounds. */
static Status bound_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)err;
    out->is_null = arguments[0].is_null || arguments[1].is_null || arguments[1].exact != 1;
    if (out->is_null)
        return STATUS_OK;
    out->exact = (Int128)array_count(arguments[0].text);
    out->is_null = out->exact == 0;
    if (call_variant(call) == BOUND_LOWER)
        out->exact = 1;
    return STATUS_OK;
}

static void join_elements(Arena *scratch, Text array, Text delimiter, Value filler, Text *joined)
{
    Text rest = array_elements(array);
    if (rest.length > 0 && delimiter.length == 1 &&
        array_swap_separators(text_after(rest, 1), ',', delimiter.bytes[0], joined))
        return;
    for (bool is_first = true; rest.length > 0;) {
        const Text written = array_take_element(&rest);
        const bool is_null = array_element_is_null(written);
        if (is_null && filler.is_null)
            continue;
        if (!is_first)
            text_extend(joined, delimiter);
        text_extend(joined, is_null ? filler.text : array_element_unquoted(scratch, written));
        is_first = false;
    }
}

static Status to_string_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    out->is_null = arguments[0].is_null || arguments[1].is_null;
    if (out->is_null)
        return STATUS_OK;
    const Value filler = call_argument_count(call) > 2 ? arguments[2] : (Value){.is_null = true};
    const Text array = arguments[0].text;
    /* For each element, beyond the comma that it has. */
    const Int128 added =
        (Int128)arguments[1].text.length - 1 + (filler.is_null ? 0 : filler.text.length);
    const Int128 room = array.length + (added > 0 ? added * array_count(array) : 0);
    TRY(call_start_text(call, room + ARRAY_SWAP_SLACK, &out->text, err));
    join_elements(call->scratch, array, arguments[1].text, filler, &out->text);
    return STATUS_OK;
}

static Status resolve_concatenation(Resolution *resolution, Error *err)
{
    Expr *call = resolution->call;
    TRY(build_common_type(resolution->arena, call->arguments.items, 2, "array",
                          resolution->position, err));
    call->type = expr_argument(call, 0)->type;
    if (call->type.id == TYPE_ARRAY)
        return STATUS_OK;
    return error_at(err, resolution->position, SQLSTATE_DATATYPE_MISMATCH,
                    "array_cat takes arrays, not %s", type_name(call->type).text);
}

static Status concatenation_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text empty = text_of("{}");
    for (size_t side = 0; side < 2; side++) {
        *out = arguments[1 - side];
        if (arguments[side].is_null || (!out->is_null && text_equal(arguments[side].text, empty)))
            return STATUS_OK;
    }
    const Text parts[] = {{arguments[0].text.bytes, arguments[0].text.length - 1},
                          text_of(","),
                          text_after(arguments[1].text, 1)};
    return call_join_texts(call, parts, COUNT_OF(parts), &out->text, err);
}

/* The value has the elements' type, and the third argument is a Comparison. */
static Status any_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    out->is_null = arguments[1].is_null;
    out->exact = false;
    if (out->is_null)
        return STATUS_OK;
    const Type type = element_type(call, 1);
    for (Text rest = array_elements(arguments[1].text); rest.length > 0;) {
        Value element;
        TRY(array_element_value(call->scratch, array_take_element(&rest), type, &element, err));
        if (arguments[0].is_null || element.is_null) {
            out->is_null = true;
        } else if (comparison_holds((Comparison)arguments[2].exact,
                                    array_compare_elements(type, arguments[0], element))) {
            *out = (Value){.exact = true};
            break;
        }
    }
    return STATUS_OK;
}

/* Takes a start, a stop, a step and the greatest length allowed. */
static Status series_length_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call;
    const Int128 span = arguments[1].exact - arguments[0].exact;
    const Int128 step = arguments[2].exact;
    if (step == 0)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the step of generate_series must not be zero");
    out->exact = span != 0 && (span < 0) != (step < 0) ? 0 : span / step + 1;
    if (out->exact <= arguments[3].exact)
        return STATUS_OK;
    return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                     "a series can give at most %" PRId64 " rows", (int64_t)arguments[3].exact);
}

#define GIVES_NULLS .handles_nulls = true, .makes_nulls = true
#define BOUND(which)                                                                        \
    .parameters = {PARAMETER_ARRAY, PARAMETER_INTEGER}, TYPE_INTEGER, .run_row = bound_row, \
    GIVES_NULLS, .variant = (which)

static const Function rows[] = {
    {"cardinality", .parameters = {PARAMETER_ARRAY}, TYPE_INTEGER, run_cardinality,
     .summary = "The number of elements."},
    {"array_length", "array_upper", BOUND(BOUND_UPPER),
     .summary = "The last index in a dimension; NULL for an empty array."},
    {"array_length", .parameters = {PARAMETER_ARRAY}, TYPE_INTEGER, run_cardinality,
     .summary = "The number of elements."},
    {"length", .parameters = {PARAMETER_ARRAY}, TYPE_INTEGER, run_cardinality,
     .summary = "The number of elements."},
    {"char_length", "len", .parameters = {PARAMETER_ARRAY}, TYPE_INTEGER, run_cardinality,
     .summary = "The number of elements."},
    {"array_lower", BOUND(BOUND_LOWER),
     .summary = "The first index in a dimension; NULL for an empty array."},
    {"array_to_string", .parameters = {PARAMETER_ARRAY, PARAMETER_TEXT, PARAMETER_TEXT}, TYPE_TEXT,
     .run_row = to_string_row, .can_fail = call_always_can_fail, .optional_count = 1, GIVES_NULLS,
     .summary = "The elements with a delimiter between them, and a text or nothing for NULLs."},
    {"array_cat", "list_concat", .parameters = {PARAMETER_ANY, PARAMETER_ANY},
     .run_row = concatenation_row, .resolve = resolve_concatenation,
     .can_fail = call_always_can_fail, .handles_nulls = true,
     .summary = "One array's elements, then another's."},
    {"$any", .parameters = {PARAMETER_ANY, PARAMETER_ARRAY, PARAMETER_INTEGER}, TYPE_BOOLEAN,
     .run_row = any_row, GIVES_NULLS, .summary = "A comparison with ANY (array)."},
    {"$series_length",
     .parameters = {PARAMETER_INTEGER, PARAMETER_INTEGER, PARAMETER_INTEGER, PARAMETER_INTEGER},
     TYPE_BIGINT, .run_row = series_length_row, .can_fail = call_always_can_fail,
     .summary = "The rows of generate_series, within a limit."},
};

const FunctionFamily array_functions = {rows, COUNT_OF(rows)};
