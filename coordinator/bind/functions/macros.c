#include "coordinator/bind/functions/macros.h"

#include "common/expressions/construct.h"
#include "coordinator/bind/expressions/parameters.h"
#include "coordinator/bind/functions/function_list.h"

static Status expand_coalesce(Binder *binder, const ExprList *arguments, int32_t position,
                              const Expr **out)
{
    infer_among(binder, arguments->items, arguments->count);
    return build_coalesce(binder->arena, arguments, position, out, binder->err);
}

/* Oracle converts later values to the type of the first, which matters where that is text. */
static const Expr *as_text_like(Arena *arena, const Expr *first, const Expr *value)
{
    const bool converts = first->type.id == TYPE_TEXT && type_is_number(value->type);
    return converts ? expr_cast(arena, value, type_of(TYPE_TEXT)) : value;
}

static Status expand_nvl(Binder *binder, const ExprList *arguments, int32_t position,
                         const Expr **out)
{
    arguments->items[1] = as_text_like(binder->arena, arguments->items[0], arguments->items[1]);
    return expand_coalesce(binder, arguments, position, out);
}

static Status expand_nullif(Binder *binder, const ExprList *arguments, int32_t position,
                            const Expr **out)
{
    const Expr *value = arguments->items[0];
    const Expr *is_equal;
    infer_among(binder, arguments->items, arguments->count);
    TRY(charge_expr(binder, value, 1, position));
    TRY(build_compare(binder->arena, COMPARE_EQUAL, value, arguments->items[1], position, &is_equal,
                      binder->err));
    *out = expr_if(binder->arena, is_equal, expr_null(binder->arena, value->type), value);
    return STATUS_OK;
}

static Status expand_extract(Binder *binder, const ExprList *arguments, int32_t position,
                             const Expr **out)
{
    infer_in_call(binder, "date_part", arguments);
    return build_call(binder->arena, "date_part", arguments, position, out, binder->err);
}

/* Oracle's DECODE, in which NULL matches NULL. */
static Status expand_decode(Binder *binder, const ExprList *arguments, int32_t position,
                            const Expr **out)
{
    const Expr *value = arguments->items[0];
    TRY(charge_expr(binder, value, arguments->count / 2, position));
    ExprList parts = {0};
    for (size_t index = 1; index < arguments->count; index++) {
        const Expr *part = arguments->items[index];
        if (index % 2 == 1 && index + 1 < arguments->count) {
            infer_among(binder, (const Expr *[]){value, part}, 2);
            const Comparison comparison =
                expr_is_value(part) ? COMPARE_EQUAL : COMPARE_NOT_DISTINCT;
            TRY(build_compare(binder->arena, comparison, value, part, position, &part,
                              binder->err));
        } else {
            part = as_text_like(binder->arena, arguments->items[2], part);
        }
        LIST_APPEND(binder->arena, &parts, part);
    }
    return build_case(binder->arena, &parts, position, out, binder->err);
}

static Status expand_null_count(Binder *binder, const ExprList *arguments, int32_t position,
                                const Expr **out)
{
    Arena *arena = binder->arena;
    ExprList marks = {0};
    FOR_EACH (argument, arguments)
        LIST_APPEND(arena, &marks,
                    expr_if(arena, expr_is_null(arena, *argument), expr_text(arena, text_of("x")),
                            expr_text(arena, text_of(""))));
    /* Unlike a sum, this is no deeper for more arguments. */
    TRY(build_call(arena, "concat", &marks, position, out, binder->err));
    *out = expr_call(arena, "strlen", *out, NULL);
    return STATUS_OK;
}

static Status expand_value_count(Binder *binder, const ExprList *arguments, int32_t position,
                                 const Expr **out)
{
    TRY(expand_null_count(binder, arguments, position, out));
    *out =
        expr_call(binder->arena, "-", expr_integer(binder->arena, (int64_t)arguments->count), *out);
    return STATUS_OK;
}

static Status expand_array(Binder *binder, const ExprList *arguments, int32_t position,
                           const Expr **out)
{
    infer_among(binder, arguments->items, arguments->count);
    return build_call(binder->arena, "$array", arguments, position, out, binder->err);
}

static Status expand_symmetric_range(Binder *binder, const ExprList *arguments, int32_t position,
                                     const Expr **out)
{
    Arena *arena = binder->arena;
    const Expr *const *items = arguments->items;
    infer_among(binder, arguments->items, arguments->count);
    FOR_EACH (argument, arguments)
        TRY(charge_expr(binder, *argument, 3, position));
    ExprList ranges = {0};
    for (size_t low = 1; low <= 2; low++) {
        const Expr *above;
        const Expr *below;
        TRY(build_compare(arena, COMPARE_GREATER_EQUAL, items[0], items[low], position, &above,
                          binder->err));
        TRY(build_compare(arena, COMPARE_LESS_EQUAL, items[0], items[3 - low], position, &below,
                          binder->err));
        LIST_APPEND(arena, &ranges, expr_and(arena, above, below));
    }
    *out = expr_connect(arena, EXPR_OR, &ranges);
    return STATUS_OK;
}

/* Takes the operator's name, whether all must match, the text and its patterns. */
static Status expand_patterns(Binder *binder, const ExprList *arguments, int32_t position,
                              const Expr **out)
{
    enum { OPERATOR, IS_ALL, VALUE, FIRST_PATTERN };
    const Expr *const *items = arguments->items;
    const Text like = items[OPERATOR]->value.text;
    const char *name = arena_string(binder->arena, like.bytes, like.length);
    TRY(charge_expr(binder, items[VALUE], arguments->count, position));
    ExprList matches = {0};
    for (size_t index = FIRST_PATTERN; index < arguments->count; index++) {
        const ExprList pair = {(const Expr *[]){items[VALUE], items[index]}, .count = 2};
        infer_in_call(binder, name, &pair);
        TRY(build_call(binder->arena, name, &pair, position, out, binder->err));
        LIST_APPEND(binder->arena, &matches, *out);
    }
    *out = expr_connect(binder->arena, expr_is_true(items[IS_ALL]) ? EXPR_AND : EXPR_OR, &matches);
    return STATUS_OK;
}

static const Macro macros[] = {
    {"decode", 3, SIZE_MAX, expand_decode, "Conditions", "(x, match, result, ... [, otherwise])",
     "The result that follows the first match for `x`. NULL matches NULL."},
    {"coalesce", 1, SIZE_MAX, expand_coalesce, "Conditions", "(x, ...)",
     "The first argument that is not NULL."},
    {"extract", 2, 2, expand_extract, "Dates and times", "(field FROM time)", "`date_part`."},
    {"ifnull", 2, 2, expand_coalesce, "Conditions", "(x, y)", "`coalesce` of two."},
    {"nullif", 2, 2, expand_nullif, "Conditions", "(x, y)", "NULL where they are equal, else `x`."},
    {"nvl", 2, 2, expand_nvl, "Conditions", "(x, y)",
     "`coalesce` of two. After text, a number becomes text."},
    {"num_nulls", 1, SIZE_MAX, expand_null_count, "Conditions", "(x, ...)",
     "How many arguments are NULL."},
    {"num_nonnulls", 1, SIZE_MAX, expand_value_count, "Conditions", "(x, ...)",
     "How many are not."},
    {"list_value", 0, SIZE_MAX, expand_array, "Arrays", "(x, ...)", "`[x, ...]`."},
    {"$between_symmetric", 3, 3, .expand = expand_symmetric_range},
    {"$like_several", 3, SIZE_MAX, .expand = expand_patterns},
};

void list_macros(Arena *arena, FunctionEntryList *out)
{
    for (const Macro *macro = macros; macro < macros + COUNT_OF(macros); macro++)
        if (macro->summary != NULL)
            LIST_APPEND(
                arena, out,
                (FunctionEntry){macro->family, macro->name, macro->parameters, macro->summary});
}

bool quotes_internal_name(const AstExpr *call)
{
    /* Only the grammar's own calls have another label than their name. */
    return call->call.label != NULL && call->call.label[0] == '$';
}

const Macro *find_macro(const AstExpr *call)
{
    if (quotes_internal_name(call))
        return NULL;
    for (const Macro *macro = macros; macro < macros + COUNT_OF(macros); macro++)
        if (strcmp(call->name.text, macro->name) == 0 &&
            call->arguments.count >= macro->min_arguments &&
            call->arguments.count <= macro->max_arguments)
            return macro;
    return NULL;
}

bool macro_is_lazy(const Macro *macro)
{
    return macro->expand == expand_coalesce || macro->expand == expand_nvl;
}
