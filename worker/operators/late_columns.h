/* late_columns.h: a scan reads a column of an extent, and so caches it, only once a row has passed
 * the tests that come before its first use. */
#pragma once
#include "worker/operators/sieve.h"

typedef struct LateColumns LateColumns;

/* It fills in `extent`, which has the scan's columns. `outputs` are positions among those. */
RETURNS_NONNULL LateColumns *late_columns_create(Arena *arena, const Operator *op,
                                                 const size_t *outputs, ExtentReader *reader,
                                                 Sieve *sieve, Batch *extent);
/* Call it when the reader has moved. */
void late_columns_forget(LateColumns *late);
/* As sieve_apply, for a slice of the extent from row `first` on. If a row survives, both the slice
 * and the extent then have the scan's outputs. */
MUST_CHECK Status late_columns_sieve(LateColumns *late, const Batch *window, size_t first,
                                     Arena *scratch, Survivors *survivors, Error *err);
