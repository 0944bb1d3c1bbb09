/* Turns the values that a range index compares into scores. Texts are scored by where they fall
 * among the build side's own, since their first bytes often tell few of them apart. */
#include "worker/join/range_index.h"

/* Says whether every row's value could be computed. */
static bool compute_texts(const RangeIndex *index, Crew *crew, const Expr *value, Text *texts)
{
    const Batch *rows = &index->table->rows;
    Evaluator *evaluator =
        evaluator_create(crew->arena, &(ExprList){&value, .count = 1}, index->plan->build_layout);
    for (Places share = crew_share_of(crew, rows->row_count); share.count > 0;) {
        const Places taken = places_take(&share, CHUNK_PLACES);
        Arena *scratch = crew_scratch(crew);
        const Batch slice = batch_slice(scratch, rows, taken.first, taken.count);
        Vector computed;
        Error ignored;
        if (evaluator_run(evaluator, &slice, scratch, &computed, &ignored) != STATUS_OK)
            return false;
        vector_copy_texts(&computed, taken.count, texts + taken.first);
        for (size_t row = taken.first; !computed.is_stable && row < places_end(taken); row++)
            texts[row] = text_copy(crew->arena, texts[row]);
    }
    return true;
}

Status range_index_sort_texts(RangeIndex *index, Crew *crew, size_t bound, Error *err)
{
    const Expr *value = index->plan->bounds[bound].build;
    if (value == NULL || type_class(value->type) != CLASS_TEXT)
        return STATUS_OK;
    const size_t count = index->table->rows.row_count;
    Text *texts = NULL;
    CrewSums failures;
    TRY(CREW_ARRAY(crew, texts, count, err));
    TRY(crew_add_up(crew, !compute_texts(index, crew, value, texts), &failures, err));
    if (failures.total > 0)
        return STATUS_OK;
    Vector column = vector_of_texts(texts);
    const SortKeyList list = {&(SortKey){0}, .count = 1};
    const uint32_t *order = NULL;
    TRY(crew_sort(crew, (SortKeys){&list, &(size_t){0}}, &(Batch){&column, 1, .row_count = count},
                  &order, err));
    Text *sorted = NULL;
    TRY(CREW_ARRAY(crew, sorted, count, err));
    const Places share = crew_share_of(crew, count);
    for (size_t place = share.first; place < places_end(share); place++)
        sorted[place] = texts[order[place]];
    index->sorted_texts[bound] = sorted;
    return crew_wait(crew, err);
}

/* Odd for a text that is among them, and even for one between two. */
static int64_t score_text(const Text *sorted, size_t count, Text text)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (text_compare(sorted[middle], text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return (int64_t)(2 * low + (low < count && text_equal(sorted[low], text)));
}

bool range_index_score(const RangeIndex *index, size_t bound, const Vector *values, size_t count,
                       Arena *scratch, int64_t *out)
{
    const JoinBound *bounds = index->plan->bounds;
    const bool is_second = bound == BOUND_SECOND;
    const bool is_complemented =
        is_second ? !bounds[BOUND_SECOND].is_lower : bounds[BOUND_UPPER].is_lower;
    const Text *sorted = index->sorted_texts[is_second ? BOUND_SECOND : BOUND_UPPER];
    if (sorted == NULL)
        return order_scores(scratch, bounds[bound].build->type, values, count, is_complemented,
                            out);
    const Text *texts = vector_texts(scratch, values, count);
    for (size_t row = 0; row < count; row++) {
        const int64_t score = score_text(sorted, index->table->rows.row_count, texts[row]);
        out[row] = is_complemented ? ~score : score;
    }
    return true;
}
