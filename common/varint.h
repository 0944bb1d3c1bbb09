/* varint.h: integers in seven bits a byte, least first, as in Thrift, Parquet and Snappy. */
#pragma once
#include "common/buffer.h"
#include "common/text.h"

/* Removes one from the start of *rest. False if it is cut short or too long. */
static inline bool varint_take(Text *rest, uint64_t *out)
{
    *out = 0;
    for (size_t index = 0; index < MIN(rest->length, 10U); index++) {
        const uint8_t byte = (uint8_t)rest->bytes[index];
        *out |= (uint64_t)(byte & 0x7f) << 7 * index;
        if (byte < 0x80) {
            *rest = text_after(*rest, index + 1);
            return true;
        }
    }
    return false;
}

static inline void varint_append(Buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *(uint8_t *)buffer_extend(out, 1) = (uint8_t)(value | 0x80);
    *(uint8_t *)buffer_extend(out, 1) = (uint8_t)value;
}

/* Zigzag order, 0, -1, 1, -2 and so on, keeps small signed numbers short. */
static inline uint64_t zigzag_encode(int64_t value)
{
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static inline int64_t zigzag_decode(uint64_t value)
{
    return (int64_t)(value >> 1 ^ -(value & 1));
}
