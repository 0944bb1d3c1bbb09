/* data_page.h: a place within a data page of a flat column. Whatever returns false has found the
 * page malformed. */
#pragma once
#include "storage/parquet/pages.h"
#include "storage/parquet/plain_values.h"
#include "storage/parquet/runs.h"

/* Zeroed, it has no rows. */
typedef struct DataPage {
    const ParquetColumn *column;
    size_t rows_left;
    Runs levels;      /* of an optional column: 1 for a value, 0 for a NULL */
    bool has_codes;   /* the caller takes them from `runs` */
    Runs runs;        /* codes or booleans */
    Text plain;       /* other values */
    bool has_lengths; /* then `plain` has texts without theirs */
    Text lengths;     /* uint32_t */
    Buffer transcoded, reversed_levels;
} DataPage;

/* 0 for a page that is not one of data. */
uint64_t data_page_row_count(const ParquetPageHeader *header);

/* The body must last while the page is read. */
MUST_CHECK bool data_page_open(DataPage *page, const ParquetColumn *column,
                               const ParquetPageHeader *header, PageBody body);
void data_page_release(DataPage *page);

MUST_CHECK bool data_page_skip(DataPage *page, size_t row_count);
/* Moves past rows, whose *value_count values are to be taken next. If some row may be NULL,
 * `presence` is filled up with ones to `earlier_rows` bytes, and then gets a byte for each row. */
MUST_CHECK bool data_page_take_presence(DataPage *page, size_t row_count, Buffer *presence,
                                        size_t earlier_rows, size_t *value_count);
MUST_CHECK bool data_page_take_values(DataPage *page, size_t count, PlainValues *out);
