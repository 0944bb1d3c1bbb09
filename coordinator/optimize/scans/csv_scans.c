#include "coordinator/optimize/scans/csv_scans.h"

#include "coordinator/optimize/scans/file_pruning.h"
#include "coordinator/optimize/statistics/estimates.h"
#include "proto/csv_input.h"

#define OPEN_NS 8000.0
#define SEPARATOR_NS 3.0
#define CONVERSION_NS 6.0

static void drop_files(Arena *arena, CsvNode *csv, const ExprList *conditions)
{
    SourceFileList sources = {0};
    FOR_EACH (file, &csv->input->files)
        LIST_APPEND(arena, &sources, file->source);
    const bool *may_pass = files_that_may_pass(
        arena, &sources, csv->columns.items[csv->columns.count - 1], conditions);
    CsvInput *kept = arena_copy(arena, csv->input, sizeof *kept);
    kept->files = (CsvFileList){0};
    for (size_t index = 0; index < sources.count; index++)
        if (may_pass[index])
            LIST_APPEND(arena, &kept->files, csv->input->files.items[index]);
    csv->input = kept;
}

PlanNode *prune_csv_files(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs) {
        if (node->kind == PLAN_FILTER && (*input)->kind == PLAN_CSV &&
            (*input)->csv.purpose == CSV_GIVES_ROWS)
            drop_files(optimizer->arena, &(*input)->csv, &node->conditions);
        prune_csv_files(optimizer, *input);
    }
    return node;
}

static double row_count(const CsvInput *input)
{
    return clamp_rows(input->rows_per_byte * (double)csv_input_bytes(input));
}

static ColumnEstimate estimate_of(const CsvNode *csv, size_t index, double rows)
{
    const CsvInput *input = csv->input;
    ColumnEstimate estimate = {.domain = rows, .table_rows = rows};
    if (csv->purpose == CSV_GIVES_ROWS && index == input->columns.count) {
        estimate.domain = (double)input->files.count;
    } else if (csv->purpose == CSV_GIVES_ROWS && input->estimates != NULL) {
        const CsvEstimate *sampled = &input->estimates[index];
        estimate.domain = sampled->distinct_count;
        estimate.null_fraction = sampled->null_fraction;
        estimate.has_range = sampled->has_range;
        estimate.min = sampled->min;
        estimate.max = sampled->max;
    }
    estimate.distinct = MIN(estimate.domain, rows);
    return estimate;
}

double estimate_csv_rows(Optimizer *optimizer, const CsvNode *csv)
{
    const double rows = row_count(csv->input);
    for (size_t index = 0; index < csv->columns.count; index++)
        estimate_define(optimizer, csv->columns.items[index], estimate_of(csv, index, rows));
    return rows;
}

double csv_scan_cost_ns(const PlanNode *node)
{
    const CsvInput *input = node->csv.input;
    const size_t converted_count =
        node->csv.purpose == CSV_GIVES_ROWS ? node->outputs.count : input->columns.count;
    return OPEN_NS * (double)input->files.count +
           row_count(input) * (SEPARATOR_NS * (double)input->columns.count +
                               CONVERSION_NS * (double)converted_count);
}
