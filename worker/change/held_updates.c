#include "worker/change/held_updates.h"

enum { PIECE_ROWS = 4 * BATCH_ROWS };

uint32_t addresses_extent(const Vector *addresses)
{
    const Int128 first = addresses->min >> ADDRESS_ROW_BITS;
    return first == addresses->max >> ADDRESS_ROW_BITS ? (uint32_t)first : MANY_EXTENTS;
}

static void list_extent(Buffer *extents, uint32_t extent, size_t count)
{
    uint32_t *added = buffer_extend(extents, count * sizeof(uint32_t));
    for (size_t index = 0; index < count; index++)
        added[index] = extent;
}

/* Returns the room for their rows. The caller lists the extents if they are many. */
static uint32_t *add_values(HeldUpdates *held, uint32_t extent, const Batch *values)
{
    const size_t count = held_updates_count(held);
    if (held->values == NULL)
        held->values = row_buffer_create(values->column_count);
    row_buffer_append(held->values, values);
    if (count == 0)
        held->extent = extent;
    if (held->extents.length == 0 && extent != held->extent)
        list_extent(&held->extents, held->extent, count);
    if (held->extents.length > 0 && extent != MANY_EXTENTS)
        list_extent(&held->extents, extent, values->row_count);
    return buffer_extend(&held->rows, values->row_count * sizeof(uint32_t));
}

void held_updates_add(HeldUpdates *held, Arena *scratch, const Vector *addresses,
                      const Batch *values)
{
    const size_t count = values->row_count;
    const uint32_t extent = addresses_extent(addresses);
    const int64_t *whole = vector_integers(scratch, addresses, count, sizeof(int64_t));
    uint32_t *restrict rows = add_values(held, extent, values);
    for (size_t index = 0; index < count; index++)
        rows[index] = (uint32_t)whole[index];
    if (extent != MANY_EXTENTS)
        return;
    uint32_t *restrict extents = buffer_extend(&held->extents, count * sizeof(uint32_t));
    for (size_t index = 0; index < count; index++)
        extents[index] = (uint32_t)(whole[index] >> ADDRESS_ROW_BITS);
}

void held_updates_take(HeldUpdates *held, HeldUpdates *other)
{
    const size_t count = held_updates_count(other);
    if (count == 0)
        return;
    const Batch all = row_buffer_view(other->values, &other->arena);
    for (size_t first = 0; first < count; first += PIECE_ROWS) {
        const Batch piece =
            batch_slice(&other->arena, &all, first, MIN(count - first, (size_t)PIECE_ROWS));
        memcpy(add_values(held, other->extent, &piece), (const uint32_t *)other->rows.bytes + first,
               piece.row_count * sizeof(uint32_t));
    }
    held_updates_clear(other);
}

size_t held_updates_count(const HeldUpdates *held)
{
    return held->rows.length / sizeof(uint32_t);
}

size_t held_updates_bytes(const HeldUpdates *held)
{
    /* Sorting takes a third number per update. */
    return held->values != NULL ? row_buffer_bytes(held->values) + 3 * held->rows.length : 0;
}

void held_updates_sort(HeldUpdates *held, size_t extent_count)
{
    const size_t count = held_updates_count(held);
    if (count == 0)
        return;
    held->view = row_buffer_view(held->values, &held->arena);
    if (held->extents.length > 0)
        held->by_extent = group_by_destination(&held->arena, (const uint32_t *)held->extents.bytes,
                                               count, (uint32_t)extent_count);
}

/* Of the updates from place `first` on, in the sorted order. */
static UpdatePiece make_piece(const HeldUpdates *held, Arena *arena, size_t first, size_t count)
{
    const uint32_t *rows = (const uint32_t *)held->rows.bytes;
    if (held->extents.length == 0)
        return (UpdatePiece){rows + first, batch_slice(arena, &held->view, first, count)};
    const uint32_t *chosen = held->by_extent.rows + first;
    uint32_t *gathered = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t index = 0; index < count; index++)
        gathered[index] = rows[chosen[index]];
    return (UpdatePiece){gathered, batch_select(arena, &held->view, chosen, count)};
}

void held_updates_gather(const HeldUpdates *held, Arena *arena, ExtentUpdate *update)
{
    const uint32_t number = update->extent.number;
    size_t start = 0, end = number == held->extent ? held_updates_count(held) : 0;
    if (held->extents.length > 0) {
        start = held->by_extent.starts[number];
        end = held->by_extent.starts[number + 1];
    }
    for (size_t first = start; first < end; first += PIECE_ROWS)
        LIST_APPEND(arena, &update->pieces,
                    make_piece(held, arena, first, MIN(end - first, (size_t)PIECE_ROWS)));
    update->row_count += end - start;
}

void held_updates_clear(HeldUpdates *held)
{
    if (held->values != NULL)
        row_buffer_clear(held->values);
    held->rows.length = held->extents.length = 0;
    arena_reset(&held->arena);
}

void held_updates_destroy(HeldUpdates *held)
{
    row_buffer_destroy(held->values);
    buffer_destroy(&held->rows);
    buffer_destroy(&held->extents);
    arena_destroy(&held->arena);
}
