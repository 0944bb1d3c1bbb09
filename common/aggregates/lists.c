/* The first and last steps of the aggregates that take an order. Each row becomes an item that
 * carries its own sort key. For string_agg and array_agg, a group's items are run together in any
 * order and sorted at the end. For arg_min and its like, only the least item is kept. */
#include "common/aggregates/packing.h"
#include "common/kernels/level.h"
#include "common/types/array.h"
#include "common/types/parse.h"

enum { NULL_VALUE = INT32_MAX, INSERTION_SORTED_COUNT = 16 };

/* The key, the delimiter and the value follow it. */
typedef struct ItemHeader {
    uint32_t key_bytes, delimiter_bytes;
    uint32_t value_bytes; /* or NULL_VALUE */
} ItemHeader;

typedef struct Item {
    uint64_t prefix; /* of the key */
    Text key;
    uint32_t delimiter_bytes, value_bytes;
} Item;
typedef LIST(Item) ItemList;

/* Takes a value as text, a delimiter, and the keys. */
static Status run_item(Call *call, Vector *out, Error *err)
{
    const size_t count = call->count;
    const Text *values = call_texts(call, 0);
    const Text *delimiters = call_texts(call, 1);
    const uint8_t *null_values = vector_nulls(call->scratch, &call->arguments[0], count);
    const uint8_t *null_delimiters = vector_nulls(call->scratch, &call->arguments[1], count);
    Text *items = ARENA_ZEROED(call->scratch, Text, count);
    ItemHeader *headers = ARENA_ARRAY(call->scratch, ItemHeader, count);
    packed_keys_measure(call, 2, items);
    for (size_t row = 0; row < count; row++) {
        const bool is_null = null_values != NULL && null_values[row] != 0;
        const bool is_delimited = null_delimiters == NULL || null_delimiters[row] == 0;
        headers[row] = (ItemHeader){(uint32_t)items[row].length,
                                    is_delimited ? (uint32_t)delimiters[row].length : 0,
                                    is_null ? NULL_VALUE : (uint32_t)values[row].length};
        items[row].length += sizeof(ItemHeader) + headers[row].delimiter_bytes +
                             headers[row].value_bytes % NULL_VALUE;
    }
    TRY(call_start_texts(call, items, err));
    for (size_t row = 0; row < count; row++)
        text_append(&items[row], &headers[row], sizeof(ItemHeader));
    packed_keys_append(call, 2, items);
    for (size_t row = 0; row < count; row++) {
        text_append(&items[row], delimiters[row].bytes, headers[row].delimiter_bytes);
        text_append(&items[row], values[row].bytes, headers[row].value_bytes % NULL_VALUE);
    }
    *out = vector_of_texts(items);
    return STATUS_OK;
}

static bool take_item(Text *rest, Item *out)
{
    ItemHeader header;
    if (rest->length < sizeof header)
        return false;
    memcpy(&header, text_take(rest, sizeof header).bytes, sizeof header);
    out->key = text_take(rest, header.key_bytes);
    out->prefix = text_ordered_prefix(out->key);
    out->delimiter_bytes = (uint32_t)text_take(rest, header.delimiter_bytes).length;
    out->value_bytes = header.value_bytes == NULL_VALUE
                           ? NULL_VALUE
                           : (uint32_t)text_take(rest, header.value_bytes).length;
    return true;
}

static Value item_value(const Item *item)
{
    const char *bytes = item->key.bytes + item->key.length + item->delimiter_bytes;
    return (Value){item->value_bytes == NULL_VALUE,
                   .text = {bytes, item->value_bytes % NULL_VALUE}};
}

static bool goes_before(const Item *left, const Item *right)
{
    return left->prefix != right->prefix ? left->prefix < right->prefix
                                         : text_compare(left->key, right->key) < 0;
}

/* A merge sort, so that equal keys keep their order. `spare` has room for half of the items. */
static void sort_items(Item *items, size_t count, Item *spare)
{
    if (count <= INSERTION_SORTED_COUNT) {
        for (size_t next = 1; next < count; next++) {
            const Item item = items[next];
            size_t place = next;
            for (; place > 0 && goes_before(&item, &items[place - 1]); place--)
                items[place] = items[place - 1];
            items[place] = item;
        }
        return;
    }
    const size_t half = count / 2;
    sort_items(items, half, spare);
    sort_items(items + half, count - half, spare);
    if (!goes_before(&items[half], &items[half - 1]))
        return;
    const Item *left = memcpy(spare, items, half * sizeof(Item));
    const Item *right = items + half;
    for (Item *out = items; left < spare + half; out++) {
        const bool takes_right = right < items + count && goes_before(right, left);
        *out = *(takes_right ? right : left);
        right += takes_right;
        left += !takes_right;
    }
}

static ItemList sorted_items(Arena *arena, Text state)
{
    size_t count = 0;
    Item item;
    for (Text rest = state; take_item(&rest, &item);)
        count++;
    ItemList items = {ARENA_ARRAY(arena, Item, count + count / 2), 0, count};
    while (take_item(&state, &item))
        items.items[items.count++] = item;
    sort_items(items.items, items.count, items.items + count);
    return items;
}

static void append_item(Text *text, const Item *item, bool is_first)
{
    const size_t skipped = is_first ? item->delimiter_bytes : 0;
    text_append(text, item->key.bytes + item->key.length + skipped,
                item->delimiter_bytes + item->value_bytes % NULL_VALUE - skipped);
}

static Status string_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Text rest = arguments[0].text;
    TRY(call_start_text(call, rest.length, &out->text, err));
    Item next;
    if (take_item(&rest, &next) && next.key.length == 0) {
        append_item(&out->text, &next, true);
        while (take_item(&rest, &next))
            append_item(&out->text, &next, false);
        return STATUS_OK;
    }
    const ItemList items = sorted_items(call->scratch, arguments[0].text);
    FOR_EACH (item, &items)
        append_item(&out->text, item, item == items.items);
    return STATUS_OK;
}

/* The second argument is there only to give the type. */
static Status resolve_by_model(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->call->type = expr_argument(resolution->call, 1)->type;
    return STATUS_OK;
}

static Status array_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Type type = type_element_of(call->expr->type);
    const ItemList items = sorted_items(call->scratch, arguments[0].text);
    ElementList elements = {0};
    FOR_EACH (item, &items) {
        Value value = item_value(item);
        if (!value.is_null)
            TRY(parse_value(value.text, type, &value, err));
        LIST_APPEND(call->scratch, &elements, value);
    }
    out->text = array_write(call->scratch, type, elements.items, elements.count);
    return STATUS_OK;
}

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
    {"$item", .parameters = {PARAMETER_PRINTED, PARAMETER_TEXT, PARAMETER_ANY}, TYPE_TEXT, run_item,
     .can_fail = call_always_can_fail, .optional_count = 1, .is_variadic = true,
     .handles_nulls = true, .summary = "A row of an ordered aggregate."},
    {"$string_of_items", .parameters = {PARAMETER_TEXT}, TYPE_TEXT, .run_row = string_row,
     .can_fail = call_always_can_fail, .summary = "The last step of string_agg."},
    {"$array_of_items", .parameters = {PARAMETER_TEXT, PARAMETER_ARRAY}, .run_row = array_row,
     .resolve = resolve_by_model, .can_fail = call_always_can_fail,
     .summary = "The last step of array_agg."},
};

const FunctionFamily list_functions = {rows, COUNT_OF(rows)};
