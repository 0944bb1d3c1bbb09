/* array.h: one-dimensional arrays, which count from 1. A value is text in PostgreSQL's form, such
 * as {1,NULL,3} or {a,"b c"}. What array_write gives is the one form of its array, so equal arrays
 * of one type are equal texts. */
#pragma once
#include "common/error.h"
#include "common/list.h"
#include "common/types/type.h"

typedef LIST(Value) ElementList;

/* These two take any form that a user may write. See array_elements.h for the one form.
 * The elements as texts or NULLs, which lie in the arena or in `array`. */
MUST_CHECK Status array_split(Arena *arena, Text array, ElementList *out, Error *err);
/* The elements as values of `element`. */
MUST_CHECK Status array_read(Arena *arena, Text array, Type element, ElementList *out, Error *err);

/* Drops the backslashes that escape. The text must not end in one of them. */
Text array_unescape(Arena *arena, Text text);

/* An element that is not NULL as an array shows it, but for quotes. See format_value. */
Text array_element_text(Type element, Value value, char *space);
/* The array of these values of `element`, in the arena. */
Text array_write(Arena *arena, Type element, const Value *elements, size_t count);

/* Of two elements that are not NULL, as SQL compares them: intervals by their lengths. */
int array_compare_elements(Type element, Value left, Value right);

/* The place that an index names among `count`, where -1 is the last. It may lie outside them. */
static inline Int128 array_place(Int128 index, size_t count)
{
    return index < 0 ? index + (Int128)count + 1 : index;
}
