#include "worker/window/distinct_frames.h"

#include "common/memory.h"
#include "common/types/decimal.h"
#include "worker/window/exact_sums.h"

enum { HALF_BITS = 64 };

/* Sorted by the column alone, equal values form partitions. */
static Status number_values(DistinctFrames *distinct, Crew *crew, size_t count, Error *err)
{
    const SortKeyList list = {.items = &(SortKey){0}, .count = 1};
    const SortKeys keys = {&list, &(size_t){0}};
    Sheet sorted = {.view = {&distinct->column, 1, count}};
    TRY(crew_sort(crew, keys, &sorted.view, &sorted.order, err));
    TRY(sheet_divide(&sorted, crew, keys, 1, false, err));
    distinct->number_count = sorted.partitions.count;
    TRY(CREW_ARRAY(crew, distinct->numbers, count, err));
    for (Places share = crew_share_of(crew, count); share.count > 0;) {
        const Chunk chunk =
            sheet_chunk(&sorted, crew_scratch(crew), places_take(&share, CHUNK_PLACES));
        for (size_t index = 0; index < chunk.count; index++)
            distinct->numbers[sorted.order[chunk.first + index]] = chunk.partitions[index];
    }
    return crew_wait(crew, err);
}

Status distinct_frames_build(DistinctFrames *distinct, Crew *crew, const Sheet *sheet,
                             WindowKind kind, const Vector *column, Error *err)
{
    *distinct = (DistinctFrames){
        .order = sheet->order, .nulls = column->nulls, .column = *column, .adds = kind == WINDOW_SUM};
    TRY(number_values(distinct, crew, sheet->view.row_count, err));
    const size_t count = distinct->number_count;
    const size_t tree_count = distinct->adds && column->form == FORM_REAL ? 2 * count : 0;
    TRY(memory_admit(count * sizeof(uint32_t) + tree_count * sizeof(double), err));
    distinct->occurrences = ARENA_ZEROED(crew->arena, uint32_t, count);
    if (tree_count > 0)
        distinct->sum_tree = ARENA_ZEROED(crew->arena, double, tree_count);
    return STATUS_OK;
}

static void change_sum(DistinctFrames *distinct, uint32_t row, int sign)
{
    const Value value = vector_value(&distinct->column, row);
    double *tree = distinct->sum_tree;
    if (tree == NULL) {
        distinct->high_sum += sign * (value.exact >> HALF_BITS);
        distinct->low_sum += (UInt128)(sign * (Int128)(uint64_t)value.exact);
        return;
    }
    size_t node = distinct->number_count + distinct->numbers[row];
    tree[node] = sign > 0 ? value.real : 0;
    for (node /= 2; node > 0; node /= 2)
        tree[node] = tree[2 * node] + tree[2 * node + 1];
}

/* Takes the places into the frame, or with a sign of -1 out of it. */
static ALWAYS_INLINE void change(DistinctFrames *distinct, size_t first, size_t end, int sign)
{
    for (size_t place = first; place < end; place++) {
        const uint32_t row = distinct->order[place];
        if (distinct->nulls != NULL && distinct->nulls[row])
            continue;
        uint32_t *occurrences = &distinct->occurrences[distinct->numbers[row]];
        const bool is_only = sign > 0 ? (*occurrences)++ == 0 : --*occurrences == 0;
        distinct->count += is_only ? sign : 0;
        if (distinct->adds && is_only)
            change_sum(distinct, row, sign);
    }
}

static void slide(DistinctFrames *distinct, Places *held, size_t start, size_t end)
{
    const size_t held_end = places_end(*held);
    change(distinct, start, MIN(end, held->first), 1);
    change(distinct, MAX(start, held_end), end, 1);
    change(distinct, held->first, MIN(held_end, start), -1);
    change(distinct, MAX(held->first, end), held_end, -1);
    *held = (Places){start, end - start};
}

Status distinct_frames_find(DistinctFrames *distinct, const Frames *frames, size_t count,
                            Arena *arena, Vector *out, Error *err)
{
    void *results = ARENA_ARRAY(arena, Int128, count);
    for (size_t index = 0; index < count; index++) {
        for (size_t piece = 0; piece < frames->piece_count; piece++)
            slide(distinct, &distinct->held[piece], frames->pieces[piece].starts[index],
                  frames->pieces[piece].ends[index]);
        if (!distinct->adds)
            ((int64_t *)results)[index] = distinct->count;
        else if (distinct->sum_tree != NULL)
            ((double *)results)[index] = distinct->sum_tree[1];
        else
            TRY(join_sum_halves(distinct->high_sum, distinct->low_sum, (Int128 *)results + index,
                                err));
    }
    if (!distinct->adds)
        *out = vector_of_exact(results, sizeof(int64_t), 0, distinct->number_count);
    else if (distinct->sum_tree != NULL)
        *out = vector_of_reals(results);
    else
        *out = vector_of_exact(results, sizeof(Int128), -DECIMAL_MAX, DECIMAL_MAX);
    return STATUS_OK;
}
