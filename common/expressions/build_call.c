/* Chooses a row of the registry for a call, and fits the arguments to it. */
#include "common/buffer.h"
#include "common/expressions/construct.h"
#include "common/expressions/function.h"

#include <ctype.h>

/* What an argument is cast to if it does not suit as it is. */
static const TypeId parameter_types[] = {[PARAMETER_INTEGER] = TYPE_BIGINT,
                                         [PARAMETER_EXACT] = TYPE_INTEGER,
                                         [PARAMETER_DOUBLE] = TYPE_DOUBLE,
                                         [PARAMETER_TEXT] = TYPE_TEXT,
                                         [PARAMETER_PRINTED] = TYPE_TEXT,
                                         [PARAMETER_DATE] = TYPE_DATE,
                                         [PARAMETER_TIMESTAMP] = TYPE_TIMESTAMP,
                                         [PARAMETER_REAL] = TYPE_REAL,
                                         [PARAMETER_TIMESTAMPTZ] = TYPE_TIMESTAMPTZ,
                                         [PARAMETER_TIME] = TYPE_TIME,
                                         [PARAMETER_INTERVAL] = TYPE_INTERVAL,
                                         [PARAMETER_BINARY] = TYPE_BINARY,
                                         [PARAMETER_MOMENT] = TYPE_TIMESTAMP,
                                         [PARAMETER_ARRAY] = TYPE_ARRAY,
                                         [PARAMETER_ANY] = TYPE_NULL};

static Type parameter_type(ParameterKind parameter)
{
    if (parameter == PARAMETER_ARRAY)
        return type_array_of(type_of(TYPE_TEXT));
    return type_of(parameter_types[parameter]);
}

static size_t parameter_count(const Function *function)
{
    size_t count = 0;
    while (count < FUNCTION_MAX_PARAMETERS && function->parameters[count] != PARAMETER_NONE)
        count++;
    return count;
}

static ParameterKind parameter_at(const Function *function, size_t index)
{
    const size_t last = parameter_count(function) - 1;
    return function->parameters[MIN(index, last)];
}

static bool accepts(ParameterKind parameter, Type type)
{
    if (type.id == TYPE_NULL)
        return true;
    switch (parameter) {
    case PARAMETER_INTEGER:
        return type_is_exact_number(type) && type.scale == 0;
    case PARAMETER_EXACT:
        return type_is_exact_number(type);
    case PARAMETER_ARRAY:
        return type.id == TYPE_ARRAY;
    case PARAMETER_MOMENT:
        return type_is_about_time(type);
    case PARAMETER_TIMESTAMP:
        return type_is_temporal(type);
    case PARAMETER_PRINTED:
    case PARAMETER_ANY:
        return true;
    default:
        return type_can_cast(type, parameter_type(parameter), CAST_IMPLICIT);
    }
}

static const Expr *fit_argument(Arena *arena, ParameterKind parameter, Type wanted,
                                const Expr *argument)
{
    const Type type = argument->type;
    const bool suits =
        parameter == PARAMETER_ANY || type.id == parameter_types[parameter] ||
        ((parameter == PARAMETER_EXACT || parameter == PARAMETER_MOMENT) && type.id != TYPE_NULL) ||
        (parameter == PARAMETER_INTEGER && type_is_integer(type));
    return suits ? argument : expr_cast(arena, argument, wanted);
}

/* The parameter's type in this call, or TYPE_NULL if it needs an argument that is not there. */
static Type type_in_call(ParameterKind parameter, const ExprList *arguments)
{
    if (parameter != PARAMETER_REAL && parameter != PARAMETER_TIMESTAMPTZ)
        return parameter_type(parameter);
    FOR_EACH (argument, arguments)
        if ((*argument)->type.id == parameter_types[parameter])
            return (*argument)->type;
    return type_of(TYPE_NULL);
}

/* How far a call's arguments may be bent to suit a row. Each is tried only if the last fails. */
typedef enum { FIT_STRICT, FIT_TEXT_CONSTANTS, FIT_NUMBERS, FIT_COUNT } Fit;

/* As in Oracle, a function of text prints a number that it gets for a text and drops the fraction
 * of a position, and any function drops a NUMBER's. PostgreSQL's `n / 2` needs that too, since it
 * is a NUMBER here. */
static const Expr *bend_number(Arena *arena, const Function *function, ParameterKind parameter,
                               const Expr *argument)
{
    const bool bends = function->parameters[0] == PARAMETER_TEXT || argument->type.trims_zeros;
    if (!bends || !type_is_number(argument->type) || accepts(parameter, argument->type))
        return argument;
    if (parameter == PARAMETER_INTEGER)
        argument = expr_call(arena, "trunc", argument, NULL);
    else if (parameter != PARAMETER_TEXT)
        return argument;
    return expr_cast(arena, argument, parameter_type(parameter));
}

/* The call with its arguments fitted, or NULL if this row does not take them. */
static Expr *match_row(Arena *arena, const Function *function, const ExprList *arguments, Fit fit)
{
    const size_t count = parameter_count(function);
    if (arguments->count + function->optional_count < count ||
        (arguments->count > count && !function->is_variadic))
        return NULL;
    Expr *call =
        expr_node(arena, EXPR_CALL, type_of(function->result), arguments->items, arguments->count);
    call->function = function;
    for (size_t index = 0; index < arguments->count; index++) {
        const ParameterKind parameter = parameter_at(function, index);
        const Expr **argument = &call->arguments.items[index];
        const Type wanted = type_in_call(parameter, arguments);
        if (wanted.id != parameter_types[parameter])
            return NULL;
        call->type = type_in_zone(call->type, MAX(call->type.zone, wanted.zone));
        Error unreadable;
        if (fit >= FIT_TEXT_CONSTANTS &&
            adapt_text_constant(arena, argument, wanted, 0, &unreadable) != STATUS_OK)
            return NULL;
        if (fit == FIT_NUMBERS)
            *argument = bend_number(arena, function, parameter, *argument);
        if (!accepts(parameter, (*argument)->type))
            return NULL;
        *argument = fit_argument(arena, parameter, wanted, *argument);
    }
    return call;
}

static Expr *match_call(Arena *arena, const Function *first, const ExprList *arguments)
{
    Expr *call = NULL;
    for (Fit fit = FIT_STRICT; fit < FIT_COUNT && call == NULL; fit++)
        for (const Function *row = first; row != NULL && call == NULL;
             row = function_next_overload(row))
            call = match_row(arena, row, arguments, fit);
    return call;
}

Type call_wanted_type(Arena *arena, const char *name, const ExprList *arguments, size_t index,
                      Type peer)
{
    const Expr *call = match_call(arena, function_find(name), arguments);
    if (call == NULL)
        return type_of(TYPE_NULL);
    const ParameterKind parameter = parameter_at(call->function, index);
    if (parameter == PARAMETER_EXACT)
        return type_is_exact_number(peer) && parameter_at(call->function, 1) == parameter
                   ? peer
                   : type_number();
    return parameter == PARAMETER_ANY ? peer : parameter_type(parameter);
}

void function_describe_parameters(const Function *function, Buffer *out)
{
    static const char *const names[] = {[PARAMETER_INTEGER] = "integer",
                                        [PARAMETER_EXACT] = "DECIMAL",
                                        [PARAMETER_DOUBLE] = "DOUBLE",
                                        [PARAMETER_TEXT] = "VARCHAR",
                                        [PARAMETER_PRINTED] = "any",
                                        [PARAMETER_DATE] = "DATE",
                                        [PARAMETER_TIMESTAMP] = "TIMESTAMP",
                                        [PARAMETER_REAL] = "REAL",
                                        [PARAMETER_TIMESTAMPTZ] = "TIMESTAMPTZ",
                                        [PARAMETER_TIME] = "TIME",
                                        [PARAMETER_INTERVAL] = "INTERVAL",
                                        [PARAMETER_MOMENT] = "time",
                                        [PARAMETER_BINARY] = "BYTEA",
                                        [PARAMETER_ARRAY] = "array",
                                        [PARAMETER_ANY] = "any"};
    const size_t count = parameter_count(function);
    buffer_append_string(out, "(");
    for (size_t index = 0; index < count; index++)
        buffer_format(out, index + function->optional_count < count ? "%s%s" : "[%s%s]",
                      index == 0 ? "" : ", ", names[function->parameters[index]]);
    buffer_append_string(out, function->is_variadic ? ", ...)" : ")");
}

static void describe_rows(const Function *first, Buffer *out)
{
    for (const Function *row = first; row != NULL; row = function_next_overload(row)) {
        buffer_append_string(out, row == first ? "" : " or ");
        function_describe_parameters(row, out);
    }
}

static Status refuse_arguments(const Function *first, const ExprList *arguments, int32_t position,
                               Error *err)
{
    Buffer given = {0};
    Buffer taken = {0};
    FOR_EACH (argument, arguments)
        buffer_format(&given, "%s%s", given.length == 0 ? "" : ", ",
                      type_name((*argument)->type).text);
    describe_rows(first, &taken);
    (void)error_at(err, position, SQLSTATE_UNDEFINED_FUNCTION, "%s %s does not take (%s)",
                   isalpha((unsigned char)first->name[0]) ? "function" : "operator", first->name,
                   buffer_string(&given));
    (void)error_hint(err, "It takes %s.", buffer_string(&taken));
    buffer_destroy(&given);
    buffer_destroy(&taken);
    return STATUS_FAILED;
}

Status build_call(Arena *arena, const char *name, const ExprList *arguments, int32_t position,
                  const Expr **out, Error *err)
{
    const Function *first = function_find(name);
    if (first == NULL)
        return error_at(err, position, SQLSTATE_UNDEFINED_FUNCTION,
                        "function \"%s\" does not exist", name);
    Expr *call = match_call(arena, first, arguments);
    if (call == NULL)
        return refuse_arguments(first, arguments, position, err);

    Resolution resolution = {.arena = arena, .call = call, .position = position};
    if (call->function->resolve != NULL)
        TRY(call->function->resolve(&resolution, err));
    *out = resolution.replacement != NULL ? resolution.replacement : expr_simplify(arena, call);
    return STATUS_OK;
}

const Expr *expr_call(Arena *arena, const char *name, const Expr *first, const Expr *second)
{
    const ExprList arguments = {(const Expr *[]){first, second}, second == NULL ? 1 : 2, 2};
    const Expr *built = NULL;
    Error err;
    expect_built(build_call(arena, name, &arguments, 0, &built, &err), &err);
    return built;
}
