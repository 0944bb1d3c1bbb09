/* Finds what a range index has for a batch of probe rows. */
#include "worker/join/range_index.h"

/* A bound for each candidate, made inclusive. */
typedef struct Limits {
    int64_t *values[BOUND_COUNT];
    uint8_t *is_unmet; /* by candidate: no value can meet some bound */
} Limits;

static void read_limits(const RangeIndex *index, size_t bound, const Vector *values, size_t count,
                        Arena *scratch, Limits *limits)
{
    int64_t *scores = limits->values[bound] = ARENA_ARRAY(scratch, int64_t, count);
    /* A score that is not exact lies beyond all of an exact index's, which is as good. */
    (void)range_index_score(index, bound, values, count, scratch, scores);
    const uint8_t *nulls = vector_nulls(scratch, values, count);
    for (size_t row = 0; nulls != NULL && row < count; row++)
        limits->is_unmet[row] |= nulls[row];
    if (!index->is_exact || !index->plan->bounds[bound].is_strict)
        return;
    const int64_t farthest = bound == BOUND_UPPER ? INT64_MIN : INT64_MAX;
    const int64_t step = bound == BOUND_UPPER ? -1 : 1;
    for (size_t row = 0; row < count; row++)
        scores[row] += scores[row] != farthest ? step : 0;
}

/* Moves each start past the scores below its limit, or with `passes_equal` up to it. The searches
 * advance together and without branches, so that their cache misses overlap. */
static ALWAYS_INLINE void search_all(const int64_t *scores, const int64_t *limits,
                                     bool passes_equal, uint32_t *restrict starts,
                                     uint32_t *restrict lengths, size_t count)
{
    uint32_t longest = 0;
    for (size_t row = 0; row < count; row++)
        longest = MAX(longest, lengths[row]);
    for (; longest > 1; longest -= longest / 2) {
        for (size_t row = 0; row < count; row++) {
            const uint32_t half = lengths[row] / 2;
            const int64_t score = scores[starts[row] + half];
            const bool passes = passes_equal ? score <= limits[row] : score < limits[row];
            starts[row] += -(uint32_t)passes & half;
            lengths[row] -= half;
        }
    }
    for (size_t row = 0; row < count; row++) {
        const int64_t score = scores[starts[row]];
        starts[row] += lengths[row] & (passes_equal ? score <= limits[row] : score < limits[row]);
    }
}

/* The places at which a bound on the first value cuts each candidate's chain; without one, its
 * start. */
static const uint32_t *find_cuts(const RangeIndex *index, const Candidates *candidates,
                                 const Limits *limits, size_t bound, Arena *scratch)
{
    const size_t count = candidates->count;
    uint32_t *cuts = ARENA_ARRAY(scratch, uint32_t, count);
    uint32_t *lengths = ARENA_ARRAY(scratch, uint32_t, count);
    for (size_t row = 0; row < count; row++) {
        cuts[row] = index->starts[candidates->build_rows[row]];
        lengths[row] = index->ends[candidates->build_rows[row]] - cuts[row];
    }
    if (limits->values[bound] == NULL)
        return cuts;
    if (bound == BOUND_UPPER)
        search_all(index->scores, limits->values[bound], true, cuts, lengths, count);
    else
        search_all(index->scores, limits->values[bound], false, cuts, lengths, count);
    return cuts;
}

bool range_index_search(const RangeIndex *index, const Batch *probe, const Candidates *candidates,
                        Arena *scratch, Span **out, size_t *span_count)
{
    const size_t count = candidates->count;
    if (!index->is_built || count == 0)
        return false;
    const Batch rows = count < probe->row_count
                           ? batch_select(scratch, probe, candidates->probe_rows, count)
                           : *probe;
    Vector values[BOUND_COUNT];
    Error ignored;
    if (evaluator_run(index->probe_values, &rows, scratch, values, &ignored) != STATUS_OK)
        return false;
    Limits limits = {.is_unmet = ARENA_ZEROED(scratch, uint8_t, count)};
    for (size_t bound = 0, value = 0; bound < BOUND_COUNT; bound++)
        if (index->plan->bounds[bound].condition != NULL)
            read_limits(index, bound, &values[value++], count, scratch, &limits);
    const uint32_t *firsts = find_cuts(index, candidates, &limits, BOUND_LOWER, scratch);
    const uint32_t *ends = find_cuts(index, candidates, &limits, BOUND_UPPER, scratch);

    const int64_t *seconds = limits.values[BOUND_SECOND];
    Span *spans = *out = ARENA_ARRAY(scratch, Span, count);
    size_t kept = 0;
    for (size_t row = 0; row < count; row++) {
        spans[kept] = (Span){candidates->probe_rows[row], firsts[row], ends[row],
                             seconds != NULL ? seconds[row] : 0};
        kept += firsts[row] < ends[row] && !limits.is_unmet[row];
    }
    *span_count = kept;
    return true;
}

/* Servers lower the tree's values as they retire rows. Whatever one reads is an upper bound. */
static inline int64_t read_node(const RangeIndex *index, size_t level, size_t node)
{
    return __atomic_load_n(&index->levels[level][node], __ATOMIC_RELAXED);
}

static inline void lower_node(const RangeIndex *index, size_t level, size_t node, int64_t value)
{
    if (value < read_node(index, level, node))
        __atomic_store_n(&index->levels[level][node], value, __ATOMIC_RELAXED);
}

int64_t range_index_children_maximum(const RangeIndex *index, size_t level, size_t node)
{
    int64_t maximum = INT64_MIN;
    for (size_t child = node * TREE_FANOUT; child < (node + 1) * TREE_FANOUT; child++) {
        const int64_t value = read_node(index, level - 1, child);
        maximum = MAX(maximum, value);
    }
    return maximum;
}

static inline bool may_hold_match(const RangeIndex *index, const Span *span)
{
    return span->first < span->end && (index->running_maxima == NULL ||
                                       index->running_maxima[span->end - 1] >= span->least_second);
}

/* Moves the span's end down to just past a place that meets the second bound, if there is one. */
static inline bool skip_to_match(const RangeIndex *index, Span *span)
{
    size_t level = 0;
    for (size_t end = span->end; end << (level * TREE_FANOUT_BITS) > span->first;) {
        if (read_node(index, level, end - 1) < span->least_second) {
            end--;
            while (end % TREE_FANOUT == 0 && end > 0 && level + 1 < index->level_count) {
                end /= TREE_FANOUT;
                level++;
                if (index->plan->retires_matches)
                    lower_node(index, level, end, range_index_children_maximum(index, level, end));
            }
        } else if (level > 0) {
            end *= TREE_FANOUT;
            level--;
        } else {
            span->end = (uint32_t)end;
            return true;
        }
    }
    return false;
}

size_t range_index_take(const RangeIndex *index, Span *span, size_t most, uint32_t *build_rows)
{
    if (index->level_count == 0) {
        const size_t count = MIN(most, (size_t)(span->end - span->first));
        memcpy(build_rows, index->rows + span->first, count * sizeof *build_rows);
        span->first += (uint32_t)count;
        return count;
    }
    size_t count = 0;
    while (count < most) {
        if (!may_hold_match(index, span) || !skip_to_match(index, span)) {
            span->end = span->first;
            break;
        }
        const uint32_t row = index->rows[--span->end];
        if (index->plan->retires_matches &&
            atomic_load_explicit(&index->table->matches[row], memory_order_relaxed))
            lower_node(index, 0, span->end, INT64_MIN);
        else
            build_rows[count++] = row;
    }
    return count;
}
