#include "worker/operators/late_columns.h"

struct LateColumns {
    const Operator *op;
    const size_t *outputs;
    ExtentReader *reader;
    Sieve *sieve;
    Vector *extent, *window;
    size_t first; /* of the window's rows */
    bool *is_read;
};

static Status supply(void *context, size_t position, Error *err)
{
    LateColumns *late = context;
    if (late->is_read[position])
        return STATUS_OK;
    const ScanNode *scan = &late->op->node->scan;
    const Type type = plan_column_type(late->op->plan, scan->columns.items[position]);
    TRY(extent_reader_column(late->reader, scan->ordinals.items[position], type_class(type),
                             &late->extent[position], err));
    late->is_read[position] = true;
    late->window[position] = vector_slice(&late->extent[position], late->first);
    return STATUS_OK;
}

LateColumns *late_columns_create(Arena *arena, const Operator *op, const size_t *outputs,
                                 ExtentReader *reader, Sieve *sieve, Batch *extent)
{
    LateColumns *late = ARENA_NEW(arena, LateColumns);
    *late = (LateColumns){.op = op,
                          .outputs = outputs,
                          .reader = reader,
                          .sieve = sieve,
                          .extent = extent->columns,
                          .is_read = ARENA_ARRAY(arena, bool, extent->column_count)};
    sieve_set_supplier(sieve, supply, late);
    return late;
}

/* An unread column is a constant, which slicing and selecting leave alone. */
void late_columns_forget(LateColumns *late)
{
    for (size_t position = 0; position < late->op->node->scan.columns.count; position++) {
        late->is_read[position] = false;
        late->extent[position] = (Vector){.rows = vector_zero_rows};
    }
}

Status late_columns_sieve(LateColumns *late, const Batch *window, size_t first, Arena *scratch,
                          Survivors *survivors, Error *err)
{
    late->window = window->columns;
    late->first = first;
    TRY(sieve_apply(late->sieve, window, scratch, survivors, err));
    for (size_t index = 0; survivors->count > 0 && index < late->op->node->outputs.count; index++)
        TRY(supply(late, late->outputs[index], err));
    return STATUS_OK;
}
