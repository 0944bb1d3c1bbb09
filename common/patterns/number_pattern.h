/* number_pattern.h: the formats of TO_CHAR and TO_NUMBER for numbers, such as "FM$9,990.00". */
#pragma once
#include "common/error.h"
#include "common/types/type.h"

typedef enum {
    SIGN_PLAIN,
    SIGN_LEADING,
    SIGN_TRAILING,
    SIGN_MINUS_TRAILING,
    SIGN_BRACKETS
} SignStyle;
typedef enum { NOTATION_FIXED, NOTATION_SCIENTIFIC, NOTATION_HEX, NOTATION_ROMAN } Notation;

typedef struct NumberPattern {
    Text prefix, suffix; /* literal text around the number */
    Text body;           /* a 9 for each digit, a point, and literal bytes between digits */
    size_t max_bytes;    /* that it writes */
    unsigned whole_digits, fraction_digits;
    unsigned least_whole_digits, least_fraction_digits; /* that its zeros ask for */
    unsigned shift;                                     /* digits after a V */
    SignStyle sign;
    Notation notation;
    bool is_unpadded, has_currency, is_lower_case;
} NumberPattern;

/* *out lives in the arena. */
MUST_CHECK Status number_pattern_compile(Arena *arena, Text format, NumberPattern *out, Error *err);

/* Appends digits * 10^exponent to a text that has room for `max_bytes`. What does not fit the
 * pattern is written as # signs. */
void number_pattern_write(const NumberPattern *pattern, Int128 digits, int exponent, Text *out);

/* Gives the number at a scale of QUOTIENT_SCALE. */
bool number_pattern_read(const NumberPattern *pattern, Text text, Int128 *out);
