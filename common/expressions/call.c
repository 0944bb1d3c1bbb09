#include "common/expressions/call.h"

#include "common/expressions/interruption.h"
#include "common/expressions/node.h"
#include "common/expressions/time/far_times.h"
#include "common/kernels/movement.h"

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

Status resolve_text_array(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->call->type = type_array_of(type_of(TYPE_TEXT));
    return STATUS_OK;
}

Status resolve_by_model(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->call->type = expr_argument(resolution->call, 1)->type;
    return STATUS_OK;
}

Vector call_integer_results(const Call *call, const int64_t *results)
{
    int64_t min, max;
    movement_kernels()->find_range[width_index(sizeof *results)](results, call->count, &min, &max);
    return vector_of_exact(results, sizeof *results, min, max);
}

const uint8_t *call_null_arguments(const Call *call)
{
    const uint8_t *nulls = call->nulls;
    for (size_t index = 0; index < call_argument_count(call); index++)
        nulls = nulls_union(call->scratch, nulls,
                            vector_nulls(call->scratch, &call->arguments[index], call->count),
                            call->count);
    return nulls;
}

/* An argument as plain values. */
typedef struct Decoded {
    TypeClass class;
    const void *values;
    const uint8_t *nulls;
    uint8_t width;
    Value *value; /* where each row's goes */
} Decoded;

static Decoded decode(Arena *arena, const Vector *vector, size_t count, Value *value)
{
    Decoded decoded = {vector_class(vector), NULL, vector_nulls(arena, vector, count),
                       vector_fits_int64(vector) ? sizeof(int64_t) : sizeof(Int128), value};
    if (decoded.class == CLASS_EXACT)
        decoded.values = vector_integers(arena, vector, count, decoded.width);
    else if (decoded.class == CLASS_REAL)
        decoded.values = vector_reals(arena, vector, count);
    else
        decoded.values = vector_texts(arena, vector, count);
    return decoded;
}

static ALWAYS_INLINE void load_value(const Decoded *decoded, size_t position)
{
    Value *out = decoded->value;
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
    Value *arguments = ARENA_ARRAY(call->scratch, Value, call_argument_count(call));
    Decoded *varying = ARENA_ARRAY(call->scratch, Decoded, call_argument_count(call));
    size_t varying_count = 0;
    for (size_t index = 0; index < call_argument_count(call); index++) {
        const Vector *argument = &call->arguments[index];
        if (vector_is_constant(argument)) {
            const Decoded constant = decode(call->scratch, argument, 1, &arguments[index]);
            load_value(&constant, 0);
        } else {
            varying[varying_count++] =
                decode(call->scratch, argument, call->count, &arguments[index]);
        }
    }

    Value *results = ARENA_ARRAY(call->scratch, Value, call->count);
    for (size_t row = 0; row < call->count; row++) {
        if ((row + 1) % ROWS_PER_INTERRUPTION_CHECK == 0)
            TRY(interruption_check(err));
        results[row].is_null = call_is_null(call, row);
        if (results[row].is_null)
            continue;
        for (size_t index = 0; index < varying_count; index++)
            load_value(&varying[index], row);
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
    call->nulls = call_null_arguments(call);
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
    TRY(refuse_far_times(&call, arguments, err));
    const Status status =
        call_invoke(&call, function->run != NULL ? function->run : run_rows, out, err);
    node->call_state = call.state;
    return status;
}
