/* csv_spelling.h: numbers and dates as people write them, rewritten as SQL does. */
#pragma once
#include "proto/csv_input.h"

enum { CSV_SPELLING_BYTES = 128 };

/* What a value shows about its column. */
typedef enum {
    CSV_HAS_VALUE = 1 << 0,
    CSV_HAS_POINT = 1 << 1,
    CSV_HAS_COMMA = 1 << 2,
    CSV_IS_RESPELLED = 1 << 3,     /* it has groups of digits, or a typographic minus */
    CSV_HAS_LOOSE_GROUPS = 1 << 4, /* as addresses and telephone numbers have too */
    CSV_PROVES_MARK = 1 << 5,      /* it has both groups and a fraction, or several groups */
    CSV_IS_CODE = 1 << 6,          /* it has a leading zero */
    CSV_NEEDS_DOUBLE = 1 << 7,
    CSV_EXCEEDS_DOUBLE = 1 << 8,
    CSV_EXCEEDS_BIGINT = 1 << 9,
    CSV_HAS_TIME = 1 << 10,
    CSV_HAS_ZONE = 1 << 11,
    CSV_EXCEEDS_MICROSECONDS = 1 << 12
} CsvTrait;

typedef struct CsvSpelling {
    Text text; /* as SQL reads it: the field itself, or `room` */
    unsigned traits;
    uint8_t whole_digits, scale; /* of a number, as far as they fit */
    char room[CSV_SPELLING_BYTES];
} CsvSpelling;

/* These take a field without blanks at its ends, and say whether it is such a value. */
bool csv_respell_number(const CsvRules *rules, CsvDecimalMark mark, Text field, CsvSpelling *out);
/* A date or a timestamp. With CSV_ORDER_UNCLEAR, one that starts with two numbers is refused. */
bool csv_respell_moment(const CsvRules *rules, CsvDateOrder order, Text field, CsvSpelling *out);
bool csv_is_time_of_day(Text field);
bool csv_is_truth(Text field);
/* NA and its like, which stand for NULL where they cannot be a value. */
bool csv_is_missing_marker(Text field);

/* Whether it is a number, a date, a time or a truth value in any spelling, and so is no name. */
bool csv_looks_typed(const CsvRules *rules, Text field);
