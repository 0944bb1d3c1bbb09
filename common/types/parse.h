/* parse.h: text to values. Spaces around anything but text are ignored.
 *
 * The per-type parsers only say whether they succeeded; parse_value also says why not. */
#pragma once
#include "common/error.h"
#include "common/types/type.h"

/* true, t, yes, y, on, 1 and their opposites, in any case. */
bool parse_boolean(Text text, bool *out);
/* A sign and digits, and nothing else. */
bool parse_int64(Text text, int64_t *out);
/* A number with an optional point and exponent, times 10^scale and rounded half away from zero.
 * Fails if that has more than `precision` digits. */
bool parse_decimal(Text text, unsigned precision, unsigned scale, Int128 *out);
/* Correctly rounded. Takes NaN, Inf and Infinity; fails on a finite number that is too large. */
bool parse_double(Text text, double *out);
/* YYYY-MM-DD, DD-MON-YYYY or MON DD, YYYY, or any timestamp at midnight. */
bool parse_date(Text text, int32_t *days);
/* HH:MM[:SS[.fraction]] [AM|PM], or the time of a timestamp. */
bool parse_time(Text text, int64_t *microseconds);
/* date[( |T)time][zone], converted to UTC. Without a zone it is in `zone`. */
bool parse_instant(Text text, ZoneId zone, int64_t *microseconds);
/* The same, in UTC. */
bool parse_timestamp(Text text, int64_t *microseconds);

/* The value as a column of that type would store it: a DECIMAL is rounded to its scale, an integer
 * must be whole, and text must be UTF-8 within the type's length. A text result refers to `text`.
 * So does an array, which only cast_value checks and brings to its one form. */
MUST_CHECK Status parse_value(Text text, Type type, Value *out, Error *err);

/* The same, but text is read as BINARY too, into the arena. parse_value takes it for the bytes. */
MUST_CHECK Status parse_printable(Arena *arena, Text text, Type type, Value *out, Error *err);

/* An SQL number, with the type that its spelling gives: the narrowest of INTEGER, BIGINT and
 * DECIMAL, or DOUBLE if it has an exponent or more than 38 digits. */
MUST_CHECK Status parse_number_literal(Text text, Type *type, Value *out, Error *err);
