/* A row's lead is a 64-bit integer that orders as its first key does, though unequal keys may share
 * one. Rows that tie in it all become items, and the items settle the rest. */
#include "worker/aggregate/contests.h"

#include "common/expressions/call.h"
#include "common/expressions/evaluator.h"
#include "common/expressions/walk.h"
#include "common/kernels/arithmetic.h"
#include "common/kernels/grouping.h"
#include "common/kernels/movement.h"
#include "common/kernels/sorting.h"

/* The arguments of the call that makes an item. Those for numbers have only the first two. */
enum { VALUE, KEY, IS_DESCENDING, NULLS_FIRST };

typedef struct Contest {
    size_t aggregate_index;
    size_t first_part; /* among the evaluated: its FILTER, and then the call's arguments */
    Call call;
    bool wants_least_lead, wants_null_key;
} Contest;

struct Contests {
    LIST(Contest) list;
    size_t key_count;
    Evaluator *evaluator;
    Vector *parts;
    int64_t rows_seen;
};

/* The call that makes the items, or NULL if the argument is anything else. */
static const Expr *item_call(const Expr *argument)
{
    if (argument->kind == EXPR_CASE && argument->arguments.count == 3 &&
        expr_is_null_constant(expr_argument(argument, 2)))
        argument = expr_argument(argument, 1);
    const bool is_ranked = expr_is_call(argument, "$ranked") ||
                           expr_is_call(argument, "$ranked_number") ||
                           expr_is_call(argument, "$short_ranked");
    return is_ranked ? argument : NULL;
}

bool aggregate_is_contest(const Aggregate *aggregate)
{
    const AggregateKind kind = aggregate->kind;
    if (kind != AGGREGATE_MIN && kind != AGGREGATE_MAX && kind != AGGREGATE_ANY)
        return false;
    const Expr *call = item_call(aggregate->argument);
    return call != NULL && (call->arguments.count > KEY || kind == AGGREGATE_ANY) &&
           !expr_is_volatile(aggregate->argument);
}

static bool is_flag_set(const Expr *call, size_t index)
{
    return index < call->arguments.count && expr_is_true(expr_argument(call, index));
}

static Contest plan_contest(Arena *arena, const Aggregate *aggregate, ExprList *parts)
{
    const Expr *call = item_call(aggregate->argument);
    const bool wants_least_item = aggregate->kind != AGGREGATE_MAX;
    const Contest contest = {.first_part = parts->count,
                             .call = {.expr = call, .arena = arena},
                             .wants_least_lead =
                                 wants_least_item != is_flag_set(call, IS_DESCENDING),
                             .wants_null_key = wants_least_item == is_flag_set(call, NULLS_FIRST)};
    const Expr *filter = call == aggregate->argument ? expr_boolean(arena, true)
                                                     : expr_argument(aggregate->argument, 0);
    LIST_APPEND(arena, parts, filter);
    /* A row that the filter drops must raise no error. */
    FOR_EACH (part, &call->arguments)
        LIST_APPEND(arena, parts,
                    expr_can_fail(*part)
                        ? expr_if(arena, filter, *part, expr_null(arena, (*part)->type))
                        : *part);
    return contest;
}

Contests *contests_create(Arena *arena, const AggregateNode *node, const ColumnList *layout)
{
    Contests *contests = ARENA_NEW(arena, Contests);
    ExprList *parts = ARENA_NEW(arena, ExprList);
    FOR_EACH (aggregate, &node->aggregates) {
        if (!aggregate_is_contest(aggregate))
            continue;
        Contest contest = plan_contest(arena, aggregate, parts);
        contest.aggregate_index = (size_t)(aggregate - node->aggregates.items);
        LIST_APPEND(arena, &contests->list, contest);
    }
    contests->key_count = node->keys.count;
    contests->parts = ARENA_ARRAY(arena, Vector, parts->count);
    contests->evaluator = parts->count > 0 ? evaluator_create(arena, parts, layout) : NULL;
    return contests;
}

Status contests_evaluate(Contests *contests, const Batch *input, Arena *scratch, Error *err)
{
    contests->rows_seen += (int64_t)input->row_count;
    if (contests->evaluator == NULL)
        return STATUS_OK;
    return evaluator_run(contests->evaluator, input, scratch, contests->parts, err);
}

/* A contest's parts for one batch. */
typedef struct Entrants {
    const Vector *filter, *arguments;
    size_t count;
    int64_t rows_before;
} Entrants;

static Entrants entrants_of(const Contests *contests, const Contest *contest, size_t count)
{
    const Vector *parts = contests->parts + contest->first_part;
    return (Entrants){parts, parts + 1, count, contests->rows_seen - (int64_t)count};
}

/* Marks the rows whose item would be NULL, or gives NULL if there can be none. */
static const uint8_t *mark_barred(const Contest *contest, Entrants entrants, Arena *scratch)
{
    const Vector *filter = entrants.filter;
    const Vector *arguments = entrants.arguments;
    const bool has_nulls = expr_passes_nulls(contest->call.expr) &&
                           (arguments[VALUE].nulls != NULL || arguments[KEY].nulls != NULL);
    if (filter->min == 1 && filter->nulls == NULL && !has_nulls)
        return NULL;
    const size_t count = entrants.count;
    const MovementKernels *kernels = movement_kernels();
    uint8_t *barred = memset(arena_allocate(scratch, count), 1, count);
    kernels->clear_marks(barred, vector_integers(scratch, filter, count, 1), count);
    if (filter->nulls != NULL)
        kernels->or_marks(barred, vector_nulls(scratch, filter, count), count);
    for (size_t index = VALUE; has_nulls && index <= KEY; index++)
        if (arguments[index].nulls != NULL)
            kernels->or_marks(barred, vector_nulls(scratch, &arguments[index], count), count);
    return barred;
}

static int64_t worst_lead(const Contest *contest)
{
    return contest->wants_least_lead ? INT64_MAX : INT64_MIN;
}

static void write_key_leads(const Vector *key, size_t count, Arena *scratch, int64_t *leads)
{
    if (vector_class(key) == CLASS_TEXT) {
        const Text *texts = vector_texts(scratch, key, count);
        for (size_t row = 0; row < count; row++)
            leads[row] = (int64_t)text_ordered_prefix(texts[row]) ^ INT64_MIN;
        return;
    }
    const Vector ordered = vector_ordered(scratch, key, count);
    if (vector_fits_int64(&ordered)) {
        vector_copy_integers(&ordered, count, sizeof(int64_t), leads);
        return;
    }
    const Int128 *wide = vector_integers(scratch, &ordered, count, sizeof(Int128));
    for (size_t row = 0; row < count; row++)
        leads[row] = (int64_t)MAX(MIN(wide[row], INT64_MAX), INT64_MIN);
}

static void set_marked_leads(const uint8_t *marks, int64_t lead, size_t count, int64_t *leads)
{
    if (marks != NULL)
        arithmetic_kernels()->blend_one[width_index(sizeof lead)](marks, &lead, count, leads);
}

/* Where any row will do, the earliest leads. */
static const int64_t *find_leads(const Contest *contest, Entrants entrants, const uint8_t *barred,
                                 Arena *scratch)
{
    const size_t count = entrants.count;
    const int64_t worst = worst_lead(contest);
    int64_t *leads = ARENA_ARRAY(scratch, int64_t, count);
    if (call_argument_count(&contest->call) > KEY) {
        const Vector *key = &entrants.arguments[KEY];
        write_key_leads(key, count, scratch, leads);
        set_marked_leads(vector_nulls(scratch, key, count),
                         contest->wants_null_key ? ~worst : worst, count, leads);
    } else {
        for (size_t row = 0; row < count; row++)
            leads[row] = entrants.rows_before + (int64_t)row;
    }
    set_marked_leads(barred, worst, count, leads);
    return leads;
}

/* Whether the bounds of the key prove that every group has a better row already. */
static bool are_all_beaten(const Contest *contest, Entrants entrants, const int64_t *bests,
                           size_t group_count)
{
    Int128 bound = entrants.rows_before;
    if (call_argument_count(&contest->call) > KEY) {
        const Vector *key = &entrants.arguments[KEY];
        if (key->form != FORM_EXACT || key->nulls != NULL || !vector_fits_int64(key))
            return false;
        bound = contest->wants_least_lead ? key->min : key->max;
    }
    bool are_beaten = group_count <= FEW_GROUPS;
    for (size_t group = 0; are_beaten && group < group_count; group++)
        are_beaten = contest->wants_least_lead ? bests[group] < bound : bests[group] > bound;
    return are_beaten;
}

/* Returns false if it is sure that no row has its group's best lead. */
static bool improve_bests(const Contest *contest, const int64_t *leads, Grouping grouping,
                          int64_t *bests)
{
    const unsigned width = width_index(sizeof *leads);
    if (grouping.group_count > 1) {
        const GroupingKernels *kernels = grouping_kernels();
        (contest->wants_least_lead ? kernels->min : kernels->max)[width](
            leads, grouping.groups, grouping.row_count, grouping.group_count, bests);
        return true;
    }
    int64_t min, max;
    movement_kernels()->find_range[width](leads, grouping.row_count, &min, &max);
    bests[0] = contest->wants_least_lead ? MIN(bests[0], min) : MAX(bests[0], max);
    return bests[0] >= min && bests[0] <= max;
}

static int64_t *best_leads(const Contest *contest, Accumulator *accumulator)
{
    Buffer *bests = &accumulator->best_leads;
    const size_t known = bests->length / sizeof(int64_t);
    buffer_pad(bests, accumulator->group_count * sizeof(int64_t));
    for (size_t group = known; group < accumulator->group_count; group++)
        ((int64_t *)bests->bytes)[group] = worst_lead(contest);
    return (int64_t *)bests->bytes;
}

/* Lists the rows whose leads are as good as the worst of the groups' bests. */
static size_t find_candidates(const Contest *contest, const int64_t *leads, Grouping grouping,
                              const int64_t *bests, Arena *scratch, uint32_t *rows)
{
    const int64_t flip = contest->wants_least_lead ? 0 : -1;
    int64_t limit = grouping.group_count <= FEW_GROUPS ? INT64_MIN : INT64_MAX;
    for (size_t group = 0; group < grouping.group_count && limit < INT64_MAX; group++)
        limit = MAX(limit, bests[group] ^ flip);
    uint8_t *marks = ARENA_ARRAY(scratch, uint8_t, grouping.row_count);
    sorting_kernels()->mark_up_to(leads, grouping.row_count, flip, limit, marks);
    return movement_kernels()->marks_to_rows(marks, grouping.row_count, 0, rows);
}

/* Lists the rows that have their group's best lead, and returns how many. */
static size_t find_leaders(const Contest *contest, Entrants entrants, Grouping grouping,
                           int64_t *bests, Arena *scratch, uint32_t *restrict leaders)
{
    const uint8_t *barred = mark_barred(contest, entrants, scratch);
    const int64_t *leads = find_leads(contest, entrants, barred, scratch);
    if (!improve_bests(contest, leads, grouping, bests))
        return 0;
    const size_t candidate_count =
        find_candidates(contest, leads, grouping, bests, scratch, leaders);
    size_t count = 0;
    for (size_t index = 0; index < candidate_count; index++) {
        const uint32_t row = leaders[count] = leaders[index];
        count += (leads[row] == bests[grouping.groups[row]]) & (barred == NULL || !barred[row]);
    }
    return count;
}

static Status make_items(Contest *contest, const Vector *arguments, size_t count, Arena *scratch,
                         Vector *out, Error *err)
{
    Call *call = &contest->call;
    *call = (Call){call->expr, arguments, count, NULL, scratch, call->arena, call->state};
    return call_invoke(call, call->expr->function->run, out, err);
}

static Status add_leaders(Contest *contest, Entrants entrants, Grouping grouping,
                          Accumulator *accumulator, Arena *scratch, Error *err)
{
    int64_t *bests = best_leads(contest, accumulator);
    if (are_all_beaten(contest, entrants, bests, grouping.group_count))
        return STATUS_OK;
    uint32_t *leaders = ARENA_ARRAY(scratch, uint32_t, entrants.count + SELECTION_SLACK);
    const size_t count = find_leaders(contest, entrants, grouping, bests, scratch, leaders);
    if (count == 0)
        return STATUS_OK;
    const Batch all = {(Vector *)entrants.arguments, call_argument_count(&contest->call),
                       .row_count = entrants.count};
    Vector items;
    TRY(make_items(contest, batch_select(scratch, &all, leaders, count).columns, count, scratch,
                   &items, err));
    items.nulls = NULL;
    uint32_t *groups = ARENA_ARRAY(scratch, uint32_t, count);
    movement_kernels()->gather[width_index(sizeof *groups)](grouping.groups, leaders, count,
                                                            groups);
    return accumulator_add(accumulator, &items, false,
                           (Grouping){groups, count, .group_count = grouping.group_count}, scratch,
                           err);
}

Status contests_add_leaders(Contests *contests, GroupTable *table, Arena *scratch, Error *err)
{
    const Grouping grouping = table->last_grouping;
    FOR_EACH (contest, &contests->list)
        TRY(add_leaders(contest, entrants_of(contests, contest, grouping.row_count), grouping,
                        &table->accumulators[contest->aggregate_index], scratch, err));
    return STATUS_OK;
}

Status contests_fill_columns(Contests *contests, Batch *rows, Arena *scratch, Error *err)
{
    FOR_EACH (contest, &contests->list) {
        const Entrants entrants = entrants_of(contests, contest, rows->row_count);
        Vector *items = &rows->columns[contests->key_count + contest->aggregate_index];
        TRY(make_items(contest, entrants.arguments, entrants.count, scratch, items, err));
        items->nulls = mark_barred(contest, entrants, scratch);
    }
    return STATUS_OK;
}
