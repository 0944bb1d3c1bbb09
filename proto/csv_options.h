/* csv_options.h: the dialect of a CSV file, as COPY states it and as plans carry it. */
#pragma once
#include <stdbool.h>

typedef struct CsvOptions {
    char delimiter, quote, escape;
    bool has_header;
    const char *null_text; /* an unquoted field that means NULL */
    /* For STDIN or STDOUT: errors name no file, and booleans are written as t and f. */
    bool is_for_client;
    /* PostgreSQL's text format. It is written as such, and read once it has been made CSV. */
    bool is_text_format;
} CsvOptions;
