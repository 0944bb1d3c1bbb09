/* held_updates.h: the updates that one server has received and not yet applied. */
#pragma once
#include "common/buffer.h"
#include "common/vectors/row_buffer.h"
#include "common/vectors/row_groups.h"
#include "worker/change/extent_update.h"

/* Zeroed, it holds none. */
typedef struct HeldUpdates {
    RowBuffer *values;
    Buffer rows, extents; /* a uint32_t per update: the two halves of its address */

    /* These are set by sorting. */
    Batch view;
    RowGroups by_extent;
    Arena arena;
} HeldUpdates;

void held_updates_add(HeldUpdates *held, const int64_t *addresses, const Batch *values);
size_t held_updates_count(const HeldUpdates *held);
size_t held_updates_bytes(const HeldUpdates *held);

void held_updates_sort(HeldUpdates *held, size_t extent_count);
/* After sorting: adds those of update->extent to it. Any number of threads may do so at once. */
void held_updates_gather(const HeldUpdates *held, Arena *arena, ExtentUpdate *update);

void held_updates_clear(HeldUpdates *held);
void held_updates_destroy(HeldUpdates *held);
