/* Functions that search an array or make another from it, and the slices of arrays and texts. */
#include "common/expressions/call.h"
#include "common/types/array.h"
#include "common/types/array_elements.h"
#include "common/types/utf8.h"

enum { GIVES_POSITION, GIVES_TRUTH };
enum { ARRAY_COMES_FIRST, ARRAY_COMES_LAST };

static Type element_type(const Call *call)
{
    return type_element_of(expr_argument(call->expr, 0)->type);
}

/* NULL equals itself. */
static Status element_equals(const Call *call, Text written, Value value, bool *out, Error *err)
{
    const Type type = element_type(call);
    Value element;
    TRY(array_element_value(call->scratch, written, type, &element, err));
    *out = element.is_null || value.is_null ? element.is_null == value.is_null
                                            : array_compare_elements(type, element, value) == 0;
    return STATUS_OK;
}

static Status resolve_same_array(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->call->type = expr_argument(resolution->call, 0)->type;
    return STATUS_OK;
}

/* Gives the elements and the second argument one type. */
static Status resolve_search(Resolution *resolution, Error *err)
{
    Arena *arena = resolution->arena;
    const Expr **arguments = resolution->call->arguments.items;
    const Expr *pair[] = {expr_column(arena, 0, type_element_of(arguments[0]->type)), arguments[1]};
    TRY(build_common_type(arena, pair, COUNT_OF(pair), "array", resolution->position, err));
    arguments[0] = expr_cast(arena, arguments[0], type_array_of(pair[1]->type));
    arguments[1] = pair[1];
    return STATUS_OK;
}

/* Searches the elements of ARRAY[...] without writing it. */
static const Expr *is_among(Arena *arena, const Expr *value, const ExprList *elements)
{
    ExprList matches = {0};
    FOR_EACH (element, elements)
        LIST_APPEND(arena, &matches,
                    expr_compare(arena, COMPARE_NOT_DISTINCT,
                                 expr_cast(arena, *element, value->type), value));
    return expr_if(arena, expr_is_null(arena, value), expr_null(arena, type_of(TYPE_BOOLEAN)),
                   expr_connect(arena, EXPR_OR, &matches));
}

/* A constant array is an IN list, which scans understand. */
static Status resolve_containment(Resolution *resolution, Error *err)
{
    const Expr *given = expr_argument(resolution->call, 0);
    /* A value with no parts can be repeated. */
    const bool is_plain = expr_argument(resolution->call, 1)->arguments.count == 0;
    TRY(resolve_search(resolution, err));
    if (is_plain && expr_is_call(given, "$array")) {
        resolution->replacement =
            is_among(resolution->arena, expr_argument(resolution->call, 1), &given->arguments);
        return STATUS_OK;
    }
    Arena *arena = resolution->arena;
    const Expr *array = expr_argument(resolution->call, 0);
    const Expr *value = expr_argument(resolution->call, 1);
    if (!expr_is_value(array))
        return STATUS_OK;
    const Type type = type_element_of(array->type);
    ElementList elements;
    TRY(array_read(arena, array->value.text, type, &elements, err));
    ExprList items = {0};
    FOR_EACH (element, &elements)
        if (!element->is_null)
            LIST_APPEND(arena, &items, expr_constant(arena, type, *element));
    if (items.count == 0)
        return STATUS_OK;
    return build_in_list(arena, value, &items, resolution->position, &resolution->replacement, err);
}

static Status resolve_removal(Resolution *resolution, Error *err)
{
    TRY(resolve_search(resolution, err));
    return resolve_same_array(resolution, err);
}

static Status resolve_addition(Resolution *resolution, Error *err)
{
    const ExprList *arguments = &resolution->call->arguments;
    const Expr **element =
        &arguments->items[resolution->call->function->variant == ARRAY_COMES_FIRST];
    TRY(build_call(resolution->arena, "$array", &(ExprList){element, .count = 1},
                   resolution->position, element, err));
    return build_call(resolution->arena, "array_cat", arguments, resolution->position,
                      &resolution->replacement, err);
}

static Status search_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    out->is_null = arguments[0].is_null;
    if (out->is_null)
        return STATUS_OK;
    Int128 place = 0;
    bool is_found = false;
    for (Text rest = array_elements(arguments[0].text); rest.length > 0 && !is_found; place++)
        TRY(element_equals(call, array_take_element(&rest), arguments[1], &is_found, err));
    if (call_variant(call) == GIVES_TRUTH)
        *out = (Value){.exact = is_found};
    else
        *out = (Value){.exact = place, .is_null = !is_found};
    return STATUS_OK;
}

static Status removal_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    out->is_null = arguments[0].is_null;
    if (out->is_null)
        return STATUS_OK;
    TRY(call_start_text(call, arguments[0].text.length + ARRAY_END_BYTES, &out->text, err));
    for (Text rest = array_elements(arguments[0].text); rest.length > 0;) {
        const Text written = array_take_element(&rest);
        bool is_removed;
        TRY(element_equals(call, written, arguments[1], &is_removed, err));
        if (!is_removed) {
            text_append(&out->text, ",", 1);
            text_extend(&out->text, written);
        }
    }
    array_close(&out->text);
    return STATUS_OK;
}

typedef struct Span {
    size_t start, count;
} Span;

/* The part of `count` items that two indexes enclose, both included. */
static Span span_between(Int128 first, Int128 last, size_t count)
{
    first = MAX(array_place(first, count), 1);
    last = MIN(array_place(last, count), (Int128)count);
    return first > last ? (Span){0} : (Span){(size_t)first - 1, (size_t)(last - first + 1)};
}

static Status slice_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Span span =
        span_between(arguments[1].exact, arguments[2].exact, array_count(arguments[0].text));
    Text rest = array_elements(arguments[0].text);
    array_take_elements(&rest, span.start);
    const Text kept = array_take_elements(&rest, span.count);
    TRY(call_start_text(call, kept.length + ARRAY_END_BYTES, &out->text, err));
    text_extend(&out->text, kept);
    array_close(&out->text);
    return STATUS_OK;
}

/* One index is a slice from itself to itself. */
static Status text_slice_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)err;
    const Text text = arguments[0].text;
    const Span span = span_between(
        arguments[1].exact, arguments[call_argument_count(call) - 1].exact, utf8_length(text));
    out->text = text_after(text, utf8_prefix_bytes(text, span.start));
    out->text.length = utf8_prefix_bytes(out->text, span.count);
    return STATUS_OK;
}

#define SEARCH(type, resolver, which)                                            \
    .parameters = {PARAMETER_ARRAY, PARAMETER_ANY}, type, .run_row = search_row, \
    .resolve = (resolver), .variant = (which)

static const Function rows[] = {
    {"array_contains", "list_contains", SEARCH(TYPE_BOOLEAN, resolve_containment, GIVES_TRUTH),
     .summary = "Whether some element equals the value."},
    {"array_has", "list_has", SEARCH(TYPE_BOOLEAN, resolve_containment, GIVES_TRUTH),
     .summary = "`array_contains`."},
    {"array_position", "list_position", SEARCH(TYPE_INTEGER, resolve_search, GIVES_POSITION),
     .handles_nulls = true, .makes_nulls = true,
     .summary = "The first index of the value, which may be NULL; else NULL."},
    {"array_remove", .parameters = {PARAMETER_ARRAY, PARAMETER_ANY}, .run_row = removal_row,
     .resolve = resolve_removal, .handles_nulls = true,
     .summary = "The elements other than the value, which may be NULL."},
    {"array_append", "list_append", .parameters = {PARAMETER_ANY, PARAMETER_ANY},
     .resolve = resolve_addition, .variant = ARRAY_COMES_FIRST,
     .summary = "An array's elements, then a value."},
    {"array_prepend", "list_prepend", .parameters = {PARAMETER_ANY, PARAMETER_ANY},
     .resolve = resolve_addition, .variant = ARRAY_COMES_LAST,
     .summary = "A value, then an array's elements."},
    {"array_slice", "list_slice",
     .parameters = {PARAMETER_ARRAY, PARAMETER_INTEGER, PARAMETER_INTEGER}, .run_row = slice_row,
     .resolve = resolve_same_array, .summary = "array[first:last], both included. -1 is the last."},
    {"array_slice", .parameters = {PARAMETER_TEXT, PARAMETER_INTEGER, PARAMETER_INTEGER}, TYPE_TEXT,
     .run_row = text_slice_row, .summary = "text[first:last], in characters."},
    {"array_element", .parameters = {PARAMETER_TEXT, PARAMETER_INTEGER}, TYPE_TEXT,
     .run_row = text_slice_row, .summary = "text[index]; empty outside the text."},
};

const FunctionFamily array_editing_functions = {rows, COUNT_OF(rows)};
