#include "common/vectors/row_groups.h"

#include "common/kernels/movement.h"
#include "common/kernels/routing.h"

/* Up to here a SIMD pass per destination beats one scalar counting sort. */
enum { MOST_MARKED_DESTINATIONS = 8 };

static void group_by_marks(Arena *scratch, const uint32_t *destinations, size_t row_count,
                           uint32_t destination_count, uint32_t *rows, uint32_t *starts)
{
    uint8_t *marks = ARENA_ARRAY(scratch, uint8_t, row_count);
    for (uint32_t destination = 0; destination < destination_count; destination++) {
        const uint32_t start = starts[destination];
        routing_kernels()->mark_destination(destinations, row_count, destination, marks);
        starts[destination + 1] =
            start + (uint32_t)movement_kernels()->marks_to_rows(marks, row_count, 0, rows + start);
    }
}

static void group_by_counting(Arena *scratch, const uint32_t *destinations, size_t row_count,
                              uint32_t destination_count, uint32_t *rows, uint32_t *starts)
{
    for (size_t row = 0; row < row_count; row++)
        starts[destinations[row] + 1]++;
    for (uint32_t destination = 0; destination < destination_count; destination++)
        starts[destination + 1] += starts[destination];
    uint32_t *next = arena_copy(scratch, starts, destination_count * sizeof(uint32_t));
    for (size_t row = 0; row < row_count; row++)
        rows[next[destinations[row]]++] = (uint32_t)row;
}

RowGroups group_by_destination(Arena *scratch, const uint32_t *destinations, size_t row_count,
                               uint32_t destination_count)
{
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, row_count + SELECTION_SLACK);
    uint32_t *starts = ARENA_ZEROED(scratch, uint32_t, (size_t)destination_count + 1);
    (destination_count <= MOST_MARKED_DESTINATIONS ? group_by_marks : group_by_counting)(
        scratch, destinations, row_count, destination_count, rows, starts);
    return (RowGroups){rows, starts};
}
