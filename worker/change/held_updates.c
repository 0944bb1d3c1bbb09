#include "worker/change/held_updates.h"

enum { PIECE_ROWS = 4 * BATCH_ROWS };

void held_updates_add(HeldUpdates *held, const int64_t *addresses, const Batch *values)
{
    const size_t count = values->row_count;
    if (held->values == NULL)
        held->values = row_buffer_create(values->column_count);
    row_buffer_append(held->values, values);
    uint32_t *restrict rows = buffer_extend(&held->rows, count * sizeof(uint32_t));
    uint32_t *restrict extents = buffer_extend(&held->extents, count * sizeof(uint32_t));
    for (size_t index = 0; index < count; index++) {
        rows[index] = (uint32_t)addresses[index];
        extents[index] = (uint32_t)(addresses[index] >> ADDRESS_ROW_BITS);
    }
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
    held->by_extent = group_by_destination(&held->arena, (const uint32_t *)held->extents.bytes,
                                           count, (uint32_t)extent_count);
}

static UpdatePiece make_piece(const HeldUpdates *held, Arena *arena, const uint32_t *chosen,
                              size_t count)
{
    const uint32_t *rows = (const uint32_t *)held->rows.bytes;
    if (chosen[count - 1] - chosen[0] == count - 1)
        return (UpdatePiece){rows + chosen[0], batch_slice(arena, &held->view, chosen[0], count)};
    uint32_t *gathered = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t index = 0; index < count; index++)
        gathered[index] = rows[chosen[index]];
    return (UpdatePiece){gathered, batch_select(arena, &held->view, chosen, count)};
}

void held_updates_gather(const HeldUpdates *held, Arena *arena, ExtentUpdate *update)
{
    if (held_updates_count(held) == 0)
        return;
    const uint32_t *starts = held->by_extent.starts + update->extent.number;
    for (size_t first = starts[0]; first < starts[1]; first += PIECE_ROWS)
        LIST_APPEND(arena, &update->pieces,
                    make_piece(held, arena, held->by_extent.rows + first,
                               MIN(starts[1] - first, (size_t)PIECE_ROWS)));
    update->row_count += starts[1] - starts[0];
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
