#include "worker/operators/required.h"

#include "common/kernels/movement.h"

static bool has_null(Arena *scratch, const Vector *values, size_t count)
{
    const uint8_t *nulls = vector_nulls(scratch, values, count);
    return nulls != NULL && movement_kernels()->count_marks(nulls, count) > 0;
}

Status check_required(Arena *scratch, const LoadNode *node, size_t ordinal, const Vector *values,
                      size_t count, Error *err)
{
    const LoadColumn *column = &node->columns.items[ordinal];
    if (!column->is_required || !has_null(scratch, values, count))
        return STATUS_OK;
    return error_set(err, SQLSTATE_NOT_NULL_VIOLATION,
                     "null value in column \"%s\" of table \"%s\", which is NOT NULL", column->name,
                     node->table_name);
}

Status check_conditions(Arena *scratch, const LoadNode *node, const ColumnList *layout,
                        const Batch *input, Error *err)
{
    FOR_EACH (check, &node->checks)
        if (has_null(scratch, &input->columns[column_position(layout, check->source)],
                     input->row_count))
            return error_set(err, SQLSTATE_CHECK_VIOLATION,
                             "new row for table \"%s\" violates check constraint \"%s\"",
                             node->table_name, check->name);
    return STATUS_OK;
}
