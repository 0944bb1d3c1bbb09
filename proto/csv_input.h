/* csv_input.h: all that is settled about some CSV files before a plan reads them. */
#pragma once
#include "common/kernels/csv_scan.h"
#include "common/types/type.h"
#include "proto/source_files.h"

/* A byte that UTF-8 never has, for a file without quotes or without a delimiter. */
#define CSV_NO_CHARACTER '\xff'
#define CSV_NO_FIELD UINT32_MAX

typedef enum {
    CSV_MARK_PLAIN, /* as SQL writes numbers */
    CSV_MARK_POINT, /* 1,234.5 */
    CSV_MARK_COMMA, /* 1.234,5 */
    CSV_MARK_UNCLEAR
} CsvDecimalMark;

typedef enum { CSV_ORDER_UNCLEAR, CSV_DAY_FIRST, CSV_MONTH_FIRST } CsvDateOrder;

typedef enum {
    CSV_TYPE_GIVEN,
    CSV_TYPE_INFERRED, /* a value that would have led to another type is refused */
    CSV_TYPE_UNSEEN    /* text, for want of any value to go by: so every value is refused */
} CsvTypeOrigin;

typedef struct CsvColumn {
    const char *name;
    Type type;
    CsvTypeOrigin origin;
    CsvDecimalMark mark;
    CsvDateOrder order;
    bool is_required;
} CsvColumn;
typedef LIST(CsvColumn) CsvColumnList;

/* What files with the same dialect and header share. */
typedef struct CsvLayout {
    CsvSyntax syntax;
    uint32_t field_count;
    LIST(uint32_t) fields; /* by column: its place in a record, or CSV_NO_FIELD */
} CsvLayout;

typedef struct CsvFile {
    SourceFile source;
    uint64_t data_start; /* in its text: after any byte order mark, title and header */
    uint32_t layout;
    bool is_streamed; /* compressed or recoded, so that it can be read only from its start */
} CsvFile;
typedef LIST(CsvFile) CsvFileList;

/* What holds for all the files. */
typedef struct CsvRules {
    NameList null_texts;  /* unquoted fields that mean NULL */
    const char *encoding; /* for iconv; NULL for UTF-8 */
    /* For strptime; may be NULL. */
    const char *date_format, *timestamp_format;
    char thousands; /* the only separator that numbers may have, or 0 for the usual ones */
    /* A client's COPY: nothing is inferred, and errors name no file. */
    bool is_strict;
    bool was_text_format; /* so that it had a line for each record */
    bool skips_empty_rows, skips_bad_rows, pads_short_rows;
} CsvRules;

/* Of a column, from a sample. */
typedef struct CsvEstimate {
    double distinct_count, null_fraction;
    bool has_range;
    double min, max;
} CsvEstimate;

typedef struct CsvInput {
    CsvRules rules;
    CsvFileList files;
    LIST(CsvLayout) layouts;
    CsvColumnList columns;
    /* On the coordinator alone. */
    double rows_per_byte;   /* of the files as they are stored */
    CsvEstimate *estimates; /* by column, or NULL */
} CsvInput;

/* As the files are stored. */
uint64_t csv_input_bytes(const CsvInput *input);

/* A column's time zone is not packed: the plan has it. */
Text csv_input_pack(Arena *arena, const CsvInput *input);
/* NULL if the bytes are no such thing. */
CsvInput *csv_input_unpack(Arena *arena, Text bytes);
