#include "worker/aggregate/totals.h"

#include "common/expressions/evaluator.h"
#include "common/expressions/walk.h"
#include "common/kernels/grouping.h"
#include "common/kernels/movement.h"

static bool is_total(const Aggregate *aggregate)
{
    const Expr *argument = aggregate->argument;
    if (aggregate->kind == AGGREGATE_COUNT_ROWS)
        return true;
    const bool is_exact_sum =
        aggregate->kind == AGGREGATE_SUM && type_class(argument->type) == CLASS_EXACT;
    return (is_exact_sum || aggregate->kind == AGGREGATE_COUNT) && !expr_can_fail(argument) &&
           !expr_is_volatile(argument);
}

bool totals_suit(const AggregateNode *node)
{
    FOR_EACH (aggregate, &node->aggregates)
        if (!is_total(aggregate))
            return false;
    return node->keys.count == 0;
}

typedef struct Marked {
    const uint8_t *marks; /* NULL for all */
    size_t count, row_count;
} Marked;

static Marked without_nulls(Marked rows, const Vector *values, Arena *arena)
{
    if (values->nulls == NULL)
        return rows;
    uint8_t *marks = rows.marks != NULL
                         ? arena_copy(arena, rows.marks, rows.row_count)
                         : memset(arena_allocate(arena, rows.row_count), 1, rows.row_count);
    movement_kernels()->clear_marks(marks, vector_nulls(arena, values, rows.row_count),
                                    rows.row_count);
    return (Marked){marks, movement_kernels()->count_marks(marks, rows.row_count), rows.row_count};
}

/* The offsets are added up as they lie. Their base and shift apply once, to the total. */
static bool sum_marked(const Vector *values, Marked rows, Arena *arena, Int128 *out)
{
    const Vector flat = vector_flatten(arena, values, rows.row_count);
    if (flat.width > sizeof(int64_t) || !vector_fits_int64(&flat) ||
        (MAX(flat.max, -flat.min) + MAX((Int128)flat.base, -(Int128)flat.base)) *
                (Int128)rows.row_count >
            INT64_MAX)
        return false;
    const GroupingKernels *kernels = grouping_kernels();
    const unsigned width = width_index(flat.width);
    const int64_t offsets =
        rows.marks != NULL ? kernels->total_marked[width](flat.values, rows.marks, rows.row_count)
                           : kernels->total[width](flat.values, rows.row_count);
    *out = (offsets + (Int128)flat.base * (Int128)rows.count) * power_of_ten(flat.shift);
    return true;
}

bool totals_of(const AggregateNode *node, const Batch *arguments, const uint8_t *marks,
               size_t count, Arena *arena, Batch *out)
{
    *out = (Batch){.columns = ARENA_ARRAY(arena, Vector, arguments->column_count),
                   .column_count = arguments->column_count,
                   .row_count = 1};
    for (size_t index = 0; index < arguments->column_count; index++) {
        const Vector *values = &arguments->columns[index];
        const Marked rows =
            without_nulls((Marked){marks, count, arguments->row_count}, values, arena);
        Value total = {.exact = (Int128)rows.count};
        if (node->aggregates.items[index].kind == AGGREGATE_SUM) {
            total.is_null = rows.count == 0;
            if (!sum_marked(values, rows, arena, &total.exact))
                return false;
        }
        out->columns[index] = vector_from_values(arena, CLASS_EXACT, &total, 1);
    }
    return true;
}
