/* Constant folding, and the rewriting that calls for it. */
#include "common/expressions/construct.h"
#include "common/expressions/evaluator.h"
#include "common/expressions/walk.h"
#include "common/types/cast.h"

static const Expr *with_arguments(Arena *arena, const Expr *expr, ExprList arguments)
{
    Expr *copy = arena_copy(arena, expr, sizeof *expr);
    copy->arguments = arguments;
    return copy;
}

static const Expr *simplify_connective(Arena *arena, const Expr *expr)
{
    const bool deciding_value = expr->kind == EXPR_OR;
    ExprList terms = {0};
    const Expr *unknown = NULL;
    FOR_EACH (argument, &expr->arguments) {
        const Expr *term = *argument;
        if (term->kind == expr->kind)
            LIST_EXTEND(arena, &terms, &term->arguments);
        else if (term->kind != EXPR_CONSTANT)
            LIST_APPEND(arena, &terms, term);
        else if (term->value.is_null)
            unknown = expr_null(arena, expr->type);
        else if (term->value.exact == deciding_value)
            return term;
    }
    if (unknown != NULL)
        LIST_APPEND(arena, &terms, unknown);
    if (terms.count == 0)
        return expr_boolean(arena, !deciding_value);
    return terms.count == 1 ? terms.items[0] : with_arguments(arena, expr, terms);
}

static const Expr *simplify_case(Arena *arena, const Expr *expr)
{
    ExprList kept = {0};
    size_t index = 0;
    for (; index + 1 < expr->arguments.count && !expr_is_true(expr_argument(expr, index));
         index += 2)
        if (!expr_is_never_true(expr_argument(expr, index))) {
            LIST_APPEND(arena, &kept, expr_argument(expr, index));
            LIST_APPEND(arena, &kept, expr_argument(expr, index + 1));
        }
    const Expr *otherwise = expr_argument(expr, case_is_result(expr, index) ? index : index + 1);
    LIST_APPEND(arena, &kept, otherwise);
    return kept.count == 1 ? otherwise : with_arguments(arena, expr, kept);
}

static const Expr *simplify_coalesce(Arena *arena, const Expr *expr)
{
    ExprList kept = {0};
    FOR_EACH (argument, &expr->arguments) {
        if (!expr_is_null_constant(*argument))
            LIST_APPEND(arena, &kept, *argument);
        if (expr_is_value(*argument))
            break;
    }
    if (kept.count == 0)
        return expr_null(arena, expr->type);
    return kept.count == 1 ? kept.items[0] : with_arguments(arena, expr, kept);
}

static const Expr *simplify_not(Arena *arena, const Expr *expr)
{
    const Expr *inner = expr_argument(expr, 0);
    if (inner->kind == EXPR_NOT)
        return expr_argument(inner, 0);
    if (inner->kind == EXPR_COMPARE) {
        Expr *negated = arena_copy(arena, inner, sizeof *inner);
        negated->comparison = comparison_negate(inner->comparison);
        return negated;
    }
    if (inner->kind != EXPR_AND && inner->kind != EXPR_OR)
        return expr;
    ExprList terms = {0};
    FOR_EACH (term, &inner->arguments)
        LIST_APPEND(arena, &terms, expr_not(arena, *term));
    return expr_connect(arena, inner->kind == EXPR_AND ? EXPR_OR : EXPR_AND, &terms);
}

static const Expr *simplify_compare(Arena *arena, const Expr *expr)
{
    const Expr *left = expr_argument(expr, 0);
    const Expr *right = expr_argument(expr, 1);
    if (left->kind == EXPR_CONSTANT)
        return expr_compare(arena, expr->comparison, left, right);
    if (!expr_is_null_constant(right))
        return expr;
    const Expr *is_null = expr_is_null(arena, left);
    return expr->comparison == COMPARE_DISTINCT ? expr_not(arena, is_null) : is_null;
}

static const Expr *compute(Arena *arena, const Expr *expr)
{
    const Expr *first = expr->kind == EXPR_CAST ? expr_argument(expr, 0) : NULL;
    Value value;
    Error deferred;
    const Status status = first != NULL
                              ? cast_value(arena, first->type, expr->type, expr->is_assignment,
                                           first->value, &value, &deferred)
                              : evaluate_constant(arena, expr, &value, &deferred);
    return status == STATUS_OK ? expr_constant(arena, expr->type, value) : expr;
}

static const Expr *simplify_operation(Arena *arena, const Expr *expr)
{
    bool is_constant = !expr_is_volatile_call(expr);
    FOR_EACH (argument, &expr->arguments) {
        if (expr_is_null_constant(*argument) && expr_passes_nulls(expr))
            return expr_null(arena, expr->type);
        is_constant = is_constant && (*argument)->kind == EXPR_CONSTANT;
    }
    if (is_constant)
        return compute(arena, expr);
    if (expr->kind == EXPR_NOT)
        return simplify_not(arena, expr);
    return expr->kind == EXPR_COMPARE ? simplify_compare(arena, expr) : expr;
}

const Expr *expr_simplify(Arena *arena, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
    case EXPR_COLUMN:
        return expr;
    case EXPR_AND:
    case EXPR_OR:
        return simplify_connective(arena, expr);
    case EXPR_CASE:
        return simplify_case(arena, expr);
    case EXPR_COALESCE:
        return simplify_coalesce(arena, expr);
    default:
        return simplify_operation(arena, expr);
    }
}

const Expr *expr_rewrite(Arena *arena, const Expr *expr, ExprRewriter *rewriter, void *context)
{
    const Expr *replacement = rewriter(context, expr);
    if (replacement != NULL)
        return replacement;
    ExprList changed = {0};
    for (size_t index = 0; index < expr->arguments.count; index++) {
        const Expr *argument = expr_rewrite(arena, expr_argument(expr, index), rewriter, context);
        if (argument != expr_argument(expr, index) && changed.count == 0)
            LIST_EXTEND(arena, &changed, &expr->arguments);
        if (changed.count > 0)
            changed.items[index] = argument;
    }
    return changed.count == 0 ? expr : expr_simplify(arena, with_arguments(arena, expr, changed));
}

typedef struct Substitution {
    const ColumnList *columns;
    const ExprList *replacements;
} Substitution;

static const Expr *substitute_column(void *context, const Expr *expr)
{
    const Substitution *substitution = context;
    if (expr->kind != EXPR_COLUMN)
        return NULL;
    const size_t position = column_position(substitution->columns, expr->column);
    return position == SIZE_MAX ? NULL : substitution->replacements->items[position];
}

const Expr *expr_substitute(Arena *arena, const Expr *expr, const ColumnList *columns,
                            const ExprList *replacements)
{
    return expr_rewrite(arena, expr, substitute_column, &(Substitution){columns, replacements});
}

const Expr *expr_replace_column(Arena *arena, const Expr *expr, ColumnId column,
                                const Expr *replacement)
{
    return expr_substitute(arena, expr, &(ColumnList){&column, 1, 1},
                           &(ExprList){&replacement, 1, 1});
}
