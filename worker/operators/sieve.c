/* While many rows survive, a step tests the whole batch, since contiguous narrow columns cost less
 * than fetching the survivors. Once few do, steps see only those. */
#include "worker/operators/sieve.h"

#include "common/expressions/walk.h"
#include "common/kernels/movement.h"
#include "worker/join/key_filter.h"

enum {
    BATCHES_PER_REVIEW = 8,
    /* A join filter that drops almost nothing is tried again after this many reviews. */
    RESTING_REVIEWS = 8
};

typedef struct StepCosts {
    double dense_ns, sparse_ns; /* per row of the batch, and per survivor */
} StepCosts;

static const StepCosts narrow_costs = {0.08, 0.9};
static const StepCosts computed_costs = {1.0, 2.0};
static const StepCosts text_costs = {4.0, 10.0};
static const StepCosts filter_costs = {0.6, 1.0};

typedef struct Step {
    /* Either conditions on the same columns, or a join filter on one. */
    ExprList conditions;
    const KeyFilter *filter;
    ColumnList columns;
    const size_t *positions;
    Evaluator *evaluator;
    bool can_fail, has_calls, is_proved;
    unsigned resting_reviews;
    StepCosts costs;
    double rows_in, rows_out;
} Step;

struct Sieve {
    const ColumnList *layout;
    LIST(Step) steps;
    size_t batch_count;
    ColumnSupplier *supply;
    void *supplier;
};

static bool has_calls(const Expr *expr)
{
    bool found = expr->kind == EXPR_CALL || expr->kind == EXPR_CAST || expr->kind == EXPR_CASE;
    FOR_EACH (argument, &expr->arguments)
        found = found || has_calls(*argument);
    return found;
}

static Step *find_step_for(Sieve *sieve, const Expr *condition, const ColumnList *columns)
{
    FOR_EACH (step, &sieve->steps)
        if (!step->can_fail && step->columns.count == columns->count &&
            expr_uses_only(condition, &step->columns))
            return step;
    return NULL;
}

static void add_condition(Sieve *sieve, Arena *arena, const Expr *condition)
{
    Step added = {.can_fail = expr_can_fail(condition)};
    expr_collect_columns(arena, condition, &added.columns);
    Step *step = added.can_fail ? NULL : find_step_for(sieve, condition, &added.columns);
    if (step == NULL) {
        LIST_APPEND(arena, &sieve->steps, added);
        step = &sieve->steps.items[sieve->steps.count - 1];
    }
    LIST_APPEND(arena, &step->conditions, condition);
    step->has_calls |= has_calls(condition);
}

/* Steps with the least cost per dropped row go first. Those that can fail stay last, as written. */
static bool goes_before(const Step *step, const Step *other)
{
    if (step->can_fail || other->can_fail)
        return !step->can_fail;
    if (step->rows_in == 0 || other->rows_in == 0)
        return false;
    const double dropped = 1.001 - step->rows_out / step->rows_in;
    const double other_dropped = 1.001 - other->rows_out / other->rows_in;
    return step->costs.dense_ns * other_dropped < other->costs.dense_ns * dropped;
}

static void review_steps(Sieve *sieve)
{
    Step *steps = sieve->steps.items;
    for (size_t index = 1; index < sieve->steps.count; index++) {
        const Step moved = steps[index];
        size_t place = index;
        for (; place > 0 && goes_before(&moved, &steps[place - 1]); place--)
            steps[place] = steps[place - 1];
        steps[place] = moved;
    }
    FOR_EACH (step, &sieve->steps) {
        if (step->resting_reviews > 0)
            step->resting_reviews--;
        else if (step->filter != NULL && step->rows_out > 0.9 * step->rows_in)
            step->resting_reviews = RESTING_REVIEWS;
        step->rows_in *= 0.75;
        step->rows_out *= 0.75;
    }
}

Status sieve_create(const Operator *op, Server *server, const ColumnList *layout, Sieve **out,
                    Error *err)
{
    Arena *arena = &server->arena;
    Sieve *sieve = ARENA_NEW(arena, Sieve);
    sieve->layout = layout;
    FOR_EACH (condition, &op->node->conditions)
        add_condition(sieve, arena, *condition);
    FOR_EACH (use, &op->node->filter_uses) {
        KeyFilter *filter = execution_filter(op->execution, use->filter_id);
        if (!filter->has_maker)
            continue;
        TRY(key_filter_await(filter, server, err));
        Step step = {.filter = filter};
        LIST_APPEND(arena, &step.columns, use->column);
        LIST_APPEND(arena, &sieve->steps, step);
    }
    FOR_EACH (step, &sieve->steps) {
        step->positions = column_positions(arena, &step->columns, layout);
        if (step->filter == NULL)
            step->evaluator = evaluator_create(arena, &step->conditions, &step->columns);
    }
    review_steps(sieve);
    *out = sieve;
    return STATUS_OK;
}

void sieve_set_supplier(Sieve *sieve, ColumnSupplier *supply, void *context)
{
    sieve->supply = supply;
    sieve->supplier = context;
}

bool sieve_expect(Sieve *sieve, const ValueBounds *bounds)
{
    FOR_EACH (step, &sieve->steps) {
        Verdict verdict = step->filter != NULL
                              ? key_filter_verdict(step->filter, &bounds[step->positions[0]])
                              : HOLDS_ALWAYS;
        FOR_EACH (condition, &step->conditions) {
            const Verdict own = condition_verdict(*condition, sieve->layout, bounds);
            verdict = MIN(verdict, own);
        }
        if (verdict == HOLDS_NEVER)
            return false;
        step->is_proved = verdict == HOLDS_ALWAYS;
    }
    return true;
}

bool sieve_passes_all(const Sieve *sieve)
{
    FOR_EACH (step, &sieve->steps)
        if (!step->is_proved)
            return false;
    return true;
}

static StepCosts costs_of(const Step *step, const Batch *input)
{
    if (step->filter != NULL)
        return step->filter->keys.words != NULL ? filter_costs : narrow_costs;
    for (size_t column = 0; column < input->column_count; column++)
        if (input->columns[column].form == FORM_PACKED || input->columns[column].form == FORM_VIEWS)
            return text_costs;
    const bool runs_per_entry = input->column_count == 1 && input->columns[0].form == FORM_CODED;
    return step->has_calls && !runs_per_entry ? computed_costs : narrow_costs;
}

static Status mark_rows(Step *step, const Batch *input, Arena *scratch, uint8_t **marks, Error *err)
{
    *marks = ARENA_ARRAY(scratch, uint8_t, input->row_count);
    if (step->filter == NULL)
        return evaluator_mark(step->evaluator, input, scratch, *marks, err);
    key_filter_mark(step->filter, input->columns, input->row_count, scratch, *marks);
    return STATUS_OK;
}

void survivors_list(Survivors *survivors, size_t row_count)
{
    if (survivors->is_listed || survivors->count == 0 || survivors->count == row_count)
        return;
    movement_kernels()->marks_to_rows(survivors->marks, row_count, 0, survivors->rows);
    survivors->is_listed = true;
}

static Status test_whole_batch(Step *step, const Batch *input, Arena *scratch, Survivors *survivors,
                               Error *err)
{
    uint8_t *marks;
    TRY(mark_rows(step, input, scratch, &marks, err));
    if (survivors->marks != NULL)
        movement_kernels()->and_marks(marks, survivors->marks, input->row_count);
    survivors->marks = marks;
    survivors->count = movement_kernels()->count_marks(marks, input->row_count);
    return STATUS_OK;
}

static Status test_survivors(Step *step, const Batch *input, Arena *scratch, Survivors *survivors,
                             Error *err)
{
    survivors_list(survivors, input->row_count);
    const Batch selected = batch_select(scratch, input, survivors->rows, survivors->count);
    uint8_t *marks;
    TRY(mark_rows(step, &selected, scratch, &marks, err));
    survivors->count = movement_kernels()->keep_marked(marks, survivors->count, survivors->rows);
    return STATUS_OK;
}

static Status apply_step(Step *step, const Batch *batch, Arena *scratch, Survivors *survivors,
                         Error *err)
{
    const Batch input = batch_project(scratch, batch, step->positions, step->columns.count);
    step->costs = costs_of(step, &input);
    const bool is_dense_cheaper = step->costs.dense_ns * (double)batch->row_count <
                                  step->costs.sparse_ns * (double)survivors->count;
    const bool is_dense = survivors->count == batch->row_count ||
                          (!survivors->is_listed && !step->can_fail && is_dense_cheaper);
    step->rows_in += (double)survivors->count;
    TRY((is_dense ? test_whole_batch : test_survivors)(step, &input, scratch, survivors, err));
    step->rows_out += (double)survivors->count;
    return STATUS_OK;
}

static Status supply_columns(const Sieve *sieve, const Step *step, Error *err)
{
    for (size_t index = 0; sieve->supply != NULL && index < step->columns.count; index++)
        TRY(sieve->supply(sieve->supplier, step->positions[index], err));
    return STATUS_OK;
}

Status sieve_apply(Sieve *sieve, const Batch *batch, Arena *scratch, Survivors *survivors,
                   Error *err)
{
    survivors->count = survivors->marks != NULL
                           ? movement_kernels()->count_marks(survivors->marks, batch->row_count)
                           : batch->row_count;
    FOR_EACH (step, &sieve->steps) {
        if (survivors->count == 0 || step->is_proved || step->resting_reviews > 0)
            continue;
        TRY(supply_columns(sieve, step, err));
        TRY(apply_step(step, batch, scratch, survivors, err));
    }
    if (++sieve->batch_count % BATCHES_PER_REVIEW == 1)
        review_steps(sieve);
    return STATUS_OK;
}
