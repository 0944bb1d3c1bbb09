/* Functions that take an element from an array by its index. */
#include "common/expressions/call.h"
#include "common/memory.h"
#include "common/types/array.h"
#include "common/types/array_elements.h"

/* The elements of ARRAY[...] are chosen from without writing it. */
static Status resolve_element(Resolution *resolution, Error *err)
{
    const Expr *array = expr_argument(resolution->call, 0);
    resolution->call->type = type_element_of(array->type);
    if (!expr_is_call(array, "$array") || array->arguments.count == 0)
        return STATUS_OK;
    ExprList arguments = {0};
    LIST_APPEND(resolution->arena, &arguments, expr_argument(resolution->call, 1));
    LIST_EXTEND(resolution->arena, &arguments, &array->arguments);
    return build_call(resolution->arena, "$choose", &arguments, resolution->position,
                      &resolution->replacement, err);
}

static Status element_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    out->is_null = true;
    if (arguments[0].is_null || arguments[1].is_null)
        return STATUS_OK;
    const Int128 index = arguments[1].exact;
    const Int128 place = index < 0 ? array_place(index, array_count(arguments[0].text)) : index;
    if (place < 1)
        return STATUS_OK;
    Text rest = array_elements(arguments[0].text);
    array_take_elements(&rest, (size_t)place - 1);
    if (rest.length == 0)
        return STATUS_OK;
    return array_element_value(call->scratch, array_take_element(&rest), call->expr->type, out,
                               err);
}

/* The choices as plain values of one width, which `out` is given the shape to hold. */
static const char **read_choices(const Call *call, Vector *out)
{
    const size_t count = call_argument_count(call);
    const Vector *choices = call->arguments;
    Int128 min = choices[1].min;
    Int128 max = choices[1].max;
    for (size_t index = 2; index < count; index++) {
        min = MIN(min, choices[index].min);
        max = MAX(max, choices[index].max);
    }
    const TypeClass class = type_class(call->expr->type);
    const uint8_t width = MAX(width_for_range(min, max), (uint8_t)sizeof(int64_t));
    *out = class == CLASS_EXACT  ? vector_of_exact(NULL, width, min, max)
           : class == CLASS_REAL ? vector_of_reals(NULL)
                                 : vector_of_texts(NULL);
    const void **values = ARENA_ARRAY(call->scratch, const void *, count);
    for (size_t index = 1; index < count; index++) {
        if (class == CLASS_EXACT)
            values[index] = vector_integers(call->scratch, &choices[index], call->count, width);
        else if (class == CLASS_REAL)
            values[index] = call_reals(call, index);
        else
            values[index] = call_texts(call, index);
    }
    return (const char **)values;
}

/* Which argument each row takes. One that names none takes the first, and is marked. */
static const uint32_t *find_places(const Call *call, uint8_t *nulls)
{
    const int64_t choice_count = (int64_t)call_argument_count(call) - 1;
    const int64_t *indexes = call_integers(call, 0);
    uint32_t *places = ARENA_ARRAY(call->scratch, uint32_t, call->count);
    vector_copy_nulls(&call->arguments[0], call->count, nulls);
    for (size_t row = 0; row < call->count; row++) {
        const int64_t place = indexes[row] + (indexes[row] < 0 ? choice_count + 1 : 0);
        const bool is_outside = (place < 1) | (place > choice_count);
        nulls[row] |= is_outside;
        places[row] = is_outside ? 1 : (uint32_t)place;
    }
    return places;
}

static ALWAYS_INLINE void copy_chosen(const char **choices, const uint32_t *places, size_t count,
                                      size_t width, char *restrict out)
{
    for (size_t row = 0; row < count; row++)
        memcpy(out + row * width, choices[places[row]] + row * width, width);
}

static Status run_choose(Call *call, Vector *out, Error *err)
{
    (void)err;
    const size_t count = call->count;
    uint8_t *nulls = ARENA_ARRAY(call->scratch, uint8_t, count);
    const uint32_t *places = find_places(call, nulls);
    const char **choices = read_choices(call, out);
    char *chosen = arena_allocate(call->scratch, count * out->width);
    if (out->width == sizeof(int64_t))
        copy_chosen(choices, places, count, sizeof(int64_t), chosen);
    else
        copy_chosen(choices, places, count, sizeof(Int128), chosen);
    for (size_t index = 1; index < call_argument_count(call); index++) {
        const uint8_t *own = vector_nulls(call->scratch, &call->arguments[index], count);
        for (size_t row = 0; own != NULL && row < count; row++)
            nulls[row] |= own[row] & (places[row] == index);
    }
    out->values = chosen;
    out->nulls = memchr(nulls, 1, count) != NULL ? nulls : NULL;
    return STATUS_OK;
}

/* Writes where each element starts, as if the run began at `base`. It may spoil one more. */
static void find_starts(Text elements, uint32_t base, uint32_t *starts)
{
    size_t count = 0;
    if (memchr(elements.bytes, '"', elements.length) != NULL) {
        for (Text rest = elements; rest.length > 0; array_take_element(&rest))
            starts[count++] = base + (uint32_t)(elements.length - rest.length);
        return;
    }
    starts[count++] = base;
#pragma GCC unroll 4
    for (uint32_t offset = 1; offset < elements.length; offset++) {
        starts[count] = base + offset;
        count += elements.bytes[offset] == ',';
    }
}

/* An indexed array is the offset of each element within the whole and one more for the end, and
 * then the run of the elements. So the first offset tells how many there are. */
static Status indexing_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text elements = array_elements(arguments[0].text);
    const size_t count = array_count(arguments[0].text);
    const size_t index_bytes = (count + 1) * sizeof(uint32_t);
    TRY(call_start_text(call, index_bytes + elements.length, &out->text, err));
    uint32_t *starts = (uint32_t *)out->text.bytes;
    find_starts(elements, (uint32_t)index_bytes, starts);
    starts[count] = (uint32_t)(index_bytes + elements.length);
    out->text.length = index_bytes;
    text_extend(&out->text, elements);
    return STATUS_OK;
}

/* The element at that place, counted from 0, as written. */
static ALWAYS_INLINE Text indexed_element(Text indexed, uint64_t place)
{
    static const char null_element[MEMORY_PADDING_BYTES] = "NULL";
    uint32_t first = 0;
    uint32_t ends[2];
    if (indexed.length >= sizeof first)
        memcpy(&first, indexed.bytes, sizeof first);
    if (first < sizeof ends || first > indexed.length || place >= first / sizeof first - 1)
        return text_of(null_element);
    memcpy(ends, indexed.bytes + place * sizeof first, sizeof ends);
    if (ends[0] >= ends[1] || ends[1] > indexed.length)
        return text_of(null_element);
    return (Text){indexed.bytes + ends[0] + 1, ends[1] - ends[0] - 1};
}

static Status read_integers(const Call *call, const Text *written, const uint8_t *nulls,
                            Vector *out, Error *err)
{
    int64_t *integers = ARENA_ZEROED(call->scratch, int64_t, call->count);
    for (size_t row = 0; row < call->count; row++) {
        if (nulls[row] || LIKELY(array_element_short_integer(written[row], &integers[row])))
            continue;
        Value value;
        TRY(array_element_value(call->scratch, written[row], call->expr->type, &value, err));
        integers[row] = (int64_t)value.exact;
    }
    *out = call_integer_results(call, integers);
    return STATUS_OK;
}

/* It may change `written`. The result's NULLs are left to the caller. */
static Status read_elements(const Call *call, Text *written, const uint8_t *nulls, Vector *out,
                            Error *err)
{
    const Type type = call->expr->type;
    if (type_is_integer(type))
        return read_integers(call, written, nulls, out, err);
    if (type.id == TYPE_TEXT) {
        for (size_t row = 0; row < call->count; row++)
            written[row] = array_element_unquoted(call->scratch, written[row]);
        *out = vector_of_texts(written);
        return STATUS_OK;
    }
    Value *values = ARENA_ARRAY(call->scratch, Value, call->count);
    for (size_t row = 0; row < call->count; row++)
        TRY(array_element_value(call->scratch, written[row], type, &values[row], err));
    *out = vector_from_values(call->scratch, type_class(type), values, call->count);
    return STATUS_OK;
}

static Status run_indexed_element(Call *call, Vector *out, Error *err)
{
    const size_t count = call->count;
    const int64_t *places = call_integers(call, 2);
    Text *texts = ARENA_ARRAY(call->scratch, Text, count);
    uint8_t *nulls = ARENA_ARRAY(call->scratch, uint8_t, count);
    vector_copy_texts(&call->arguments[0], count, texts);
    vector_copy_nulls(&call->arguments[0], count, nulls);
    for (size_t row = 0; row < count; row++) {
        texts[row] = indexed_element(texts[row], nulls[row] ? UINT64_MAX : (uint64_t)places[row]);
        nulls[row] = array_element_is_null(texts[row]);
    }
    TRY(read_elements(call, texts, nulls, out, err));
    out->nulls = memchr(nulls, 1, count) != NULL ? nulls : NULL;
    return STATUS_OK;
}

#define GIVES_NULLS .handles_nulls = true, .makes_nulls = true

static const Function rows[] = {
    {"array_element", "list_extract", .parameters = {PARAMETER_ARRAY, PARAMETER_INTEGER},
     .run_row = element_row, .resolve = resolve_element, GIVES_NULLS,
     .summary = "array[index]; NULL outside the array. -1 is the last."},
    {"$choose", .parameters = {PARAMETER_INTEGER, PARAMETER_ANY}, .run = run_choose,
     .resolve = resolve_by_model, .is_variadic = true, GIVES_NULLS,
     .summary = "ARRAY[...][index], with the index first."},
    {"$indexed", .parameters = {PARAMETER_ARRAY}, TYPE_BINARY, .run_row = indexing_row,
     .can_fail = call_always_can_fail, .summary = "An array whose elements can be found at once."},
    {"$indexed_element", .parameters = {PARAMETER_BINARY, PARAMETER_ANY, PARAMETER_INTEGER},
     .run = run_indexed_element, .resolve = resolve_by_model, GIVES_NULLS,
     .summary = "One of those, counted from 0."},
};

const FunctionFamily array_subscript_functions = {rows, COUNT_OF(rows)};
