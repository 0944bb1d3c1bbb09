/* items.h: the rows of a list that has an order, each with its own sort key. A list is its items
 * run together, in less than 4 GiB. */
#pragma once
#include "common/error.h"
#include "common/text.h"

/* The key, the delimiter and the value follow it. It is stored as a byte for each length or, if one
 * is too long for that, as it is after the byte ITEM_LONG. */
typedef struct ItemHeader {
    uint32_t key_bytes, delimiter_bytes, value_bytes;
} ItemHeader;

enum { ITEM_LONG = UINT8_MAX, ITEM_SHORT_HEADER_BYTES = 3 };

static inline size_t item_header_bytes(ItemHeader header)
{
    const bool is_short =
        MAX(MAX(header.key_bytes, header.delimiter_bytes), header.value_bytes) < ITEM_LONG;
    return is_short ? ITEM_SHORT_HEADER_BYTES : 1 + sizeof header;
}

static inline void item_header_append(Text *item, ItemHeader header)
{
    if (item_header_bytes(header) == ITEM_SHORT_HEADER_BYTES) {
        const uint8_t lengths[] = {(uint8_t)header.key_bytes, (uint8_t)header.delimiter_bytes,
                                   (uint8_t)header.value_bytes};
        text_append(item, lengths, sizeof lengths);
        return;
    }
    text_append(item, &(uint8_t){ITEM_LONG}, 1);
    text_append(item, &header, sizeof header);
}

typedef struct Item {
    Text key;
    Text text; /* the delimiter and then the value */
    size_t delimiter_bytes;
} Item;

static ALWAYS_INLINE bool item_take(Text *rest, Item *out)
{
    ItemHeader header = {0};
    const uint8_t *start = (const uint8_t *)rest->bytes;
    const bool exists = rest->length >= ITEM_SHORT_HEADER_BYTES;
    if (LIKELY(exists && start[0] != ITEM_LONG)) {
        header = (ItemHeader){start[0], start[1], start[2]};
        *rest = text_after(*rest, ITEM_SHORT_HEADER_BYTES);
    } else if (text_take(rest, 1 + sizeof header).length > sizeof header) {
        memcpy(&header, start + 1, sizeof header);
    }
    out->key = text_take(rest, header.key_bytes);
    out->text = text_take(rest, (size_t)header.delimiter_bytes + header.value_bytes);
    out->delimiter_bytes = MIN((size_t)header.delimiter_bytes, out->text.length);
    return exists;
}

typedef struct ItemOrder {
    uint64_t *offsets; /* within the list */
    size_t count;
} ItemOrder;

enum { ITEM_PREFETCH_DISTANCE = 16, ITEM_USUAL_BYTES = 20 };

/* The item in that place of the order, for a loop that goes on to the next ones. */
static inline Item item_in_order(Text list, ItemOrder order, size_t place)
{
    const char *ahead =
        list.bytes + order.offsets[MIN(place + ITEM_PREFETCH_DISTANCE, order.count - 1)];
    PREFETCH(ahead);
    PREFETCH(ahead + ITEM_USUAL_BYTES);
    Text rest = text_after(list, order.offsets[place]);
    Item item;
    (void)item_take(&rest, &item);
    return item;
}

/* Equal keys keep their order. No key may be the start of another. *out is in the arena. */
MUST_CHECK Status items_sort(Arena *arena, Text list, ItemOrder *out, Error *err);
