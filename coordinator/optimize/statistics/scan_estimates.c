/* scan_estimates.c: estimates a scan by running its conditions on the table's sample. Where too few
 * sampled rows pass to tell, the column statistics decide. */
#include "common/expressions/evaluator.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/statistics/costs.h"
#include "coordinator/optimize/statistics/estimates.h"
#include "coordinator/optimize/statistics/file_statistics.h"

#include <math.h>

enum { TRUSTED_HITS = 3 };
/* As a share of the keys' range. Each end of a short range may by itself select most of them. */
#define WIDEST_CLUSTER 0.95

typedef struct Sampling {
    const ScanNode *scan;
    Arena *statement;
    Arena scratch;
    Batch rows;       /* with the scan's columns */
    uint8_t *passes;  /* per row: whether all the conditions so far hold */
    bool is_complete; /* every condition ran without an error */
} Sampling;

static void define_columns(Optimizer *optimizer, const ScanNode *scan)
{
    const double rows = clamp_rows((double)scan->table->row_count);
    for (size_t index = 0; index < scan->columns.count; index++) {
        const ColumnId column = scan->columns.items[index];
        const TableColumn *stored = table_column(scan->table, scan->ordinals.items[index]);
        const ColumnStatistics *statistics = &stored->statistics;
        ColumnEstimate estimate = {
            .domain = statistics->is_unique ? rows : fmin(statistics->distinct_count, rows),
            .table_rows = rows,
            .null_fraction = (double)statistics->null_count / rows,
            .is_sorted = statistics->is_sorted || statistics->seems_sorted};
        if (statistics->bounds.has_values && !statistics->bounds.min.is_null &&
            !statistics->bounds.max.is_null) {
            estimate_include(&estimate, stored->type, statistics->bounds.min);
            estimate_include(&estimate, stored->type, statistics->bounds.max);
        }
        if (estimate.has_range && type_class(stored->type) == CLASS_EXACT)
            estimate.domain = fmin(estimate.domain, estimate.max - estimate.min + 1);
        estimate.distinct = estimate.domain;
        estimate_define(optimizer, column, estimate);
        optimizer->plan->columns.items[column].stored_bytes = statistics->stored_bytes;
    }
}

static void sampling_open(Sampling *sampling, Arena *statement, const ScanNode *scan)
{
    const Batch *sample = &scan->table->sample;
    *sampling = (Sampling){.scan = scan, .statement = statement, .is_complete = true};
    sampling->rows = (Batch){ARENA_ARRAY(&sampling->scratch, Vector, scan->columns.count),
                             scan->columns.count, MIN(sample->row_count, BATCH_MAX_ROWS), 0};
    /* The sample has no row ids, so a condition on them holds for none of its rows. */
    for (size_t index = 0; index < scan->columns.count && sample->row_count > 0; index++)
        sampling->rows.columns[index] =
            scan->ordinals.items[index] < sample->column_count
                ? sample->columns[scan->ordinals.items[index]]
                : vector_constant(&sampling->scratch, CLASS_EXACT, (Value){.exact = 0});
    sampling->passes = ARENA_ARRAY(&sampling->scratch, uint8_t, sampling->rows.row_count);
    memset(sampling->passes, 1, sampling->rows.row_count);
}

/* A mark per sampled row, or NULL if there are none or the condition fails on one. */
static const uint8_t *sampling_run(Sampling *sampling, const Expr *condition)
{
    const size_t count = sampling->rows.row_count;
    uint8_t *marks = ARENA_ARRAY(&sampling->scratch, uint8_t, count);
    const ExprList conditions = {&condition, 1, 1};
    Error ignored;
    const bool has_rows = count > 0 && (sampling->scan->external == NULL ||
                                        sample_files(sampling->statement, sampling->scan, condition,
                                                     &sampling->rows));
    if (!has_rows ||
        evaluator_mark(evaluator_create(&sampling->scratch, &conditions, &sampling->scan->columns),
                       &sampling->rows, &sampling->scratch, marks, &ignored) != STATUS_OK) {
        sampling->is_complete = false;
        return NULL;
    }
    for (size_t row = 0; row < count; row++)
        sampling->passes[row] &= marks[row];
    return marks;
}

static size_t count_marks(const uint8_t *marks, size_t count)
{
    size_t hits = 0;
    for (size_t row = 0; row < count; row++)
        hits += marks[row];
    return hits;
}

/* For a column of an exact class. */
static double stored_span(const ColumnFacts *facts)
{
    return (double)facts->statistics->bounds.max.exact -
           (double)facts->statistics->bounds.min.exact;
}

/* A table in key order often keeps like rows together, as a calendar does the days of a year. The
 * keys that a condition selects then fill a short range, which may be just the one in use. */
static void narrow_to_hits(const Sampling *sampling, const uint8_t *marks, size_t hits,
                           size_t position, ColumnFacts *facts)
{
    const size_t count = sampling->rows.row_count;
    const double widest = WIDEST_CLUSTER * stored_span(facts);
    ColumnEstimate seen = {0};
    for (size_t row = 0; row < count; row++) {
        if (marks[row] == 0)
            continue;
        estimate_include(&seen, type_of(TYPE_BIGINT),
                         vector_value(&sampling->rows.columns[position], row));
        if (seen.max - seen.min > widest)
            return;
    }
    const double margin = (seen.max - seen.min) / (double)(hits - 1);
    estimate_narrow(&facts->estimate, seen.min - margin, seen.max + margin);
}

static void narrow_keys(Optimizer *optimizer, const Sampling *sampling, const uint8_t *marks,
                        size_t hits)
{
    for (size_t position = 0; position < sampling->scan->columns.count; position++) {
        ColumnFacts *facts = column_facts(optimizer, sampling->scan->columns.items[position]);
        if (facts->statistics != NULL && facts->statistics->is_unique && facts->estimate.has_range)
            narrow_to_hits(sampling, marks, hits, position, facts);
    }
}

/* Columns that are all in order rise together. So a range of one tells roughly where the keys lie,
 * even if it is too short for the sample to hit. */
static void narrow_keys_by_order(const Scope *scope, const ScanNode *scan, ColumnId column)
{
    Optimizer *optimizer = scope->optimizer;
    const ColumnEstimate kept = estimate_expr(scope, plan_column_expr(optimizer->plan, column));
    const ColumnFacts tested = *column_facts(optimizer, column);
    if (!kept.is_sorted || !kept.has_range || tested.statistics == NULL)
        return;
    const double origin = (double)tested.statistics->bounds.min.exact;
    const double start = (kept.min - origin) / (stored_span(&tested) + 1);
    const double end = (kept.max + 1 - origin) / (stored_span(&tested) + 1);
    FOR_EACH (key, &scan->columns) {
        ColumnFacts *facts = column_facts(optimizer, *key);
        if (*key == column || facts->statistics == NULL || !facts->statistics->is_unique ||
            !facts->estimate.has_range)
            continue;
        const double least = (double)facts->statistics->bounds.min.exact;
        estimate_narrow(&facts->estimate, least + start * stored_span(facts),
                        least + end * stored_span(facts));
    }
}

/* Returns the fraction of rows that pass all conditions, and fills in that of each. */
static double measure(Scope *scope, Sampling *sampling, const ExprList *conditions,
                      double *selectivities)
{
    const double sampled = (double)sampling->rows.row_count;
    double product = 1;
    for (size_t index = 0; index < conditions->count; index++) {
        const Expr *condition = conditions->items[index];
        double expected = scope_restrict(scope, condition);
        selectivities[index] = expected;
        const uint8_t *marks = sampling_run(sampling, condition);
        const size_t hits = marks != NULL ? count_marks(marks, sampling->rows.row_count) : 0;
        if (hits >= TRUSTED_HITS) {
            selectivities[index] = (double)hits / sampled;
            narrow_keys(scope->optimizer, sampling, marks, hits);
            /* The two ends of a range are far from independent, which only the scope knows. */
            const bool may_end_range = condition->kind == EXPR_COMPARE &&
                                       condition->comparison != COMPARE_EQUAL &&
                                       is_constant_comparison(condition);
            expected = may_end_range ? fmin(expected, selectivities[index]) : selectivities[index];
        } else if (marks != NULL) {
            expected = selectivities[index] = fmin(expected, (double)(hits + 1) / sampled);
            if (is_constant_comparison(condition))
                narrow_keys_by_order(scope, sampling->scan, condition->arguments.items[0]->column);
        }
        product *= expected;
    }
    if (!sampling->is_complete)
        return product;
    const size_t hits = count_marks(sampling->passes, sampling->rows.row_count);
    if (hits >= TRUSTED_HITS || sampling->rows.row_count == sampling->scan->table->row_count)
        return (double)hits / sampled;
    return fmin(product, (double)(hits + 1) / sampled);
}

void estimate_scan(Optimizer *optimizer, PlanNode *node)
{
    const ScanNode *scan = &node->scan;
    define_columns(optimizer, scan);

    Scope scope = {.optimizer = optimizer};
    double fraction = 1;
    double conditions_ns = 0;
    if (node->conditions.count > 0) {
        double *selectivities = ARENA_ARRAY(optimizer->arena, double, node->conditions.count);
        Sampling sampling;
        sampling_open(&sampling, optimizer->arena, scan);
        fraction = measure(&scope, &sampling, &node->conditions, selectivities);
        arena_destroy(&sampling.scratch);
        conditions_ns = order_conditions(optimizer, &node->conditions, selectivities);
    }

    const double stored_rows = (double)scan->table->row_count;
    node->estimated_rows = clamp_rows(stored_rows * fraction);
    node->estimated_cost_ns = stored_rows * conditions_ns +
                              node->estimated_rows * FETCH_NS * (double)MAX(node->outputs.count, 1);
    FOR_EACH (column, &scan->columns) {
        ColumnEstimate estimate = estimate_expr(&scope, plan_column_expr(optimizer->plan, *column));
        estimate.distinct = fmin(estimate.distinct, node->estimated_rows);
        estimate_define(optimizer, *column, estimate);
    }
}

double scan_selectivity(Optimizer *optimizer, const ScanNode *scan, const ExprList *conditions)
{
    define_columns(optimizer, scan);
    Scope scope = {.optimizer = optimizer};
    Sampling sampling;
    sampling_open(&sampling, optimizer->arena, scan);
    const double fraction = measure(&scope, &sampling, conditions,
                                    ARENA_ARRAY(optimizer->arena, double, conditions->count));
    arena_destroy(&sampling.scratch);
    return fraction;
}
