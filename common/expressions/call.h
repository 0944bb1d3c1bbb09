/* call.h: what the implementation of a function is given.
 *
 * Unless its row says `handles_nulls`, a function need not think of NULLs: `run_row` never sees
 * one, and `run` finds valid values in their place, for which it must not raise an error. An
 * argument of PARAMETER_INTEGER fits 64 bits. */
#pragma once
#include "common/expressions/construct.h"
#include "common/expressions/function.h"
#include "common/vectors/vector.h"

struct Call {
    const Expr *expr;
    const Vector *arguments;
    size_t count;         /* of rows; at least 1 */
    const uint8_t *nulls; /* the rows whose result is NULL anyway; may be absent */
    Arena *scratch;
    Arena *arena; /* the evaluator's, for `state` */
    void *state;  /* NULL at first, and kept from batch to batch */
};

typedef Status RowFunction(const Call *call, const Value *arguments, Value *out, Error *err);

/* For a `run` whose fast path does not apply. */
MUST_CHECK Status call_each_row(const Call *call, RowFunction *function, Vector *out, Error *err);

/* Runs `run` on arguments that are ready, and gives the result its NULLs. */
MUST_CHECK Status call_invoke(Call *call, Status (*run)(Call *call, Vector *out, Error *err),
                              Vector *out, Error *err);

static inline bool call_is_null(const Call *call, size_t row)
{
    return call->nulls != NULL && call->nulls[row] != 0;
}

static inline size_t call_argument_count(const Call *call)
{
    return call->expr->arguments.count;
}

static inline unsigned call_variant(const Call *call)
{
    return call->expr->function->variant;
}

/* An argument's value in each row. */
static inline const Text *call_texts(const Call *call, size_t index)
{
    return vector_texts(call->scratch, &call->arguments[index], call->count);
}

static inline const double *call_reals(const Call *call, size_t index)
{
    return vector_reals(call->scratch, &call->arguments[index], call->count);
}

static inline const int64_t *call_integers(const Call *call, size_t index)
{
    return vector_integers(call->scratch, &call->arguments[index], call->count, sizeof(int64_t));
}

/* Where any argument is NULL; absent if none is. */
const uint8_t *call_null_arguments(const Call *call);
/* A result for each row, with its bounds. */
Vector call_integer_results(const Call *call, const int64_t *results);

/* For the `resolve` of a row that gives an array of texts. */
MUST_CHECK Status resolve_text_array(Resolution *resolution, Error *err);
/* For that of a row whose result has the type of its second argument. */
MUST_CHECK Status resolve_by_model(Resolution *resolution, Error *err);
/* For the `can_fail` of a row. */
bool call_always_can_fail(const Expr *call);

/* Fills in the error for a result that the call's type does not hold. */
MUST_CHECK Status call_out_of_range(const Call *call, Error *err);

/* Fails unless a result may be that long and there is memory for it. */
MUST_CHECK Status call_admit_text(const Call *call, Int128 bytes, Error *err);
/* Makes room for a result, which starts empty: see text_append. */
MUST_CHECK Status call_start_text(const Call *call, Int128 bytes, Text *out, Error *err);
/* The same for every row. Each text comes with the room that it needs as its length. */
MUST_CHECK Status call_start_texts(const Call *call, Text *texts, Error *err);
/* The parts run together, in the scratch arena. */
MUST_CHECK Status call_join_texts(const Call *call, const Text *parts, size_t count, Text *out,
                                  Error *err);

extern const struct FunctionFamily statistic_functions, sketch_functions, quantile_functions,
    real_functions, integer_functions, search_functions, rewriting_functions, template_functions,
    digest_functions, conditional_functions, array_editing_functions, array_making_functions,
    array_subscript_functions, ranked_functions, short_ranked_functions;

/* The registry is these, in this order. */
typedef struct FunctionFamily {
    const Function *rows;
    size_t count;
} FunctionFamily;

extern const FunctionFamily arithmetic_functions, math_functions, text_functions, pattern_functions,
    regex_functions, array_functions, list_functions, sleep_functions;
extern const FunctionFamily time_field_functions, time_move_functions, interval_functions,
    time_period_functions, time_making_functions, time_series_functions, cast_functions,
    formatting_functions, binary_functions;
