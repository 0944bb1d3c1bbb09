/* Functions of arrays. */
#include "common/expressions/call.h"
#include "common/types/array.h"

#include <inttypes.h>

enum { BOUND_UPPER, BOUND_LOWER };

static Type element_type(const Call *call, size_t argument)
{
    return type_element_of(expr_argument(call->expr, argument)->type);
}

static Status resolve_construction(Resolution *resolution, Error *err)
{
    Expr *call = resolution->call;
    TRY(build_common_type(resolution->arena, call->arguments.items, call->arguments.count, "ARRAY",
                          resolution->position, err));
    const Type element = call->arguments.count > 0 ? expr_argument(call, 0)->type : (Type){0};
    if (element.id == TYPE_ARRAY)
        return error_at(err, resolution->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                        "an array of more than one dimension is not supported");
    call->type = type_array_of(element);
    return STATUS_OK;
}

static Status construction_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)err;
    out->text = array_write(call->scratch, type_element_of(call->expr->type), arguments,
                            call_argument_count(call));
    return STATUS_OK;
}

static Status resolve_element(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->call->type = type_element_of(expr_argument(resolution->call, 0)->type);
    return STATUS_OK;
}

static Status element_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    out->is_null = true;
    if (arguments[0].is_null || arguments[1].is_null)
        return STATUS_OK;
    ElementList elements;
    TRY(array_read(call->scratch, arguments[0].text, call->expr->type, &elements, err));
    const Int128 place = array_place(arguments[1].exact, elements.count);
    if (place >= 1 && place <= (Int128)elements.count)
        *out = elements.items[place - 1];
    return STATUS_OK;
}

static Status cardinality_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    ElementList elements;
    TRY(array_split(call->scratch, arguments[0].text, &elements, err));
    out->exact = (Int128)elements.count;
    return STATUS_OK;
}

/* An empty array has no dimension, and so no bounds. */
static Status bound_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    out->is_null = arguments[0].is_null || arguments[1].is_null || arguments[1].exact != 1;
    if (out->is_null)
        return STATUS_OK;
    TRY(cardinality_row(call, arguments, out, err));
    out->is_null = out->exact == 0;
    if (call_variant(call) == BOUND_LOWER)
        out->exact = 1;
    return STATUS_OK;
}

static Status to_string_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    out->is_null = arguments[0].is_null || arguments[1].is_null;
    if (out->is_null)
        return STATUS_OK;
    const Value filler = call_argument_count(call) > 2 ? arguments[2] : (Value){.is_null = true};
    ElementList elements;
    TRY(array_split(call->scratch, arguments[0].text, &elements, err));
    LIST(Text) parts = {0};
    FOR_EACH (element, &elements) {
        if (element->is_null && filler.is_null)
            continue;
        if (parts.count > 0)
            LIST_APPEND(call->scratch, &parts, arguments[1].text);
        LIST_APPEND(call->scratch, &parts, element->is_null ? filler.text : element->text);
    }
    return call_join_texts(call, parts.items, parts.count, &out->text, err);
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
    ElementList elements;
    TRY(array_read(call->scratch, arguments[1].text, type, &elements, err));
    FOR_EACH (element, &elements) {
        if (arguments[0].is_null || element->is_null) {
            out->is_null = true;
        } else if (comparison_holds((Comparison)arguments[2].exact,
                                    value_compare(type_class(type), arguments[0], *element))) {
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
    {"$array", .parameters = {PARAMETER_ANY}, .run_row = construction_row,
     .resolve = resolve_construction, .optional_count = 1, .is_variadic = true,
     .handles_nulls = true, .summary = "ARRAY[...]."},
    {"array_element", "list_extract", .parameters = {PARAMETER_ARRAY, PARAMETER_INTEGER},
     .run_row = element_row, .resolve = resolve_element, GIVES_NULLS,
     .summary = "array[index]; NULL outside the array. -1 is the last."},
    {"cardinality", .parameters = {PARAMETER_ARRAY}, TYPE_INTEGER, .run_row = cardinality_row,
     .summary = "The number of elements."},
    {"array_length", "array_upper", BOUND(BOUND_UPPER),
     .summary = "The last index in a dimension; NULL for an empty array."},
    {"array_length", .parameters = {PARAMETER_ARRAY}, TYPE_INTEGER, .run_row = cardinality_row,
     .summary = "The number of elements."},
    {"length", .parameters = {PARAMETER_ARRAY}, TYPE_INTEGER, .run_row = cardinality_row,
     .summary = "The number of elements."},
    {"char_length", "len", .parameters = {PARAMETER_ARRAY}, TYPE_INTEGER,
     .run_row = cardinality_row, .summary = "The number of elements."},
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
