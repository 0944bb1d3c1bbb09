/* late_columns.h: for a scan of users' files, where reading is most of the cost. A column of an
 * extent is read only once a row has passed the tests that come before its first use. */
#pragma once
#include "worker/operators/sieve.h"

typedef struct LateColumns LateColumns;

/* It fills in `extent`, which has the scan's columns. `outputs` are positions among those. */
RETURNS_NONNULL LateColumns *late_columns_create(Arena *arena, const Operator *op,
                                                 const size_t *outputs, ExtentReader *reader,
                                                 Sieve *sieve, Batch *extent);
/* Call it when the reader has moved. */
MUST_CHECK Status late_columns_open(LateColumns *late, Error *err);
/* As sieve_apply, for a slice of the extent from row `first` on. If a row survives, both the slice
 * and the extent then have the scan's outputs. */
MUST_CHECK Status late_columns_sieve(LateColumns *late, const Batch *window, size_t first,
                                     Arena *scratch, Survivors *survivors, Error *err);
