/* widening.h: one type for a column that files store in different types. */
#pragma once
#include "common/error.h"
#include "common/vectors/vector.h"

/* False if the two are not the same kind of thing. */
bool widen_types(Type left, Type right, Type *out);
/* Whether widen_types leads from one to the other, or bytes are to be read as text. */
bool can_widen(Type from, Type to);

/* For a vector without `rows`, whose texts are packed. False if a value does not fit. */
MUST_CHECK bool widen_vector(Arena *arena, Type from, Type to, size_t count, Vector *vector);
/* The types need not go together. */
ValueBounds widen_bounds(Type from, Type to, ValueBounds bounds);
