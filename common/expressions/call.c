#include "common/expressions/call.h"

#include "common/expressions/interruption.h"
#include "common/expressions/node.h"
#include "common/kernels/level.h"

bool call_always_can_fail(const Expr *call)
{
    (void)call;
    return true;
}

Status call_out_of_range(const Call *call, Error *err)
{
    const Type type = call->expr->type;
    return error_set(err,
                     type_is_about_time(type) ? SQLSTATE_DATETIME_OUT_OF_RANGE
                                              : SQLSTATE_NUMERIC_OUT_OF_RANGE,
                     "result of \"%s\" is out of range for %s", call->expr->function->name,
                     type_name(type).text);
}

/* An argument as plain values. */
typedef struct Decoded {
    TypeClass class;
    const void *values;
    const uint8_t *nulls;
    size_t step; /* 0 for a constant */
    uint8_t width;
} Decoded;

static Decoded decode(Arena *arena, const Vector *vector, size_t row_count)
{
    const size_t count = vector_is_constant(vector) ? 1 : row_count;
    Decoded decoded = {vector_class(vector), NULL, vector_nulls(arena, vector, count), count > 1,
                       vector_fits_int64(vector) ? sizeof(int64_t) : sizeof(Int128)};
    if (decoded.class == CLASS_EXACT)
        decoded.values = vector_integers(arena, vector, count, decoded.width);
    else if (decoded.class == CLASS_REAL)
        decoded.values = vector_reals(arena, vector, count);
    else
        decoded.values = vector_texts(arena, vector, count);
    return decoded;
}

static void load_value(const Decoded *decoded, size_t row, Value *out)
{
    const size_t position = row * decoded->step;
    out->is_null = decoded->nulls != NULL && decoded->nulls[position] != 0;
    if (decoded->class == CLASS_EXACT)
        out->exact = load_wide(decoded->values, position, decoded->width);
    else if (decoded->class == CLASS_REAL)
        out->real = ((const double *)decoded->values)[position];
    else
        out->text = ((const Text *)decoded->values)[position];
}

Status call_each_row(const Call *call, RowFunction *function, Vector *out, Error *err)
{
    enum { ROWS_PER_INTERRUPTION_CHECK = 32 };
    const size_t argument_count = call_argument_count(call);
    Decoded *decoded = ARENA_ARRAY(call->scratch, Decoded, argument_count);
    for (size_t index = 0; index < argument_count; index++)
        decoded[index] = decode(call->scratch, &call->arguments[index], call->count);

    Value *arguments = ARENA_ARRAY(call->scratch, Value, argument_count);
    Value *results = ARENA_ARRAY(call->scratch, Value, call->count);
    for (size_t row = 0; row < call->count; row++) {
        if ((row + 1) % ROWS_PER_INTERRUPTION_CHECK == 0)
            TRY(interruption_check(err));
        results[row].is_null = call_is_null(call, row);
        if (results[row].is_null)
            continue;
        for (size_t index = 0; index < argument_count; index++)
            load_value(&decoded[index], row, &arguments[index]);
        TRY(function(call, arguments, &results[row], err));
    }
    *out = vector_from_values(call->scratch, type_class(call->expr->type), results, call->count);
    return STATUS_OK;
}

Status call_invoke(Call *call, Status (*run)(Call *call, Vector *out, Error *err), Vector *out,
                   Error *err)
{
    if (!expr_passes_nulls(call->expr))
        return run(call, out, err);
    for (size_t index = 0; index < call_argument_count(call); index++)
        call->nulls = nulls_union(call->scratch, call->nulls,
                                  vector_nulls(call->scratch, &call->arguments[index], call->count),
                                  call->count);
    TRY(run(call, out, err));
    out->nulls = NULL;
    if (call->nulls != NULL && out->rows != NULL)
        *out = vector_flatten(call->scratch, out, call->count);
    out->nulls = call->nulls;
    return STATUS_OK;
}

static Status run_rows(Call *call, Vector *out, Error *err)
{
    return call_each_row(call, call->expr->function->run_row, out, err);
}

Status run_call(Node *node, const Frame *frame, Vector *out, Error *err)
{
    Vector *arguments = ARENA_ARRAY(frame->scratch, Vector, node->arguments.count);
    for (size_t index = 0; index < node->arguments.count; index++)
        TRY(node_run(node->arguments.items[index], frame, &arguments[index], err));
    const Function *function = node->expr->function;
    Call call = {node->expr,     arguments,    frame->count,    NULL,
                 frame->scratch, frame->arena, node->call_state};
    const Status status =
        call_invoke(&call, function->run != NULL ? function->run : run_rows, out, err);
    node->call_state = call.state;
    return status;
}
