/* vector_format.h: format_value for a whole vector, of any type that is not held as text. */
#pragma once
#include "common/vectors/vector.h"

/* The texts lie in the arena, and are padded. That of a NULL row means nothing. */
void vector_format(Arena *arena, Type type, const Vector *vector, size_t count, Text *out);

/* Each row as a comma and its text, or NULL. The rows follow each other in the result's heap. */
Vector vector_format_list(Arena *arena, Type type, const Vector *vector, size_t count);
