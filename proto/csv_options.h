/* csv_options.h: the dialect of a CSV file, as COPY states it and as plans carry it. */
#pragma once
#include <stdbool.h>

typedef struct CsvOptions {
    char delimiter, quote, escape;
    bool has_header;
    const char *null_text; /* an unquoted field that means NULL */
} CsvOptions;
