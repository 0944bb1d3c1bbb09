/* csv_shape.h: how one file is laid out, from the start of its text. */
#pragma once
#include "storage/csv/csv_head.h"
#include "storage/csv/csv_header.h"

typedef struct CsvShape {
    CsvSyntax syntax;
    bool is_empty;
    bool is_header_guessed;
    uint32_t field_count;
    const CsvGridRow *header; /* NULL if it has none */
    Text prelude;             /* the head's text before the data */
    size_t title_rows;        /* above the header or the data, and not asked to be skipped */
} CsvShape;

/* *out refers to the head and the arena. `targets` has the names of the request's targets. */
MUST_CHECK Status csv_find_shape(Arena *arena, const CsvRequest *request, CsvNames *targets,
                                 CsvHead *head, CsvShape *out, Error *err);
