/* cast.h: converts single values between types. */
#pragma once
#include "common/error.h"
#include "common/types/type.h"

/* type_can_cast must allow it. An assignment refuses to cut text or to drop a time of day, as CAST
 * does. New text goes in the arena, which may be NULL if `to` is not held as text. */
MUST_CHECK Status cast_value(Arena *arena, Type from, Type to, bool is_assignment, Value value,
                             Value *out, Error *err);

/* Whether some value of `from` is refused. */
bool cast_can_fail(Type from, Type to, bool is_assignment);

/* Whether the cast never puts two values in the opposite order. */
bool cast_keeps_order(Type from, Type to);
