/* Functions that take an element from an array by its index. */
#include "common/expressions/call.h"
#include "common/kernels/movement.h"
#include "common/kernels/predicates.h"
#include "common/memory.h"
#include "common/types/array.h"
#include "common/types/array_elements.h"

enum { MARKED_BYTES = 2048, INDEXED_INTEGER_BYTES = sizeof(int64_t) + 1 };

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

/* Where each element of the run starts, and then where the run ends. */
static const uint32_t *find_starts(Arena *arena, Text elements, size_t count)
{
    uint32_t *starts = ARENA_ARRAY(arena, uint32_t, count + 1 + SELECTION_SLACK);
    if (memchr(elements.bytes, '"', elements.length) != NULL) {
        uint32_t *next = starts;
        for (Text rest = elements; rest.length > 0; array_take_element(&rest))
            *next++ = (uint32_t)(elements.length - rest.length);
    } else {
        starts[0] = 0;
        uint32_t *next = starts + 1;
        uint8_t marks[MARKED_BYTES + MEMORY_PADDING_BYTES];
        for (uint32_t offset = 1; offset < elements.length; offset += MARKED_BYTES) {
            const size_t length = MIN(elements.length - offset, (size_t)MARKED_BYTES);
            predicate_kernels()->mark_range[width_index(1)](elements.bytes + offset, length, ',', 0,
                                                            marks);
            next += movement_kernels()->marks_to_rows(marks, length, offset, next);
        }
    }
    starts[count] = (uint32_t)elements.length;
    return starts;
}

/* The indexed form of integers is their values, and then a byte for each that marks a NULL. */
static Status index_integers(const Call *call, Text elements, const uint32_t *starts, size_t count,
                             Text *out, Error *err)
{
    TRY(call_start_text(call, (Int128)count * INDEXED_INTEGER_BYTES, out, err));
    out->length = count * INDEXED_INTEGER_BYTES;
    int64_t *integers = (int64_t *)out->bytes;
    uint8_t *nulls = memset(integers + count, 0, count);
    for (size_t place = 0; place < count; place++) {
        const Text written = {elements.bytes + starts[place] + 1,
                              starts[place + 1] - starts[place] - 1};
        if (LIKELY(array_element_short_integer(written, &integers[place])))
            continue;
        Value value;
        TRY(array_element_value(call->scratch, written, type_of(TYPE_BIGINT), &value, err));
        integers[place] = (int64_t)value.exact;
        nulls[place] = value.is_null;
    }
    return STATUS_OK;
}

/* That of other types is the offset of each element within the whole and one more for the end, and
 * then the run of the elements. So the first offset tells how many there are. */
static Status index_texts(const Call *call, Text elements, const uint32_t *starts, size_t count,
                          Text *out, Error *err)
{
    const size_t index_bytes = (count + 1) * sizeof(uint32_t);
    TRY(call_start_text(call, index_bytes + elements.length, out, err));
    uint32_t *offsets = (uint32_t *)out->bytes;
    for (size_t place = 0; place <= count; place++)
        offsets[place] = (uint32_t)index_bytes + starts[place];
    out->length = index_bytes;
    text_extend(out, elements);
    return STATUS_OK;
}

static Status indexing_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text elements = array_elements(arguments[0].text);
    const size_t count = array_count(arguments[0].text);
    const uint32_t *starts = find_starts(call->scratch, elements, count);
    if (type_is_integer(type_element_of(expr_argument(call->expr, 0)->type)))
        return index_integers(call, elements, starts, count, &out->text, err);
    return index_texts(call, elements, starts, count, &out->text, err);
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

/* `nulls` comes with the rows whose array is NULL. */
static Vector read_integers(const Call *call, const Text *indexed, const int64_t *places,
                            uint8_t *nulls)
{
    const size_t row_count = call->count;
    int64_t *integers = ARENA_ARRAY(call->scratch, int64_t, row_count);
    for (size_t row = 0; row < row_count; row++) {
        const size_t count = indexed[row].length / INDEXED_INTEGER_BYTES;
        const uint64_t place = (uint64_t)places[row];
        if (UNLIKELY(nulls[row] || place >= count)) {
            integers[row] = 0;
            nulls[row] = 1;
            continue;
        }
        memcpy(&integers[row], indexed[row].bytes + place * sizeof(int64_t), sizeof(int64_t));
        nulls[row] = indexed[row].bytes[count * sizeof(int64_t) + place] != 0;
    }
    return call_integer_results(call, integers);
}

/* The same for other types. The texts come as the indexed arrays, and are used up. */
static Status read_elements(const Call *call, Text *written, const int64_t *places, uint8_t *nulls,
                            Vector *out, Error *err)
{
    const Type type = call->expr->type;
    for (size_t row = 0; row < call->count; row++) {
        written[row] =
            indexed_element(written[row], nulls[row] ? UINT64_MAX : (uint64_t)places[row]);
        nulls[row] = array_element_is_null(written[row]);
    }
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
    if (type_is_integer(call->expr->type))
        *out = read_integers(call, texts, places, nulls);
    else
        TRY(read_elements(call, texts, places, nulls, out, err));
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
