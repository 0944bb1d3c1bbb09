#include "worker/sort/key_packing.h"

#include "common/kernels/movement.h"
#include "common/memory.h"

#include <endian.h>
#include <limits.h>

enum { CHUNK_ROWS = 512, PADDED_CHUNK_ROWS = CHUNK_ROWS + MEMORY_PADDING_BYTES };

static RowSpan chunk_at(RowSpan span, size_t first)
{
    return row_span_slice(span, first, MIN(span.count - first, (size_t)CHUNK_ROWS));
}

/* NULL if the column has no NULLs. */
static const uint8_t *fetch_nulls(const KeyColumn *column, RowSpan chunk, uint8_t *space)
{
    if (column->nulls == NULL)
        return NULL;
    if (chunk.rows == NULL)
        return column->nulls + chunk.first;
    movement_kernels()->gather[0](column->nulls, chunk.rows, chunk.count, space);
    return space;
}

/* Integers of up to 8 bytes, or doubles as integers in the same order. */
static void fetch_numbers(const KeyColumn *column, RowSpan chunk, int64_t *out)
{
    const char *values = (const char *)column->values + chunk.first * column->width;
    movement_kernels()->convert[width_index(column->width)][width_index(sizeof *out)](
        values, chunk.rows, chunk.count, 0, 1, out);
    if (column->class == CLASS_REAL)
        sorting_kernels()->order_reals(out, chunk.count);
}

/* Scattered texts are asked for together, so that their cache misses overlap. */
static const Text *fetch_texts(const KeyColumn *column, RowSpan chunk, size_t depth, Text *space)
{
    const Text *texts = column->values;
    if (chunk.rows == NULL)
        return texts + chunk.first;
    for (size_t index = 0; index < chunk.count; index++)
        space[index] = texts[chunk.rows[index]];
    for (size_t index = 0; index < chunk.count; index++)
        PREFETCH(space[index].bytes + MIN(depth, space[index].length));
    return space;
}

/* Eight bytes from `depth` on, the first being the most significant. */
static ALWAYS_INLINE uint64_t text_word(Text text, size_t depth)
{
    uint64_t word = 0;
    if (LIKELY(depth + sizeof word <= text.length)) {
        memcpy(&word, text.bytes + depth, sizeof word);
        return be64toh(word);
    }
    if (depth >= text.length)
        return 0;
    if (text.length >= sizeof word) {
        memcpy(&word, text.bytes + text.length - sizeof word, sizeof word);
        return be64toh(word) << (depth + sizeof word - text.length) * CHAR_BIT;
    }
    for (size_t at = depth; at < text.length; at++)
        word |= (uint64_t)(unsigned char)text.bytes[at] << (depth + 7 - at) * CHAR_BIT;
    return word;
}

/* Where two texts first differ, or `limit` if they do not before it. */
static size_t first_difference(Text left, Text right, size_t depth, size_t limit)
{
    const size_t end = MIN(limit, MAX(left.length, right.length));
    for (size_t at = depth; at < end; at += sizeof(uint64_t)) {
        const uint64_t difference = text_word(left, at) ^ text_word(right, at);
        if (difference != 0)
            return MIN(limit, at + (WORD_BITS - bit_length(difference)) / CHAR_BIT);
    }
    return limit;
}

static void widen_spread(KeySpread *spread, Int128 min, Int128 max)
{
    spread->min = spread->has_values ? MIN(spread->min, min) : min;
    spread->max = spread->has_values ? MAX(spread->max, max) : max;
    spread->has_values = true;
}

static void measure_texts(const KeyColumn *column, size_t depth, RowSpan chunk,
                          const uint8_t *nulls, KeySpread *spread)
{
    if (spread->has_values && spread->common_bytes <= depth)
        return;
    Text space[CHUNK_ROWS];
    const Text *texts = fetch_texts(column, chunk, depth, space);
    for (size_t index = 0; index < chunk.count; index++) {
        if (nulls != NULL && nulls[index] != 0)
            continue;
        if (!spread->has_values) {
            spread->sample = texts[index];
            spread->common_bytes = NO_DIFFERENCE;
        }
        widen_spread(spread, texts[index].length, texts[index].length);
        spread->common_bytes =
            first_difference(spread->sample, texts[index], depth, spread->common_bytes);
        if (spread->common_bytes <= depth)
            return;
    }
}

/* What lies under a NULL counts too: that only makes the range wider than it need be. */
static void measure_numbers(const KeyColumn *column, RowSpan chunk, KeySpread *spread)
{
    if (column->width == sizeof(Int128)) {
        for (size_t index = 0; index < chunk.count; index++) {
            const Int128 value = key_column_exact(column, row_span_at(chunk, index));
            widen_spread(spread, value, value);
        }
        return;
    }
    int64_t values[PADDED_CHUNK_ROWS];
    int64_t min = 0;
    int64_t max = 0;
    if (chunk.rows == NULL && column->class == CLASS_EXACT) {
        movement_kernels()->find_range[width_index(column->width)](
            (const char *)column->values + chunk.first * column->width, chunk.count, &min, &max);
    } else {
        fetch_numbers(column, chunk, values);
        movement_kernels()->find_range[width_index(sizeof *values)](values, chunk.count, &min,
                                                                    &max);
    }
    widen_spread(spread, min, max);
}

KeySpread key_spread_measure(const KeyColumn *column, size_t depth, RowSpan span)
{
    KeySpread spread = {0};
    for (size_t first = 0; first < span.count; first += CHUNK_ROWS) {
        const RowSpan chunk = chunk_at(span, first);
        uint8_t space[PADDED_CHUNK_ROWS];
        const uint8_t *nulls = fetch_nulls(column, chunk, space);
        if (nulls != NULL) {
            spread.has_nulls |= memchr(nulls, true, chunk.count) != NULL;
            if (memchr(nulls, false, chunk.count) == NULL)
                continue;
        }
        if (column->class == CLASS_TEXT)
            measure_texts(column, depth, chunk, nulls, &spread);
        else
            measure_numbers(column, chunk, &spread);
    }
    return spread;
}

void key_spread_merge(KeySpread *spread, const KeyColumn *column, const KeySpread *other)
{
    spread->has_nulls |= other->has_nulls;
    if (!other->has_values)
        return;
    if (!spread->has_values) {
        spread->sample = other->sample;
        spread->common_bytes = other->common_bytes;
    } else if (column->class == CLASS_TEXT) {
        spread->common_bytes = first_difference(spread->sample, other->sample, 0,
                                                MIN(spread->common_bytes, other->common_bytes));
    }
    widen_spread(spread, other->min, other->max);
}

void key_packing_start(KeyPacking *packing, KeyCursor cursor, unsigned most_bits)
{
    packing->next = cursor;
    packing->bits = 0;
    packing->free_bits = most_bits;
    packing->part_count = 0;
}

/* Takes the highest of `wanted_bits` that fit, and says how many those are. */
static unsigned add_part(KeyPacking *packing, KeyPart part, unsigned wanted_bits, bool is_flipped)
{
    const unsigned bits = MIN(wanted_bits, packing->free_bits);
    if (bits == 0)
        return 0;
    part.coding.bits = bits;
    part.coding.dropped_bits = wanted_bits - bits;
    part.coding.flip = is_flipped ? UINT64_MAX >> (WORD_BITS - bits) : 0;
    packing->parts[packing->part_count++] = part;
    packing->bits += bits;
    packing->free_bits -= bits;
    return bits;
}

static bool add_number(KeyPacking *packing, KeyPart part, const KeySpread *spread)
{
    const KeyColumn *column = part.column;
    if (column->class == CLASS_TEXT)
        part.kind = PART_LENGTH;
    else
        part.kind = column->width == sizeof(Int128) ? PART_WIDE_NUMBER : PART_NUMBER;
    part.wide_min = spread->min;
    part.coding.min = part.kind == PART_WIDE_NUMBER ? 0 : (uint64_t)spread->min;
    const UInt128 span = (UInt128)spread->max - (UInt128)spread->min;
    const uint64_t high = (uint64_t)(span >> WORD_BITS);
    const unsigned bits = high != 0 ? WORD_BITS + bit_length(high) : bit_length((uint64_t)span);
    return add_part(packing, part, bits, column->is_descending) == bits;
}

bool key_packing_add(KeyPacking *packing, const KeyColumn *column, const KeySpread *spread)
{
    KeyPart part = {.column = column, .kind = PART_NULLS};
    if (spread->has_values) {
        if (spread->has_nulls && add_part(packing, part, 1, column->nulls_first) == 0)
            return false;
        part.has_nulls = spread->has_nulls;
        if (column->class == CLASS_TEXT && spread->common_bytes != NO_DIFFERENCE) {
            part.kind = PART_BYTES;
            part.depth = spread->common_bytes;
            const unsigned bits = add_part(packing, part, WORD_BITS, column->is_descending);
            packing->next.depth = part.depth + bits / CHAR_BIT;
            return false;
        }
        if (!add_number(packing, part, spread))
            return false;
    }
    packing->next = (KeyCursor){packing->next.key + 1, 0};
    return packing->free_bits > 0;
}

/* Fetches what the part codes, and returns how it is then coded. */
static KeyCoding fetch_part(const KeyPart *part, RowSpan chunk, int64_t *out)
{
    const KeyColumn *column = part->column;
    KeyCoding coding = part->coding;
    if (part->kind == PART_NUMBER) {
        fetch_numbers(column, chunk, out);
    } else if (part->kind == PART_NULLS) {
        for (size_t index = 0; index < chunk.count; index++)
            out[index] = column->nulls[row_span_at(chunk, index)];
    } else if (part->kind == PART_WIDE_NUMBER) {
        for (size_t index = 0; index < chunk.count; index++) {
            const UInt128 value = (UInt128)key_column_exact(column, row_span_at(chunk, index));
            out[index] = (int64_t)((value - (UInt128)part->wide_min) >> coding.dropped_bits);
        }
        coding.dropped_bits = 0;
    } else {
        Text space[CHUNK_ROWS];
        const Text *texts = fetch_texts(column, chunk, part->depth, space);
        for (size_t index = 0; index < chunk.count; index++)
            out[index] = (int64_t)(part->kind == PART_BYTES ? text_word(texts[index], part->depth)
                                                            : texts[index].length);
    }
    return coding;
}

void key_packing_words(const KeyPacking *packing, RowSpan span, uint64_t *words)
{
    for (size_t first = 0; first < span.count; first += CHUNK_ROWS) {
        const RowSpan chunk = chunk_at(span, first);
        memset(words + first, 0, chunk.count * sizeof *words);
        for (size_t index = 0; index < packing->part_count; index++) {
            const KeyPart *part = &packing->parts[index];
            int64_t values[PADDED_CHUNK_ROWS];
            uint8_t space[PADDED_CHUNK_ROWS];
            const KeyCoding coding = fetch_part(part, chunk, values);
            const uint8_t *nulls = part->has_nulls ? fetch_nulls(part->column, chunk, space) : NULL;
            sorting_kernels()->append_codes(values, nulls, chunk.count, coding, words + first);
        }
    }
}
