/* csv_matching.h: gives each field of a file its column. */
#pragma once
#include "storage/csv/csv_shape.h"

/* The caller sets the first three fields, with the request's targets as the input's columns. */
typedef struct CsvMatching {
    Arena *arena;
    const CsvRequest *request;
    CsvInput *input;

    CsvNames names;  /* of the columns */
    NameList unused; /* fields that COPY has no column for */
} CsvMatching;

/* Without targets, it adds the columns that are new. The layout has a field for each column so
 * far. An error about one field sets *field, and does not say where it is. */
MUST_CHECK Status csv_match_fields(CsvMatching *matching, const CsvShape *shape, CsvLayout *out,
                                   uint32_t *field, Error *err);
