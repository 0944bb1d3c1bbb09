#include "worker/window/rank_filter.h"

#include "common/kernels/movement.h"
#include "common/kernels/sorting.h"
#include "partitioning/row_order.h"

enum {
    /* Past this many kept values, it goes on only while it drops most rows. */
    TRIAL_VALUES = 1 << 19,
    MOST_VALUES = 1 << 24,
    /* Without partitions: after a trial that keeps most rows, many times as many pass untested. */
    TRIAL_ROWS = 1 << 15,
    REST_FACTOR = 16
};

RankFilter rank_filter_create(Arena *arena, const Plan *plan, const WindowNode *node)
{
    RankFilter filter = {.node = node};
    PlanColumn *keys = ARENA_ARRAY(arena, PlanColumn, node->partition_count);
    for (size_t key = 0; key < node->partition_count; key++)
        keys[key] = plan->columns.items[node->keys.items[key].column];
    if (node->partition_count > 0)
        filter.partitions = group_index_create(arena, keys, node->partition_count, BATCH_ROWS);
    if (node->keys.count > node->partition_count)
        filter.order_type = plan_column_type(plan, node->keys.items[node->partition_count].column);
    return filter;
}

void rank_filter_destroy(RankFilter *filter)
{
    if (filter->node->partition_count > 0)
        group_index_destroy(&filter->partitions);
    buffer_destroy(&filter->heaps);
}

/* A row with a lower score sorts first; equal scores prove nothing. */
static const int64_t *score_rows(const RankFilter *filter, const Vector *keys, size_t count,
                                 Arena *scratch)
{
    const WindowNode *node = filter->node;
    if (node->keys.count == node->partition_count)
        return ARENA_ZEROED(scratch, int64_t, count);
    int64_t *scores = ARENA_ARRAY(scratch, int64_t, count);
    const SortKey order = node->keys.items[node->partition_count];
    const Vector *key = &keys[node->partition_count];
    (void)order_scores(scratch, filter->order_type, key, count, order.is_descending, scores);
    const uint8_t *nulls = vector_nulls(scratch, key, count);
    const int64_t null_score = order.nulls_first ? INT64_MIN : INT64_MAX;
    for (size_t row = 0; nulls != NULL && row < count; row++)
        scores[row] = nulls[row] ? null_score : scores[row];
    return scores;
}

static void replace_worst(int64_t *heap, size_t size, int64_t score)
{
    size_t place = 0;
    for (size_t child = 1; child < size; place = child, child = 2 * place + 1) {
        child += child + 1 < size && heap[child + 1] > heap[child];
        if (heap[child] <= score)
            break;
        heap[place] = heap[child];
    }
    heap[place] = score;
}

static bool heap_has(const int64_t *heap, size_t size, int64_t score)
{
    for (size_t place = 0; place < size; place++)
        if (heap[place] == score)
            return true;
    return false;
}

static bool make_heaps(RankFilter *filter, size_t partition_count)
{
    const size_t needed = partition_count * filter->node->rank_limit;
    const size_t held = filter->heaps.length / sizeof(int64_t);
    if (needed > MOST_VALUES ||
        (needed > TRIAL_VALUES && filter->rows_kept > filter->rows_seen / 2))
        return false;
    int64_t *added = buffer_extend(&filter->heaps, (needed - held) * sizeof(int64_t));
    for (size_t index = 0; index < needed - held; index++)
        added[index] = INT64_MAX;
    return true;
}

/* Lists the rows that may pass. Where all have one bound, that leaves few to look at one by one. */
static size_t find_candidates(const RankFilter *filter, const int64_t *scores, size_t count,
                              Arena *scratch, uint32_t *rows)
{
    const int64_t bound =
        filter->node->partition_count == 0 ? *(const int64_t *)filter->heaps.bytes : INT64_MAX;
    uint8_t *marks = ARENA_ARRAY(scratch, uint8_t, count);
    sorting_kernels()->mark_up_to(scores, count, 0, bound, marks);
    return movement_kernels()->marks_to_rows(marks, count, 0, rows);
}

static void judge_trial(RankFilter *filter)
{
    if (filter->node->partition_count > 0 || filter->rows_seen < TRIAL_ROWS)
        return;
    if (filter->rows_kept > filter->rows_seen / 2)
        filter->rows_to_pass = REST_FACTOR * filter->rows_seen;
    filter->rows_seen = filter->rows_kept = 0;
}

Batch rank_filter_apply(RankFilter *filter, const Batch *batch, const Vector *keys, Arena *scratch)
{
    if (filter->is_given_up || filter->rows_to_pass > 0) {
        filter->rows_to_pass -= MIN(filter->rows_to_pass, batch->row_count);
        return *batch;
    }
    const WindowNode *node = filter->node;
    const size_t count = batch->row_count;
    const bool has_partitions = node->partition_count > 0;
    const uint32_t *partitions =
        has_partitions ? group_index_find(&filter->partitions, keys, NULL, count, scratch)
                       : vector_zero_rows;
    filter->is_given_up = !make_heaps(filter, has_partitions ? filter->partitions.group_count : 1);
    if (filter->is_given_up)
        return *batch;

    const int64_t *scores = score_rows(filter, keys, count, scratch);
    const size_t size = node->rank_limit;
    const bool counts_groups = node->limited_rank == WINDOW_DENSE_RANK;
    const bool keeps_ties =
        node->limited_rank != WINDOW_ROW_NUMBER || node->keys.count > node->partition_count;
    int64_t *heaps = (int64_t *)filter->heaps.bytes;
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, count + SELECTION_SLACK);
    const size_t candidate_count = find_candidates(filter, scores, count, scratch, rows);
    size_t kept = 0;
    for (size_t index = 0; index < candidate_count; index++) {
        const uint32_t row = rows[index];
        int64_t *heap = heaps + partitions[row] * size;
        const int64_t score = scores[row];
        if (score > heap[0] || (score == heap[0] && !keeps_ties))
            continue;
        rows[kept++] = row;
        if (score < heap[0] && !(counts_groups && heap_has(heap, size, score)))
            replace_worst(heap, size, score);
    }
    filter->rows_seen += count;
    filter->rows_kept += kept;
    judge_trial(filter);
    return batch_select(scratch, batch, rows, kept);
}
