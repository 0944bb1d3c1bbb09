#include "worker/operators/required.h"

#include "common/kernels/movement.h"

Status check_required(Arena *scratch, const LoadNode *node, size_t ordinal, const Vector *values,
                      size_t count, Error *err)
{
    const LoadColumn *column = &node->columns.items[ordinal];
    const uint8_t *nulls = column->is_required ? vector_nulls(scratch, values, count) : NULL;
    if (nulls == NULL || movement_kernels()->count_marks(nulls, count) == 0)
        return STATUS_OK;
    return error_set(err, SQLSTATE_NOT_NULL_VIOLATION,
                     "null value in column \"%s\" of table \"%s\", which is NOT NULL", column->name,
                     node->table_name);
}
