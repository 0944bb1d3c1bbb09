/* Functions that stand for other expressions, so that arguments are computed only where needed. */
#include "common/expressions/call.h"

static Status resolve_if(Resolution *resolution, Error *err)
{
    return build_case(resolution->arena, &resolution->call->arguments, resolution->position,
                      &resolution->replacement, err);
}

static Status resolve_if_not_null(Resolution *resolution, Error *err)
{
    const Expr **tested = resolution->call->arguments.items;
    *tested = expr_not(resolution->arena, expr_is_null(resolution->arena, *tested));
    return resolve_if(resolution, err);
}

static Status resolve_not_true(Resolution *resolution, Error *err)
{
    Arena *arena = resolution->arena;
    const Expr *condition;
    TRY(build_condition(arena, expr_argument(resolution->call, 0), "lnnvl", resolution->position,
                        &condition, err));
    resolution->replacement =
        expr_compare(arena, COMPARE_DISTINCT, condition, expr_boolean(arena, true));
    return STATUS_OK;
}

static Status resolve_type_name(Resolution *resolution, Error *err)
{
    (void)err;
    const TypeName name = type_name(expr_argument(resolution->call, 0)->type);
    resolution->replacement = expr_text(resolution->arena, text_of(name.text));
    return STATUS_OK;
}

#define THREE_OF_ANY .parameters = {PARAMETER_ANY, PARAMETER_ANY, PARAMETER_ANY}

static const Function rows[] = {
    {"if", "iff", THREE_OF_ANY, .resolve = resolve_if,
     .summary = "The second argument where the first is true, else the third."},
    {"nvl2", THREE_OF_ANY, .resolve = resolve_if_not_null,
     .summary = "The second argument where the first is not NULL, else the third."},
    {"lnnvl", .parameters = {PARAMETER_ANY}, .resolve = resolve_not_true,
     .summary = "Whether a condition is false or NULL."},
    {"typeof", .parameters = {PARAMETER_ANY}, .resolve = resolve_type_name,
     .summary = "The name of the argument's type."},
};

const FunctionFamily conditional_functions = {rows, COUNT_OF(rows)};
