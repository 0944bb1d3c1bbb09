#include "worker/window/sliding_frames.h"

#include "common/aggregates/packing.h"
#include "common/memory.h"
#include "common/types/decimal.h"
#include "worker/window/exact_sums.h"

enum { HALF_BITS = 64 };

/* Sorted by the column alone, equal values form partitions. */
static Status number_values(SlidingFrames *sliding, Crew *crew, size_t count, Error *err)
{
    const SortKeyList list = {.items = &(SortKey){0}, .count = 1};
    const SortKeys keys = {&list, &(size_t){0}};
    Sheet sorted = {.view = {&sliding->column, 1, .row_count = count}};
    TRY(crew_sort(crew, keys, &sorted.view, &sorted.order, err));
    TRY(sheet_divide(&sorted, crew, keys, 1, false, err));
    sliding->leaf_count = power_of_two_above(sorted.partitions.count);
    uint32_t *by_row = NULL;
    TRY(CREW_ARRAY(crew, by_row, count, err));
    TRY(CREW_ARRAY(crew, sliding->numbers, count, err));
    TRY(CREW_ARRAY(crew, sliding->rows, sorted.partitions.count, err));
    const Places share = crew_share_of(crew, count);
    for (Places left = share; left.count > 0;) {
        const Chunk chunk =
            sheet_chunk(&sorted, crew_scratch(crew), places_take(&left, CHUNK_PLACES));
        for (size_t index = 0; index < chunk.count; index++)
            by_row[sorted.order[chunk.first + index]] = chunk.partitions[index];
    }
    const Places numbers = crew_share_of(crew, sorted.partitions.count);
    for (size_t number = numbers.first; number < places_end(numbers); number++)
        sliding->rows[number] = sorted.order[sorted.partitions.starts[number]];
    TRY(crew_wait(crew, err));
    const uint8_t *nulls = sliding->column.nulls;
    for (size_t place = share.first; place < places_end(share); place++) {
        const uint32_t row = sliding->order[place];
        sliding->numbers[place] = nulls != NULL && nulls[row] ? NO_PLACE : by_row[row];
    }
    return crew_wait(crew, err);
}

Status sliding_frames_build(SlidingFrames *sliding, Crew *crew, const Sheet *sheet,
                            const WindowCall *call, Error *err)
{
    const ColumnId column = call->operands[OPERAND_ARGUMENT].column;
    *sliding = (SlidingFrames){.call = call,
                               .type = plan_column_type(crew->op->plan, column),
                               .column = *sheet_column(sheet, column),
                               .order = sheet->order};
    TRY(number_values(sliding, crew, sheet->view.row_count, err));
    const size_t node_count = 2 * sliding->leaf_count;
    const bool adds_reals = call->kind == WINDOW_SUM && sliding->column.form == FORM_REAL;
    TRY(memory_admit(node_count * (sizeof(uint32_t) + adds_reals * sizeof(double)), err));
    sliding->occurrences = ARENA_ZEROED(crew->arena, uint32_t, node_count);
    if (adds_reals)
        sliding->real_sums = ARENA_ZEROED(crew->arena, double, node_count);
    return STATUS_OK;
}

static void change_sum(SlidingFrames *sliding, uint32_t number, int sign)
{
    const Value value = vector_value(&sliding->column, sliding->rows[number]);
    double *tree = sliding->real_sums;
    if (tree == NULL) {
        sliding->high_sum += sign * (value.exact >> HALF_BITS);
        sliding->low_sum += (UInt128)(sign * (Int128)(uint64_t)value.exact);
        return;
    }
    size_t node = sliding->leaf_count + number;
    tree[node] = sign > 0 ? value.real : 0;
    for (node /= 2; node > 0; node /= 2)
        tree[node] = tree[2 * node] + tree[2 * node + 1];
}

static ALWAYS_INLINE void change_value(SlidingFrames *sliding, uint32_t number, int sign)
{
    const WindowKind kind = sliding->call->kind;
    uint32_t *tree = sliding->occurrences;
    size_t node = sliding->leaf_count + number;
    tree[node] += (uint32_t)sign;
    if (kind == WINDOW_MODE) {
        for (node /= 2; node > 0; node /= 2)
            tree[node] = MAX(tree[2 * node], tree[2 * node + 1]);
        return;
    }
    if (sliding->call->is_distinct && tree[node] != (sign > 0))
        return;
    sliding->distinct_count += sign;
    if (kind == WINDOW_SUM)
        change_sum(sliding, number, sign);
    else if (kind != WINDOW_COUNT)
        for (node /= 2; node > 0; node /= 2)
            tree[node] += (uint32_t)sign;
}

/* Takes the places into the frame, or with a sign of -1 out of it. */
static ALWAYS_INLINE void change(SlidingFrames *sliding, size_t first, size_t end, int sign)
{
    for (size_t place = first; place < end; place++)
        if (sliding->numbers[place] != NO_PLACE)
            change_value(sliding, sliding->numbers[place], sign);
}

static void slide(SlidingFrames *sliding, const Frames *frames, size_t index)
{
    for (size_t piece = 0; piece < frames->piece_count; piece++) {
        const size_t start = frames->pieces[piece].starts[index];
        const size_t end = frames->pieces[piece].ends[index];
        const size_t held_start = sliding->held[piece].first;
        const size_t held_end = places_end(sliding->held[piece]);
        change(sliding, start, MIN(end, held_start), 1);
        change(sliding, MAX(start, held_end), end, 1);
        change(sliding, held_start, MIN(held_end, start), -1);
        change(sliding, MAX(held_start, end), held_end, -1);
        sliding->held[piece] = (Places){start, end - start};
    }
}

static Status find_distinct(SlidingFrames *sliding, const Chunk *chunk, const Frames *frames,
                            Vector *out, Error *err)
{
    void *results = ARENA_ARRAY(chunk->scratch, Int128, chunk->count);
    const bool counts = sliding->call->kind == WINDOW_COUNT;
    for (size_t index = 0; index < chunk->count; index++) {
        slide(sliding, frames, index);
        if (counts)
            ((int64_t *)results)[index] = sliding->distinct_count;
        else if (sliding->real_sums != NULL)
            ((double *)results)[index] = sliding->real_sums[1];
        else
            TRY(join_sum_halves(sliding->high_sum, sliding->low_sum, (Int128 *)results + index,
                                err));
    }
    if (counts)
        *out = vector_of_exact(results, sizeof(int64_t), 0, sliding->leaf_count);
    else if (sliding->real_sums != NULL)
        *out = vector_of_reals(results);
    else
        *out = vector_of_exact(results, sizeof(Int128), -DECIMAL_MAX, DECIMAL_MAX);
    return STATUS_OK;
}

/* A row with the value that has `rank` of the frame's values before it. */
static uint32_t row_at_rank(const SlidingFrames *sliding, uint32_t rank)
{
    size_t node = 1;
    while (node < sliding->leaf_count) {
        const uint32_t lower = sliding->occurrences[2 * node];
        const bool is_higher = rank >= lower;
        rank -= is_higher ? lower : 0;
        node = 2 * node + is_higher;
    }
    return sliding->rows[node - sliding->leaf_count];
}

static uint32_t most_frequent_row(const SlidingFrames *sliding)
{
    const size_t preferred = sliding->call->is_descending;
    size_t node = 1;
    while (node < sliding->leaf_count) {
        const bool is_there = sliding->occurrences[2 * node + preferred] == sliding->occurrences[1];
        node = 2 * node + (is_there ? preferred : 1 - preferred);
    }
    return sliding->rows[node - sliding->leaf_count];
}

/* One row, or two for WINDOW_QUANTILE_PAIR. The frame has a value. */
static void choose_rows(const SlidingFrames *sliding, uint64_t one, uint32_t *rows)
{
    const WindowCall *call = sliding->call;
    const uint32_t count = sliding->occurrences[1];
    const UInt128 fraction = (uint64_t)call->operands[OPERAND_NUMBER].constant;
    if (call->kind == WINDOW_MODE) {
        rows[0] = most_frequent_row(sliding);
    } else if (call->kind == WINDOW_QUANTILE) {
        const uint32_t reached = (uint32_t)((fraction * count + one - 1) / one);
        const uint32_t rank = MAX(reached, 1) - 1;
        rows[0] = row_at_rank(sliding, call->is_descending ? count - 1 - rank : rank);
    } else {
        const UInt128 position = fraction * (count - 1);
        const uint32_t rank = (uint32_t)(position / one);
        rows[0] = row_at_rank(sliding, rank);
        rows[1] = position == (UInt128)rank * one ? rows[0] : row_at_rank(sliding, rank + 1);
    }
}

Status sliding_frames_find(SlidingFrames *sliding, const Chunk *chunk, const Frames *frames,
                           Vector *out, Error *err)
{
    if (sliding->call->is_distinct)
        return find_distinct(sliding, chunk, frames, out, err);
    const size_t per_frame = sliding->call->kind == WINDOW_QUANTILE_PAIR ? 2 : 1;
    const size_t count = per_frame * chunk->count;
    const uint64_t one = (uint64_t)power_of_ten(QUOTIENT_SCALE);
    uint32_t *rows = ARENA_ZEROED(chunk->scratch, uint32_t, count);
    for (size_t index = 0; index < chunk->count; index++) {
        slide(sliding, frames, index);
        if (sliding->occurrences[1] > 0)
            choose_rows(sliding, one, rows + index * per_frame);
    }
    const Vector chosen = vector_select(chunk->scratch, &sliding->column, rows, count);
    const size_t width = packed_width(sliding->type);
    *out =
        per_frame == 1
            ? vector_flatten(chunk->scratch, &chosen, count)
            : chunk_states(chunk, packed_numbers(chunk->scratch, &chosen, count, width), 2 * width);
    return STATUS_OK;
}
