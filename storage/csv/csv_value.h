/* csv_value.h: the definition of what one field means. */
#pragma once
#include "common/error.h"
#include "proto/csv_input.h"

/* The field is without its quotes, and is not NULL on its face. *out may be NULL all the same, and
 * may refer to the field or the arena. The error does not say where the field is. It is
 * SQLSTATE_INVALID_PARAMETER_VALUE if the value is sound, but an option must say how to read it. */
MUST_CHECK Status csv_read_value(Arena *arena, const CsvRules *rules, const CsvColumn *column,
                                 Text field, Value *out, Error *err);
