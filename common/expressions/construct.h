/* construct.h: what this folder's constructors share. Other folders use build.h. */
#pragma once
#include "common/expressions/build.h"

/* A node with a copy of the arguments, neither checked nor folded. */
RETURNS_NONNULL Expr *expr_node(Arena *arena, ExprKind kind, Type type,
                                const Expr *const *arguments, size_t count);

/* Folds one node whose arguments are folded already. */
RETURNS_NONNULL const Expr *expr_simplify(Arena *arena, const Expr *expr);

/* Equality and a hash that leave out the arguments. */
bool expr_same_operation(const Expr *left, const Expr *right);
uint64_t expr_operation_hash(const Expr *expr);

static inline const Expr *expr_argument(const Expr *expr, size_t index)
{
    assert(expr->arguments.items != NULL && index < expr->arguments.count);
    return expr->arguments.items[index];
}

static inline bool expr_is_null_constant(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && expr->value.is_null;
}

/* Whether it is a constant other than NULL. */
static inline bool expr_is_value(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && !expr->value.is_null;
}

static inline bool expr_is_text_constant(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && expr->type.id == TYPE_TEXT;
}

/* Whether the argument at `index` of a CASE is one of its results. */
static inline bool case_is_result(const Expr *expr, size_t index)
{
    return index % 2 == 1 || index + 1 == expr->arguments.count;
}

bool expr_is_volatile_call(const Expr *expr);

/* Whether the node is NULL exactly where one of its arguments is. */
bool expr_passes_nulls(const Expr *expr);

/* Whether the node itself, apart from its arguments, could raise an error. */
bool expr_operation_can_fail(const Expr *expr);

/* The integers that an expression of CLASS_EXACT may give, by its type or its constant value. */
void expr_range(const Expr *expr, Int128 *min, Int128 *max);

/* An exact number at a scale no smaller than its own. */
RETURNS_NONNULL const Expr *expr_at_scale(Arena *arena, const Expr *number, unsigned scale);

/* If *expr is a text constant, reads it as a value of the same family as `peer`, in the type that
 * keeps all that it says. */
MUST_CHECK Status adapt_text_constant(Arena *arena, const Expr **expr, Type peer, int32_t position,
                                      Error *err);

/* For the constructors that cannot fail: a failure there is a bug, so this aborts. */
void expect_built(Status status, const Error *err);

/* Whether it holds of a left side that is below, equal to or above the right, as `order` is to 0.
 */
bool comparison_holds(Comparison comparison, int order);

/* The index of an IN list's first constant that is at least `value`, or the argument count. */
size_t in_list_search(const Expr *in_list, Value value);
