/* Functions that take an element from an array by its index. */
#include "common/expressions/call.h"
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

/* An indexed array is the offset of each element within the whole and one more for the end, and
 * then the run of the elements. So the first offset tells how many there are. */
static Status indexing_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text elements = array_elements(arguments[0].text);
    const size_t total = (array_count(arguments[0].text) + 1) * sizeof(uint32_t) + elements.length;
    TRY(call_start_text(call, total, &out->text, err));
    for (Text rest = elements; out->text.length + elements.length < total;) {
        text_append(&out->text, &(uint32_t){(uint32_t)(total - rest.length)}, sizeof(uint32_t));
        if (rest.length > 0)
            array_take_element(&rest);
    }
    text_extend(&out->text, elements);
    return STATUS_OK;
}

/* The element at that place, counted from 0, as written. */
static Text indexed_element(Text indexed, uint64_t place)
{
    uint32_t first = 0;
    uint32_t ends[2];
    if (indexed.length >= sizeof first)
        memcpy(&first, indexed.bytes, sizeof first);
    if (first < sizeof ends || first > indexed.length || place >= first / sizeof first - 1)
        return text_of("NULL");
    memcpy(ends, indexed.bytes + place * sizeof first, sizeof ends);
    Text element = text_take(&indexed, ends[1]);
    text_take(&element, (size_t)ends[0] + 1);
    return element;
}

static Status run_indexed_element(Call *call, Vector *out, Error *err)
{
    const Text *arrays = call_texts(call, 0);
    const uint8_t *nulls = vector_nulls(call->scratch, &call->arguments[0], call->count);
    const int64_t *places = call_integers(call, 2);
    const Type type = call->expr->type;
    Value *values = ARENA_ARRAY(call->scratch, Value, call->count);
    for (size_t row = 0; row < call->count; row++) {
        values[row].is_null = nulls != NULL && nulls[row];
        if (!values[row].is_null)
            TRY(array_element_value(call->scratch,
                                    indexed_element(arrays[row], (uint64_t)places[row]), type,
                                    &values[row], err));
    }
    *out = vector_from_values(call->scratch, type_class(type), values, call->count);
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
