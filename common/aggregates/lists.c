/* The first and last steps of string_agg and array_agg with an order. Each row becomes an item that
 * carries its own sort key. A group's items are run together in any order and sorted at the end. */
#include "common/aggregates/items.h"
#include "common/aggregates/packing.h"

/* Takes a value as text, a delimiter, and the keys. The caller skips NULL values. */
static Status run_item(Call *call, Vector *out, Error *err)
{
    const size_t count = call->count;
    const Text *values = call_texts(call, 0);
    const Text *delimiters = call_texts(call, 1);
    const uint8_t *null_delimiters = vector_nulls(call->scratch, &call->arguments[1], count);
    Text *items = ARENA_ZEROED(call->scratch, Text, count);
    ItemHeader *headers = ARENA_ARRAY(call->scratch, ItemHeader, count);
    packed_keys_measure(call, 2, items);
    for (size_t row = 0; row < count; row++) {
        const bool is_delimited = null_delimiters == NULL || null_delimiters[row] == 0;
        headers[row] = (ItemHeader){(uint32_t)items[row].length,
                                    is_delimited ? (uint32_t)delimiters[row].length : 0,
                                    (uint32_t)values[row].length};
        items[row].length +=
            item_header_bytes(headers[row]) + headers[row].delimiter_bytes + values[row].length;
    }
    TRY(call_start_texts(call, items, err));
    for (size_t row = 0; row < count; row++)
        item_header_append(&items[row], headers[row]);
    packed_keys_append(call, 2, items);
    for (size_t row = 0; row < count; row++) {
        text_append(&items[row], delimiters[row].bytes, headers[row].delimiter_bytes);
        text_extend(&items[row], values[row]);
    }
    *out = vector_of_texts(items);
    return STATUS_OK;
}

static Text item_text(Item item, bool is_first)
{
    return text_after(item.text, is_first ? item.delimiter_bytes : 0);
}

static Status string_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text list = arguments[0].text;
    Text rest = list;
    Item next;
    if (item_take(&rest, &next) && next.key.length == 0) {
        TRY(call_start_text(call, list.length, &out->text, err));
        text_extend(&out->text, item_text(next, true));
        while (item_take(&rest, &next))
            text_extend(&out->text, next.text);
        return STATUS_OK;
    }
    ItemOrder order;
    TRY(items_sort(call->scratch, list, &order, err));
    Text joined;
    TRY(call_start_text(call, list.length - order.count * ITEM_SHORT_HEADER_BYTES, &joined, err));
    for (size_t place = 0; place < order.count; place++)
        text_extend(&joined, item_text(item_in_order(list, order, place), place == 0));
    out->text = joined;
    return STATUS_OK;
}

static const Function rows[] = {
    {"$item", .parameters = {PARAMETER_PRINTED, PARAMETER_TEXT, PARAMETER_ANY}, TYPE_TEXT, run_item,
     .can_fail = call_always_can_fail, .optional_count = 1, .is_variadic = true,
     .handles_nulls = true, .summary = "A row of an ordered aggregate."},
    {"$string_of_items", .parameters = {PARAMETER_TEXT}, TYPE_TEXT, .run_row = string_row,
     .can_fail = call_always_can_fail, .summary = "The last step of string_agg."},
};

const FunctionFamily list_functions = {rows, COUNT_OF(rows)};
