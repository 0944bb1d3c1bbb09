#include "storage/csv/csv_estimates.h"

#include "common/text_set.h"
#include "storage/csv/csv_convert.h"
#include "storage/csv/csv_spelling.h"

#include <math.h>

enum { MOST_JUDGED_TEXTS = 32, LEAST_REPEATS = 3, HALVINGS = 24 };

typedef struct ColumnSample {
    TextSet values;
    size_t value_count;
    size_t run_count; /* equal values in a row are one draw, as in a file that is sorted by them */
    uint32_t last_number;
    size_t judged_count, typed_count;
    CsvEstimate estimate;
} ColumnSample;

struct CsvEstimator {
    Arena arena;
    CsvTable *table;
    size_t row_count;
    ColumnSample *columns; /* NULL if rows are only counted */
};

CsvEstimator *csv_estimator_create(CsvTable *table, bool describes_columns)
{
    Arena arena = {0};
    CsvEstimator *estimator = ARENA_NEW(&arena, CsvEstimator);
    if (describes_columns)
        estimator->columns = ARENA_ZEROED(&arena, ColumnSample, table->input.columns.count);
    estimator->arena = arena;
    estimator->table = table;
    return estimator;
}

static void count_values(ColumnSample *sample, Arena *scratch, const CsvFields *fields)
{
    uint32_t *numbers = ARENA_ARRAY(scratch, uint32_t, fields->count);
    text_set_add_all(&sample->values, fields->texts, fields->count, numbers);
    for (size_t row = 0; row < fields->count; row++) {
        if (fields->nulls[row] != 0)
            continue;
        sample->run_count += sample->value_count++ == 0 || numbers[row] != sample->last_number;
        sample->last_number = numbers[row];
    }
}

static void judge_texts(ColumnSample *sample, const CsvRules *rules, const CsvFields *fields)
{
    for (size_t row = 0; row < fields->count && sample->judged_count < MOST_JUDGED_TEXTS; row++) {
        sample->judged_count += fields->texts[row].length > 0;
        sample->typed_count += csv_looks_typed(rules, csv_trim(fields->texts[row]));
    }
}

static void include(CsvEstimate *estimate, double number)
{
    if (!isfinite(number))
        return;
    estimate->min = estimate->has_range ? fmin(estimate->min, number) : number;
    estimate->max = estimate->has_range ? fmax(estimate->max, number) : number;
    estimate->has_range = true;
}

static void include_vector(CsvEstimate *estimate, const Vector *vector, size_t count)
{
    if (vector->nulls != NULL && memchr(vector->nulls, false, count) == NULL)
        return;
    if (vector->form == FORM_EXACT) {
        include(estimate, (double)vector->min);
        include(estimate, (double)vector->max);
        return;
    }
    for (size_t row = 0; row < count; row++)
        include(estimate, ((const double *)vector->values)[row]);
}

void csv_estimator_add(CsvEstimator *estimator, Arena *scratch, const CsvRows *rows)
{
    const CsvColumnList *columns = &estimator->table->input.columns;
    estimator->row_count += rows->count;
    if (estimator->columns == NULL || rows->count == 0)
        return;
    for (uint32_t ordinal = 0; ordinal < columns->count; ordinal++) {
        ColumnSample *sample = &estimator->columns[ordinal];
        const CsvFields fields =
            csv_take_fields(scratch, rows, rows->layout->fields.items[ordinal]);
        count_values(sample, scratch, &fields);
        if (type_class(columns->items[ordinal].type) == CLASS_TEXT) {
            judge_texts(sample, rows->rules, &fields);
            continue;
        }
        const Vector vector = csv_convert_column(scratch, rows, columns, ordinal, &(CsvFaults){0});
        include_vector(&sample->estimate, &vector, rows->count);
    }
}

/* The number of equally likely values of which `draws` draws would show `seen`, up to `most`. */
static double likely_domain(double seen, double draws, double most)
{
    if (draws - seen < LEAST_REPEATS)
        return most;
    double low = seen;
    double high = fmax(most, seen);
    for (int step = 0; step < HALVINGS; step++) {
        const double middle = sqrt(low * high);
        *(-middle * expm1(-draws / middle) < seen ? &low : &high) = middle;
    }
    return high;
}

static CsvEstimate estimate_column(const ColumnSample *sample, Type type, double sampled_rows,
                                   double all_rows)
{
    CsvEstimate estimate = sample->estimate;
    if (sample->value_count == 0)
        return (CsvEstimate){.distinct_count = 1, .null_fraction = 1};
    const double draws = (double)sample->run_count;
    const double seen = fmin((double)sample->values.count, draws);
    estimate.null_fraction = 1 - (double)sample->value_count / sampled_rows;
    estimate.distinct_count = likely_domain(seen, draws, draws * all_rows / sampled_rows);
    if (estimate.has_range && type_class(type) == CLASS_EXACT)
        estimate.distinct_count = fmin(estimate.distinct_count, estimate.max - estimate.min + 1);
    return estimate;
}

void csv_estimator_finish(CsvEstimator *estimator, Arena *arena, double stored_bytes)
{
    CsvInput *input = &estimator->table->input;
    const double rows = (double)MAX(estimator->row_count, (size_t)1);
    input->rows_per_byte = rows / fmax(stored_bytes, 1);
    if (estimator->columns != NULL)
        input->estimates = ARENA_ARRAY(arena, CsvEstimate, input->columns.count);
    const double all_rows = fmax(input->rows_per_byte * (double)csv_input_bytes(input), rows);
    for (size_t ordinal = 0; estimator->columns != NULL && ordinal < input->columns.count;
         ordinal++) {
        ColumnSample *sample = &estimator->columns[ordinal];
        input->estimates[ordinal] =
            estimate_column(sample, input->columns.items[ordinal].type, rows, all_rows);
        estimator->table->seems_typed[ordinal] |= 2 * sample->typed_count > sample->judged_count;
        text_set_destroy(&sample->values);
    }
    Arena own = estimator->arena;
    arena_destroy(&own);
}
