/* format.h: values to text, which parse.h reads back unchanged. */
#pragma once
#include "common/buffer.h"
#include "common/types/type.h"

/* Room for any value that is not text, and for a word that is stored over its end. */
enum { FORMAT_MAX_BYTES = 80 };

/* The value must not be NULL. The result lies in `space`, unless the value is held as text,
 * which is returned as it is. A double has the fewest digits that read back as the same double. */
Text format_value(Type type, Value value, char space[FORMAT_MAX_BYTES]);

/* As format_value, but BINARY too is written out, in the arena: \x00ff. */
Text format_printable(Arena *arena, Type type, Value value, char space[FORMAT_MAX_BYTES]);

/* Appends the value as SQL would write it: NULL, 'it''s', DATE '2020-02-29'. */
void format_literal(Buffer *out, Type type, Value value);
