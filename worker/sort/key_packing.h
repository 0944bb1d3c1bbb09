/* key_packing.h: normalised keys. The keys of some rows become one unsigned word per row, such that
 * a row with a smaller word sorts first. Rows with equal words are told apart by packing again. */
#pragma once
#include "common/kernels/sorting.h"
#include "partitioning/row_order.h"

enum { WORD_BITS = 64 };

/* The rows in `rows` or, if it is NULL, consecutive ones from `first`. */
typedef struct RowSpan {
    const uint32_t *rows;
    size_t first, count;
} RowSpan;

static inline RowSpan row_span_slice(RowSpan span, size_t first, size_t count)
{
    return span.rows != NULL ? (RowSpan){span.rows + first, 0, count}
                             : (RowSpan){NULL, span.first + first, count};
}

static inline uint32_t row_span_at(RowSpan span, size_t index)
{
    return span.rows != NULL ? span.rows[index] : (uint32_t)(span.first + index);
}

/* What some rows are known to tie on: the keys before `key` and, if that is text, its first `depth`
 * bytes. Here a text goes on with zero bytes after its end, and its length breaks the tie. */
typedef struct KeyCursor {
    size_t key, depth;
} KeyCursor;

#define NO_DIFFERENCE SIZE_MAX

/* What one key holds in some rows. A zeroed one is that of no rows. */
typedef struct KeySpread {
    Int128 min, max;     /* of the values; for text, of the lengths if there is NO_DIFFERENCE */
    Text sample;         /* any of the texts */
    size_t common_bytes; /* before the texts' first difference */
    bool has_nulls, has_values;
} KeySpread;

KeySpread key_spread_measure(const KeyColumn *column, size_t depth, RowSpan span);
void key_spread_merge(KeySpread *spread, const KeyColumn *column, const KeySpread *other);

typedef enum { PART_NULLS, PART_NUMBER, PART_WIDE_NUMBER, PART_BYTES, PART_LENGTH } KeyPartKind;

/* Some bits of the word. */
typedef struct KeyPart {
    Int128 wide_min;
    const KeyColumn *column;
    size_t depth;
    KeyCoding coding;
    KeyPartKind kind;
    bool has_nulls;
} KeyPart;

typedef struct KeyPacking {
    KeyCursor next; /* what rows with equal words tie on; past the last key if that is all */
    unsigned bits, free_bits;
    size_t part_count;
    KeyPart parts[WORD_BITS];
} KeyPacking;

/* Words will have at most `most_bits`, from 16 to 63: always enough to tell some rows apart. */
void key_packing_start(KeyPacking *packing, KeyCursor cursor, unsigned most_bits);
/* Adds what fits of the key at packing->next. False if no more keys can follow it. */
bool key_packing_add(KeyPacking *packing, const KeyColumn *column, const KeySpread *spread);
/* The rows must be among those that were measured. */
void key_packing_words(const KeyPacking *packing, RowSpan span, uint64_t *words);
