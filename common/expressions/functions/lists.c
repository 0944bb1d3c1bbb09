/* The scalar halves of string_agg and array_agg. Each row becomes an item that carries its own sort
 * key, AGGREGATE_CONCATENATE runs a group's items together in any order, on any servers, and a last
 * function sorts them. */
#include "common/buffer.h"
#include "common/expressions/call.h"
#include "common/types/array.h"
#include "common/types/format.h"
#include "common/types/parse.h"

#include <stdlib.h>

/* The three texts follow it in this order. */
typedef struct ItemHeader {
    uint32_t key_bytes, delimiter_bytes, value_bytes;
    uint32_t is_null;
} ItemHeader;

typedef struct Item {
    Text key, delimiter;
    Value value;
} Item;
typedef LIST(Item) ItemList;

static void append_byte(Buffer *key, unsigned byte)
{
    *(uint8_t *)buffer_extend(key, 1) = (uint8_t)byte;
}

/* Bytes that order as the values do, and of which none is the start of another's. */
static void append_ascending(Buffer *key, TypeClass class, Value value)
{
    if (class == CLASS_TEXT) {
        /* UTF-8 has no byte 0xff, which leaves room for a terminator below all the others. */
        for (size_t offset = 0; offset < value.text.length; offset++)
            append_byte(key, (uint8_t)value.text.bytes[offset] + 1U);
        append_byte(key, 0);
        return;
    }
    const Int128 number = class == CLASS_REAL ? real_to_ordered(value.real) : value.exact;
    const UInt128 biased = (UInt128)number ^ (UInt128)1 << 127;
    for (int shift = 120; shift >= 0; shift -= 8)
        append_byte(key, (uint8_t)(biased >> shift));
}

static void append_key(Buffer *key, Type type, Value value, bool is_descending, bool nulls_first)
{
    append_byte(key, value.is_null != nulls_first);
    if (value.is_null)
        return;
    const size_t start = key->length;
    append_ascending(key, type_class(type), value);
    for (size_t offset = start; is_descending && offset < key->length; offset++)
        key->bytes[offset] = (char)~key->bytes[offset];
}

/* Takes a value, a delimiter, and for each key: its value, is_descending and nulls_first. */
static Status item_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Buffer key = {0};
    for (size_t index = 2; index < call_argument_count(call); index += 3)
        append_key(&key, expr_argument(call->expr, index)->type, arguments[index],
                   arguments[index + 1].exact != 0, arguments[index + 2].exact != 0);
    char space[FORMAT_MAX_BYTES];
    const Text delimiter = arguments[1].is_null ? text_of("") : arguments[1].text;
    const Text value = arguments[0].is_null
                           ? text_of("")
                           : format_value(expr_argument(call->expr, 0)->type, arguments[0], space);
    const ItemHeader header = {(uint32_t)key.length, (uint32_t)delimiter.length,
                               (uint32_t)value.length, arguments[0].is_null};
    const Text parts[] = {{(const char *)&header, sizeof header},
                          {buffer_string(&key), key.length},
                          delimiter,
                          value};
    const Status status = call_join_texts(call, parts, COUNT_OF(parts), &out->text, err);
    buffer_destroy(&key);
    return status;
}

static Text take_bytes(Text *rest, size_t count)
{
    const Text taken = {rest->bytes, MIN(count, rest->length)};
    *rest = text_after(*rest, taken.length);
    return taken;
}

/* Equal keys keep their order. */
static int compare_items(const void *left, const void *right)
{
    const Text first = ((const Item *)left)->key;
    const Text second = ((const Item *)right)->key;
    const int order = text_compare(first, second);
    return order != 0 ? order : (first.bytes > second.bytes) - (first.bytes < second.bytes);
}

static ItemList sorted_items(Arena *arena, Text rest)
{
    ItemList items = {0};
    while (rest.length >= sizeof(ItemHeader)) {
        ItemHeader header;
        memcpy(&header, take_bytes(&rest, sizeof header).bytes, sizeof header);
        Item item = {.key = take_bytes(&rest, header.key_bytes)};
        item.delimiter = take_bytes(&rest, header.delimiter_bytes);
        item.value = (Value){header.is_null != 0, .text = take_bytes(&rest, header.value_bytes)};
        LIST_APPEND(arena, &items, item);
    }
    if (items.count > 1)
        qsort(items.items, items.count, sizeof(Item), compare_items);
    return items;
}

static Status string_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const ItemList items = sorted_items(call->scratch, arguments[0].text);
    LIST(Text) parts = {0};
    FOR_EACH (item, &items) {
        if (parts.count > 0)
            LIST_APPEND(call->scratch, &parts, item->delimiter);
        LIST_APPEND(call->scratch, &parts, item->value.text);
    }
    return call_join_texts(call, parts.items, parts.count, &out->text, err);
}

/* The second argument is an array that is there only to give the type. */
static Status resolve_array(Resolution *resolution, Error *err)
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
        if (!item->value.is_null)
            TRY(parse_value(item->value.text, type, &item->value, err));
        LIST_APPEND(call->scratch, &elements, item->value);
    }
    out->text = array_write(call->scratch, type, elements.items, elements.count);
    return STATUS_OK;
}

static const Function rows[] = {
    {"$item", .parameters = {PARAMETER_ANY, PARAMETER_TEXT, PARAMETER_ANY}, TYPE_TEXT,
     .run_row = item_row, .can_fail = call_always_can_fail, .optional_count = 1,
     .is_variadic = true, .handles_nulls = true, .summary = "A row of an ordered aggregate."},
    {"$string_of_items", .parameters = {PARAMETER_TEXT}, TYPE_TEXT, .run_row = string_row,
     .can_fail = call_always_can_fail, .summary = "The last step of string_agg."},
    {"$array_of_items", .parameters = {PARAMETER_TEXT, PARAMETER_ARRAY}, .run_row = array_row,
     .resolve = resolve_array, .can_fail = call_always_can_fail,
     .summary = "The last step of array_agg."},
};

const FunctionFamily list_functions = {rows, COUNT_OF(rows)};
