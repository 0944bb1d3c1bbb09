/* runs.h: Parquet's hybrid of repeated and bit-packed numbers, which holds dictionary codes, the
 * levels that mark NULLs, and booleans. */
#pragma once
#include "common/text.h"

enum { RUNS_MAX_BITS = 32 };

/* It starts zeroed but for the first two fields. The bytes are padded as memory.h's are. */
typedef struct Runs {
    Text rest;
    unsigned bits;
    size_t left;        /* in the current run */
    uint32_t repeated;  /* its number, unless it is packed */
    const char *packed; /* its current group, or NULL */
    size_t used;        /* of that group's numbers */
} Runs;

/* Bytes that hold only packed bits. */
Runs runs_of_bits(Text bytes);

/* These two give false if the runs end too soon. Numbers too large for `width` bytes come out
 * negative, or as the greatest of that width. */
MUST_CHECK bool runs_read(Runs *runs, size_t count, size_t width, void *out);
MUST_CHECK bool runs_skip(Runs *runs, size_t count);
/* Skips the next `count` numbers if one run repeats `number` for all of them. */
bool runs_skip_repeats(Runs *runs, uint32_t number, size_t count);
