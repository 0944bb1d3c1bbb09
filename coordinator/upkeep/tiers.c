#include "coordinator/upkeep/tiers.h"

#include <stdlib.h>

enum { FEWEST_MERGED_PIECES = 4, LONG_EXTENT_BYTES = 16 << 20 };

typedef struct Piece {
    ExtentList extents;
    uint64_t row_count;
    int64_t least_key, most_key;
} Piece;
typedef LIST(Piece) PieceList;

typedef struct Chooser {
    Arena *arena;
    uint64_t extent_rows;
    PieceList pieces; /* neighbours that have not been judged yet */
    ExtentList chosen;
} Chooser;

static int compare_by_partition(const void *left_item, const void *right_item)
{
    const ExtentRef *left = left_item;
    const ExtentRef *right = right_item;
    if (left->partition != right->partition)
        return left->partition < right->partition ? -1 : 1;
    return (left->number > right->number) - (left->number < right->number);
}

static void add_extent(Chooser *chooser, ExtentRef *extent)
{
    PieceList *pieces = &chooser->pieces;
    if (pieces->count == 0 || extent[-1].load_id != extent->load_id)
        LIST_APPEND(
            chooser->arena, pieces,
            (Piece){.extents.items = extent, .least_key = INT64_MAX, .most_key = INT64_MIN});
    Piece *piece = &pieces->items[pieces->count - 1];
    piece->extents.count++;
    piece->row_count += extent->row_count;
    piece->least_key = MIN(piece->least_key, extent->first_key);
    piece->most_key = MAX(piece->most_key, extent->last_key);
}

/* The end of the longest merge that starts at `first`, or `first` if there is none. */
static size_t find_merge_end(const PieceList *pieces, size_t first)
{
    size_t end = first;
    uint64_t total = 0;
    uint64_t largest = 0;
    for (size_t next = first; next < pieces->count; next++) {
        total += pieces->items[next].row_count;
        largest = MAX(largest, pieces->items[next].row_count);
        if (next + 1 - first >= FEWEST_MERGED_PIECES && largest * 2 <= total)
            end = next + 1;
    }
    return end;
}

static void judge_pieces(Chooser *chooser)
{
    for (size_t next = 0; next < chooser->pieces.count;) {
        const size_t end = find_merge_end(&chooser->pieces, next);
        next += end == next;
        for (; next < end; next++)
            LIST_EXTEND(chooser->arena, &chooser->chosen, &chooser->pieces.items[next].extents);
    }
    chooser->pieces.count = 0;
}

static bool overlaps_another(const PieceList *runs, const Piece *run)
{
    FOR_EACH (other, runs)
        if (other != run && other->least_key <= run->most_key && run->least_key <= other->most_key)
            return true;
    return false;
}

/* Rising keys give long runs that lie side by side, which merging would not improve. */
static void forget_settled_runs(Chooser *chooser)
{
    PieceList unsettled = {0};
    FOR_EACH (run, &chooser->pieces)
        if (run->row_count * 2 < chooser->extent_rows || overlaps_another(&chooser->pieces, run))
            LIST_APPEND(chooser->arena, &unsettled, *run);
    chooser->pieces = unsettled;
}

ExtentList tiers_choose(Arena *arena, ExtentList extents, bool is_index, uint64_t extent_rows)
{
    Chooser chooser = {.arena = arena, .extent_rows = extent_rows};
    if (extents.count > 0)
        qsort(extents.items, extents.count, sizeof *extents.items, compare_by_partition);
    FOR_EACH (extent, &extents) {
        const bool is_short =
            extent->row_count * 2ULL < extent_rows && extent->bytes < LONG_EXTENT_BYTES;
        const bool ends_partition =
            extent + 1 == extents.items + extents.count || extent[1].partition != extent->partition;
        if (is_index || is_short)
            add_extent(&chooser, extent);
        if (is_index && ends_partition)
            forget_settled_runs(&chooser);
        if (ends_partition || (!is_index && !is_short))
            judge_pieces(&chooser);
    }
    return chooser.chosen;
}
