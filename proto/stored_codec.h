/* stored_codec.h: stored rows to and from stored.proto. For the encoders alone. */
#pragma once
#include "proto/protobuf.h"
#include "proto/stored.pb-c.h"
#include "proto/stored_rows.h"

Stored__Extent **stored_extents_encode(Arena *arena, const ExtentList *extents, size_t *count);
ExtentList stored_extents_decode(Arena *arena, Stored__Extent *const *stored, size_t count);

RETURNS_NONNULL Stored__Rows *stored_rows_encode(Arena *arena, const ExtentList *extents,
                                                 const RowStore *store);
/* False if the parts do not fit together. Extents without layouts are let through. */
bool stored_rows_decode(Arena *arena, const Stored__Rows *stored, ExtentList *extents,
                        RowStore *store);
