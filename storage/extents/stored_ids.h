/* stored_ids.h: the ids of the rows of some extents, read without the cache. */
#pragma once
#include "common/error.h"
#include "proto/stored_rows.h"

MUST_CHECK Status stored_ids_read(Arena *arena, const char *directory, const RowStore *store,
                                  const ExtentList *extents, RowSet *out, Error *err);
