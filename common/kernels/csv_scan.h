/* csv_scan.h: kernels that find the delimiters and line ends of CSV text, outside its quotes.
 *
 * A quote opens a quoted field only as the field's first byte; in an unquoted field it is text.
 * CR and LF each end a record. The text may be read MEMORY_PADDING_BYTES past its end. */
#pragma once
#include "common/kernels/level.h"
#include "common/text.h"

/* All that the bytes before a position say about the bytes after it. */
typedef enum {
    CSV_AT_BOUNDARY, /* after a separator or a closing quote: a quote here opens, or doubles */
    CSV_IN_PLAIN,
    CSV_IN_QUOTES,
    CSV_AFTER_ESCAPE, /* in quotes, where the escape is not the quote itself */
    CSV_STATE_COUNT
} CsvState;

typedef struct CsvSyntax {
    char delimiter, quote, escape;
    bool skips_spaces; /* those that start a field, so that a quote may follow them */
} CsvSyntax;

/* Each array needs room for an entry per byte scanned, and for this many more. */
enum { CSV_SCAN_SLACK = 16 };

/* Each scan adds to it. */
typedef struct CsvScan {
    CsvState state;
    bool has_quotes;
    bool has_high_bytes;   /* false if all the text is ASCII */
    uint32_t *field_ends;  /* the position after each separator */
    uint32_t *record_ends; /* at each line end, how many fields have ended */
    size_t field_count, record_count;
} CsvScan;

typedef struct CsvKernels {
    /* Scans the text from position `first` to its end. */
    void (*scan)(CsvSyntax syntax, Text text, size_t first, CsvScan *scan);
    /* The state after the text. */
    CsvState (*advance)(CsvSyntax syntax, Text text, CsvState state);
    /* LF, CR and CRLF count one each. `follows_cr` tells of the byte before the text. */
    size_t (*count_lines)(Text text, bool follows_cr);
} CsvKernels;

DECLARE_KERNELS(CsvKernels, csv_kernels)
