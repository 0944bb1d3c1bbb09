/* identifiers.h: names as they are written in SQL. Results are in the arena. */
#pragma once
#include "coordinator/sql/ast_names.h"

RETURNS_NONNULL const char *identifier_quote(Arena *arena, const char *name);
RETURNS_NONNULL const char *identifier_quote_if_needed(Arena *arena, const char *name);
/* With its schema, for a stored name (common/object_name.h). */
RETURNS_NONNULL const char *identifier_quote_stored(Arena *arena, const char *stored);
/* Respells a name, with or without a schema before it, as identifier_quote_if_needed would. */
RETURNS_NONNULL const char *identifier_normalize(Arena *arena, Text written);
/* The names that stand between commas. */
NameList identifier_split(Arena *arena, Text written);
