/* held_updates.h: the updates that one server has received and not yet applied. */
#pragma once
#include "common/buffer.h"
#include "common/vectors/row_buffer.h"
#include "common/vectors/row_groups.h"
#include "worker/change/extent_update.h"

/* Zeroed, it holds none. */
typedef struct HeldUpdates {
    RowBuffer *values;
    Buffer rows;     /* a uint32_t per update: its row in its extent */
    Buffer extents;  /* likewise its extent, or nothing while all are of `extent` */
    uint32_t extent; /* of the first */

    /* These are set by sorting. */
    Batch view;
    RowGroups by_extent;
    Arena arena;
} HeldUpdates;

/* The extent of all the addresses, if their bounds show one, or else MANY_EXTENTS. */
#define MANY_EXTENTS UINT32_MAX
uint32_t addresses_extent(const Vector *addresses);

void held_updates_add(HeldUpdates *held, Arena *scratch, const Vector *addresses,
                      const Batch *values);
/* Takes those of another, which are all of one extent. */
void held_updates_take(HeldUpdates *held, HeldUpdates *other);
size_t held_updates_count(const HeldUpdates *held);
size_t held_updates_bytes(const HeldUpdates *held);

void held_updates_sort(HeldUpdates *held, size_t extent_count);
/* After sorting: adds those of update->extent to it. Any number of threads may do so at once. */
void held_updates_gather(const HeldUpdates *held, Arena *arena, ExtentUpdate *update);

void held_updates_clear(HeldUpdates *held);
void held_updates_destroy(HeldUpdates *held);
