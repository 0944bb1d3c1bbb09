/* function.h: the registry of scalar functions and operators. A name may have several rows; a call
 * takes the first whose parameters accept its arguments. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include "common/expressions/expr.h"

typedef struct Call Call;
typedef struct Vector Vector;

/* What an argument may be. One that is not yet so is cast, if that is implicit. */
typedef enum {
    PARAMETER_NONE,
    PARAMETER_INTEGER, /* an exact number of scale 0 */
    PARAMETER_EXACT,   /* any exact number */
    PARAMETER_DOUBLE,
    PARAMETER_TEXT,
    PARAMETER_PRINTED, /* anything, cast to text */
    PARAMETER_DATE,
    PARAMETER_TIMESTAMP, /* a TIMESTAMPTZ becomes what its zone's clocks show */
    /* The next two apply only where some argument is of that very type. */
    PARAMETER_REAL,
    PARAMETER_TIMESTAMPTZ,
    PARAMETER_TIME,
    PARAMETER_INTERVAL,
    PARAMETER_MOMENT, /* any date, time or interval, as it is */
    PARAMETER_BINARY,
    PARAMETER_ARRAY,
    PARAMETER_ANY
} ParameterKind;

enum { FUNCTION_MAX_PARAMETERS = 7 };

/* A call whose arguments suit the parameters, on its way to being an expression. */
typedef struct Resolution {
    Arena *arena;
    Expr *call;
    int32_t position;
    const Expr *replacement; /* if set, it stands for the call */
} Resolution;

struct Function {
    const char *name;  /* in lower case */
    const char *alias; /* another name, or NULL */
    ParameterKind parameters[FUNCTION_MAX_PARAMETERS];
    TypeId result; /* unless `resolve` sets another */
    /* One of these computes a batch or a row, as call.h says, unless `resolve` replaces the call.
     */
    Status (*run)(Call *call, Vector *out, Error *err);
    Status (*run_row)(const Call *call, const Value *arguments, Value *out, Error *err);
    /* Optional: sets the call's type, casts its arguments further, or replaces it. */
    Status (*resolve)(Resolution *resolution, Error *err);
    /* Whether some row could raise an error; absent if none can. */
    bool (*can_fail)(const Expr *call);
    /* Optional: bounds on an exact result from those of the arguments; false if it has none. */
    bool (*bound)(const Expr *call, const ValueBounds *arguments, Int128 *min, Int128 *max);
    uint8_t optional_count; /* of the last parameters */
    uint8_t variant;        /* tells apart the rows that share an implementation */
    bool is_variadic;       /* the last parameter repeats */
    bool handles_nulls;     /* otherwise the result is NULL exactly where an argument is */
    bool makes_nulls;       /* it handles NULLs, and may give one where no argument is */
    bool is_volatile; /* it has an effect, so runs once for each row and each place it is written */
    bool is_cheap;    /* so that computing unwanted rows beats picking out the others */
    const char *summary;
};

/* Indexes are the same in every process of one build. function_at gives NULL past the end. */
size_t function_count(void);
const Function *function_at(size_t index);
size_t function_index(const Function *function);
const char *function_family_title(size_t index);
/* Appends "(VARCHAR, [integer])". */
void function_describe_parameters(const Function *function, Buffer *out);

/* The first row of that name, in any case, or NULL. */
const Function *function_find(const char *name);
/* The next row of the same name, or NULL. */
const Function *function_next_overload(const Function *function);

static inline bool expr_is_call(const Expr *expr, const char *name)
{
    return expr->kind == EXPR_CALL && strcmp(expr->function->name, name) == 0;
}
