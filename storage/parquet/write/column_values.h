/* column_values.h: one column of a row group, gathered in the shape of the encoding that suits it.
 */
#pragma once
#include "common/vectors/vector.h"
#include "storage/parquet/format.h"

typedef LIST(Batch) BatchList;

/* A number is an exact value that fits 64 bits, or the bits of a double. */
typedef enum { ITEMS_NUMBERS, ITEMS_WIDE, ITEMS_TEXTS } ItemKind;

typedef struct ColumnValues {
    ParquetType type;
    ParquetEncoding encoding; /* PLAIN, RLE_DICTIONARY or DELTA_BINARY_PACKED */
    size_t row_count, value_count;
    const uint8_t *nulls; /* a byte per row; NULL if every row has a value */
    uint32_t *codes;      /* per value, for a dictionary */

    /* The values without the NULLs, or else the dictionary's entries, all of which are used. */
    ItemKind kind;
    size_t item_count;
    union {
        void *items;
        int64_t *numbers;
        Int128 *wides;
        Text *texts;
    };
} ColumnValues;

/* The result lives in the arena, and may refer to the batches' texts. */
ColumnValues column_values_gather(Arena *arena, const BatchList *batches, size_t column,
                                  ParquetType type);

/* Appends some of the items in the PLAIN encoding. Booleans take a byte each. */
void column_values_write_plain(const ColumnValues *values, size_t first, size_t count, Buffer *out);
