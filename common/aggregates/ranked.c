/* The first and last steps of arg_min, first and their like. A row becomes an item whose bytes
 * order as its keys do, and the least or greatest item is kept. */
#include "common/aggregates/packing.h"
#include "common/kernels/level.h"

enum { NULL_VALUE = INT32_MAX }; /* in place of a length */

/* Takes a value and the keys. It gives the keys, the value, and last the value's length. */
static Status run_ranked(Call *call, Vector *out, Error *err)
{
    const size_t count = call->count;
    const size_t width = packed_width(expr_argument(call->expr, 0)->type);
    const Text *texts = width == 0 ? call_texts(call, 0) : NULL;
    const char *numbers =
        width > 0 ? packed_numbers(call->scratch, call->arguments, count, width) : "";
    const uint8_t *nulls = vector_nulls(call->scratch, call->arguments, count);
    Text *items = ARENA_ARRAY(call->scratch, Text, count);
    for (size_t row = 0; row < count; row++)
        items[row].length = (texts != NULL ? texts[row].length : width) + sizeof(uint32_t);
    packed_keys_measure(call, 1, items);
    TRY(call_start_texts(call, items, err));
    packed_keys_append(call, 1, items);
    for (size_t row = 0; row < count; row++) {
        const Text value = texts != NULL ? texts[row] : (Text){numbers + row * width, width};
        const uint32_t length = nulls != NULL && nulls[row] ? NULL_VALUE : (uint32_t)value.length;
        Text item = items[row];
        text_append(&item, value.bytes, length == NULL_VALUE ? 0 : length);
        text_append(&item, &length, sizeof length);
        items[row].length = item.length;
    }
    *out = vector_of_texts(items);
    return STATUS_OK;
}

static ALWAYS_INLINE void rank_numbers(const Call *call, size_t key_width, size_t width, Text items)
{
    const size_t count = call->count;
    const char *values = packed_numbers(call->scratch, &call->arguments[0], count, width);
    const void *keys = packed_numbers(call->scratch, &call->arguments[1], count, key_width);
    for (size_t row = 0; row < count; row++) {
        packed_number_key_append(&items, load_wide(keys, row, key_width), key_width, 0);
        text_append(&items, values + row * width, width);
        text_append(&items, &(uint32_t){(uint32_t)width}, sizeof(uint32_t));
    }
}

/* The same for a value and one ascending key, both held as numbers. NULL if either is. */
static Status run_ranked_number(Call *call, Vector *out, Error *err)
{
    (void)err;
    const size_t width = packed_width(expr_argument(call->expr, 0)->type);
    const size_t key_width = packed_width(expr_argument(call->expr, 1)->type);
    const bool has_short_key = key_width <= sizeof(int64_t);
    const size_t item_bytes = MAX(key_width, sizeof(int64_t)) + width + sizeof(uint32_t);
    const Text items = {arena_allocate(call->scratch, call->count * item_bytes), 0};
    if (has_short_key && width == sizeof(int32_t))
        rank_numbers(call, sizeof(int64_t), sizeof(int32_t), items);
    else if (has_short_key && width == sizeof(int64_t))
        rank_numbers(call, sizeof(int64_t), sizeof(int64_t), items);
    else
        rank_numbers(call, MAX(key_width, sizeof(int64_t)), width, items);
    *out = packed_rows(call, items.bytes, item_bytes);
    return STATUS_OK;
}

static Status unranked_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)err;
    const Text item = arguments[0].text;
    uint32_t length = NULL_VALUE;
    if (!arguments[0].is_null && item.length >= sizeof length)
        memcpy(&length, item.bytes + item.length - sizeof length, sizeof length);
    out->is_null = length == NULL_VALUE || length + sizeof length > item.length;
    if (out->is_null)
        return STATUS_OK;
    out->text = (Text){item.bytes + item.length - sizeof length - length, length};
    if (type_class(call->expr->type) != CLASS_TEXT) {
        Int128 number = 0;
        memcpy(&number, out->text.bytes, MIN(length, sizeof number));
        *out = packed_number_value(call->expr->type, load_wide(&number, 0, length));
    }
    return STATUS_OK;
}

static const Function rows[] = {
    {"$ranked", .parameters = {PARAMETER_ANY}, TYPE_TEXT, run_ranked, .is_variadic = true,
     .handles_nulls = true, .summary = "A value, in bytes that order as its keys do."},
    {"$ranked_number", .parameters = {PARAMETER_ANY, PARAMETER_ANY}, TYPE_TEXT, run_ranked_number,
     .summary = "The same, for two numbers."},
    {"$unranked", .parameters = {PARAMETER_TEXT, PARAMETER_ANY}, .run_row = unranked_row,
     .resolve = resolve_by_model, .handles_nulls = true, .makes_nulls = true,
     .summary = "The value in such bytes."},
};

const FunctionFamily ranked_functions = {rows, COUNT_OF(rows)};
