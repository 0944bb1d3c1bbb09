/* csv_request.h: what a statement says about its CSV files. The rest is inferred. */
#pragma once
#include "storage/csv/csv_facts.h"
#include "storage/files/compression.h"

typedef enum { CSV_HEADER_UNSTATED, CSV_HEADER_PRESENT, CSV_HEADER_ABSENT } CsvHeaderChoice;

typedef struct CsvStatedType {
    const char *name; /* NULL for the column at its own place in the list */
    Type type;
} CsvStatedType;

/* Zeroed, it states nothing. */
typedef struct CsvRequest {
    CsvRules rules;
    CsvSyntax syntax; /* a character is 0 unless it is stated */
    CsvHeaderChoice header;
    uint64_t skipped_lines;
    CsvConventions conventions;
    bool has_codec;
    Codec codec;
    size_t sample_bytes; /* 0 for the usual amount */

    CsvColumnList targets; /* the columns that COPY fills */
    /* No header need then name a target, and the headers of a query need share no name. */
    bool is_union_by_name;

    NameList names; /* that replace those of the first columns */
    LIST(CsvStatedType) types;
    bool is_all_text;
} CsvRequest;
