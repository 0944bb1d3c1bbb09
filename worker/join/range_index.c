#include "worker/join/range_index.h"

#include "common/expressions/walk.h"
#include "common/hash.h"
#include "common/kernels/movement.h"

enum {
    /* Sorting pays once the average row's chain is this long. */
    LEAST_CHAIN_ROWS = 24,
    SAMPLED_ROWS = 32,
    SHARED_BUILD_ROWS = 8192
};

static const JoinBound *find_opposite(const JoinBoundList *bounds, const JoinBound *bound)
{
    FOR_EACH (other, bounds)
        if (other->is_lower != bound->is_lower && expr_equal(other->build, bound->build))
            return other;
    return NULL;
}

void range_plan_prepare(RangePlan *plan, Operator *op)
{
    const JoinBoundList bounds = join_bounds(op->arena, op->node);
    if (bounds.count == 0)
        return;
    /* A value that is bounded on both sides leaves the fewest rows. */
    const JoinBound *first = bounds.items;
    FOR_EACH (bound, &bounds) {
        const JoinBound *opposite = find_opposite(&bounds, bound);
        if (opposite != NULL) {
            first = bound;
            plan->bounds[BOUND_LOWER] = *opposite;
            break;
        }
    }
    plan->bounds[BOUND_UPPER] = *first;
    FOR_EACH (bound, &bounds)
        if (!expr_equal(bound->build, first->build) && plan->bounds[BOUND_SECOND].condition == NULL)
            plan->bounds[BOUND_SECOND] = *bound;
    plan->notes = ARENA_ARRAY(op->arena, CrewNote, 2 * op->team_size);
}

bool range_plan_covers(const RangePlan *plan, const Expr *condition)
{
    for (size_t bound = 0; bound < BOUND_COUNT; bound++)
        if (plan->bounds[bound].condition == condition)
            return true;
    return false;
}

static bool has_long_chains(const JoinTable *table, const JoinNode *join, Arena *scratch)
{
    if (!table->has_long_chains)
        return false;
    uint32_t rows[SAMPLED_ROWS + SELECTION_SLACK] = {0};
    for (size_t sample = 0; sample < SAMPLED_ROWS; sample++)
        rows[sample] = (uint32_t)(hash_integer(sample + 1) % table->rows.row_count);
    const Batch sampled = batch_select(scratch, &table->rows, rows, SAMPLED_ROWS);
    const Candidates chains =
        join_table_look_up(table, join, sampled.columns, SAMPLED_ROWS, scratch);
    const size_t enough = (size_t)LEAST_CHAIN_ROWS * SAMPLED_ROWS;
    size_t steps = 0;
    for (size_t chain = 0; chain < chains.count; chain++)
        for (uint32_t link = chains.build_rows[chain] + 1; link != 0 && steps < enough; steps++)
            link = table->links[link - 1];
    return steps >= enough;
}

/* By row. One that can match nothing is put in a chain past the last. */
typedef struct Entries {
    uint32_t *chains;
    int64_t *firsts, *seconds; /* `seconds` is NULL without a second bound */
    size_t count;
} Entries;

typedef struct Flaws {
    bool has_failed, is_inexact;
} Flaws;

static void fill_entries(const RangeIndex *index, const JoinNode *join, Evaluator *evaluator,
                         const Entries *entries, Places rows, Arena *scratch, Flaws *flaws)
{
    const Batch slice = batch_slice(scratch, &index->table->rows, rows.first, rows.count);
    Vector values[2];
    Error ignored;
    if (evaluator_run(evaluator, &slice, scratch, values, &ignored) != STATUS_OK) {
        flaws->has_failed = true;
        return;
    }
    uint32_t *chains = entries->chains + rows.first;
    for (size_t row = 0; row < rows.count; row++)
        chains[row] = (uint32_t)entries->count;
    const Candidates found =
        join_table_look_up(index->table, join, slice.columns, rows.count, scratch);
    for (size_t candidate = 0; candidate < found.count; candidate++)
        chains[found.probe_rows[candidate]] = found.build_rows[candidate];
    for (size_t value = 0; value < (entries->seconds != NULL ? 2 : 1); value++) {
        int64_t *scores = value == 0 ? entries->firsts : entries->seconds;
        flaws->is_inexact |=
            !range_index_score(index, value == 0 ? BOUND_UPPER : BOUND_SECOND, &values[value],
                               rows.count, scratch, scores + rows.first);
        const uint8_t *nulls = vector_nulls(scratch, &values[value], rows.count);
        for (size_t row = 0; nulls != NULL && row < rows.count; row++)
            chains[row] = nulls[row] ? (uint32_t)entries->count : chains[row];
    }
}

static Status make_entries(RangeIndex *index, Crew *crew, Entries *entries, Error *err)
{
    const JoinBound *bounds = index->plan->bounds;
    ExprList *values = ARENA_NEW(crew->arena, ExprList);
    LIST_APPEND(crew->arena, values, bounds[BOUND_UPPER].build);
    TRY(CREW_ARRAY(crew, entries->chains, entries->count, err));
    TRY(CREW_ARRAY(crew, entries->firsts, entries->count, err));
    if (bounds[BOUND_SECOND].condition != NULL) {
        LIST_APPEND(crew->arena, values, bounds[BOUND_SECOND].build);
        TRY(CREW_ARRAY(crew, entries->seconds, entries->count, err));
    }
    Evaluator *evaluator = evaluator_create(crew->arena, values, index->plan->build_layout);
    Flaws flaws = {0};
    for (Places share = crew_share_of(crew, entries->count); share.count > 0 && !flaws.has_failed;)
        fill_entries(index, &crew->op->node->join, evaluator, entries,
                     places_take(&share, CHUNK_PLACES), crew_scratch(crew), &flaws);
    CrewSums failures;
    CrewSums inexact;
    TRY(crew_add_up(crew, flaws.has_failed, &failures, err));
    TRY(crew_add_up(crew, flaws.is_inexact, &inexact, err));
    index->is_built = failures.total == 0;
    index->is_exact = inexact.total == 0;
    return STATUS_OK;
}

static Status sort_entries(RangeIndex *index, Crew *crew, const Entries *entries, Error *err)
{
    Vector columns[] = {vector_of_exact(entries->chains, sizeof(uint32_t), 0, entries->count),
                        vector_of_exact(entries->firsts, sizeof(int64_t), INT64_MIN, INT64_MAX)};
    const SortKeyList list = {(SortKey[COUNT_OF(columns)]){{0}}, .count = COUNT_OF(columns)};
    const Batch view = {columns, COUNT_OF(columns), .row_count = entries->count};
    TRY(crew_sort(crew, (SortKeys){&list, (size_t[]){0, 1}}, &view, &index->rows, err));
    TRY(CREW_ARRAY(crew, index->scores, entries->count, err));
    TRY(CREW_ARRAY(crew, index->starts, entries->count + 1, err));
    TRY(CREW_ARRAY(crew, index->ends, entries->count + 1, err));
    /* A chain whose values are all NULL has no places. */
    const Places share = crew_share_of(crew, entries->count);
    memset(index->starts + share.first, 0, share.count * sizeof *index->starts);
    memset(index->ends + share.first, 0, share.count * sizeof *index->ends);
    TRY(crew_wait(crew, err));
    const uint32_t *rows = index->rows;
    for (size_t place = share.first; place < places_end(share); place++) {
        const uint32_t chain = entries->chains[rows[place]];
        index->scores[place] = entries->firsts[rows[place]];
        if (place == 0 || entries->chains[rows[place - 1]] != chain)
            index->starts[chain] = (uint32_t)place;
        if (place + 1 == entries->count || entries->chains[rows[place + 1]] != chain)
            index->ends[chain] = (uint32_t)place + 1;
    }
    return crew_wait(crew, err);
}

static int64_t node_value(const RangeIndex *index, const Entries *entries, size_t level,
                          size_t node)
{
    if (level == 0)
        return entries->seconds != NULL ? entries->seconds[index->rows[node]] : 0;
    return range_index_children_maximum(index, level, node);
}

static Status build_tree(RangeIndex *index, Crew *crew, const Entries *entries, Error *err)
{
    for (size_t count = entries->count;; count = (count + TREE_FANOUT - 1) / TREE_FANOUT) {
        const size_t level = index->level_count++;
        TRY(CREW_ARRAY(crew, index->levels[level], count + TREE_FANOUT, err));
        const Places share = crew_share_of(crew, count + TREE_FANOUT);
        for (size_t node = share.first; node < places_end(share); node++)
            index->levels[level][node] =
                node < count ? node_value(index, entries, level, node) : INT64_MIN;
        TRY(crew_wait(crew, err));
        if (count <= TREE_FANOUT)
            return STATUS_OK;
    }
}

/* Each member takes the chains that begin at its share of the rows. */
static Status find_running_maxima(RangeIndex *index, Crew *crew, size_t count, Error *err)
{
    TRY(CREW_ARRAY(crew, index->running_maxima, count, err));
    const Places share = crew_share_of(crew, count);
    for (size_t chain = share.first; chain < places_end(share); chain++) {
        int64_t maximum = INT64_MIN;
        for (size_t place = index->starts[chain]; place < index->ends[chain]; place++)
            index->running_maxima[place] = maximum = MAX(maximum, index->levels[0][place]);
    }
    return crew_wait(crew, err);
}

static Status build(RangeIndex *index, Crew *crew, Error *err)
{
    Entries entries = {.count = index->table->rows.row_count};
    TRY(range_index_sort_texts(index, crew, BOUND_UPPER, err));
    TRY(range_index_sort_texts(index, crew, BOUND_SECOND, err));
    TRY(make_entries(index, crew, &entries, err));
    if (!index->is_built)
        return STATUS_OK;
    operator_note_method(crew->op, "sorted ranges");
    TRY(sort_entries(index, crew, &entries, err));
    run_sorter_destroy(crew->sorter);
    if (entries.seconds != NULL || index->plan->retires_matches)
        TRY(build_tree(index, crew, &entries, err));
    return entries.seconds != NULL ? find_running_maxima(index, crew, entries.count, err)
                                   : STATUS_OK;
}

/* A small index is not worth the barriers, so the first server builds it and the others copy. */
static Status build_by_size(RangeIndex *index, Crew *team, Error *err)
{
    const size_t least_shared =
        MIN(team->op->plan->options.extent_rows, (uint32_t)SHARED_BUILD_ROWS);
    if (index->table->rows.row_count >= least_shared)
        return build(index, team, err);
    RangeIndex *built = NULL;
    if (team->index == 0) {
        Crew alone = *team;
        alone.size = 1;
        alone.notes = (CrewNote[2]){0};
        TRY(build(index, &alone, err));
        built = arena_copy(team->arena, index, sizeof *index);
    }
    TRY(crew_broadcast(team, (void **)&built, err));
    *index = *built;
    return STATUS_OK;
}

Status range_index_build(RangeIndex *index, RangePlan *plan, const JoinTable *table, Operator *op,
                         Server *server, Arena *arena, Error *err)
{
    *index = (RangeIndex){.plan = plan, .table = table};
    if (plan->bounds[BOUND_UPPER].condition == NULL ||
        !has_long_chains(table, &op->node->join, operator_scratch(op, server)))
        return STATUS_OK;
    RunSorter sorter = {0};
    Crew team = {.op = op,
                 .server = server,
                 .index = server->index,
                 .size = op->team_size,
                 .arena = arena,
                 .sorter = &sorter,
                 .team_sort = &plan->team_sort,
                 .notes = plan->notes};
    const Status status = build_by_size(index, &team, err);
    run_sorter_destroy(&sorter);
    ExprList *values = ARENA_NEW(arena, ExprList);
    for (size_t bound = 0; bound < BOUND_COUNT; bound++)
        if (plan->bounds[bound].condition != NULL)
            LIST_APPEND(arena, values, plan->bounds[bound].probe);
    index->probe_values = evaluator_create(arena, values, plan->probe_layout);
    return status;
}
