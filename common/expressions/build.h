/* build.h: makes expressions. These constructors do all type checking and coercion, and fold what
 * is constant unless that fails, so the result may be of another kind than the one asked for.
 *
 * `position` is where in the statement an error points. A text constant that meets a number, a
 * time or a boolean is converted to that type. Argument lists are copied. */
#pragma once
#include "common/expressions/expr.h"
#include "common/types/type_rules.h"

/* Constructors that cannot fail. Conditions given to them are BOOLEAN already. */

/* Text is copied. */
RETURNS_NONNULL const Expr *expr_constant(Arena *arena, Type type, Value value);
RETURNS_NONNULL const Expr *expr_null(Arena *arena, Type type);
RETURNS_NONNULL const Expr *expr_boolean(Arena *arena, bool value);
/* An INTEGER if it fits, else a BIGINT. */
RETURNS_NONNULL const Expr *expr_integer(Arena *arena, int64_t value);
RETURNS_NONNULL const Expr *expr_text(Arena *arena, Text text);
RETURNS_NONNULL const Expr *expr_column(Arena *arena, ColumnId column, Type type);
RETURNS_NONNULL const Expr *expr_is_null(Arena *arena, const Expr *argument);
/* Pushes the negation into comparisons, AND, OR and NOT. */
RETURNS_NONNULL const Expr *expr_not(Arena *arena, const Expr *condition);
/* `kind` is EXPR_AND or EXPR_OR. Flattens, and takes any number of conditions, even none. */
RETURNS_NONNULL const Expr *expr_connect(Arena *arena, ExprKind kind, const ExprList *conditions);
RETURNS_NONNULL const Expr *expr_and(Arena *arena, const Expr *left, const Expr *right);
RETURNS_NONNULL const Expr *expr_or(Arena *arena, const Expr *left, const Expr *right);

/* As their build_ namesakes, for callers who know that the types suit. */
RETURNS_NONNULL const Expr *expr_cast(Arena *arena, const Expr *argument, Type type);
RETURNS_NONNULL const Expr *expr_compare(Arena *arena, Comparison comparison, const Expr *left,
                                         const Expr *right);
/* CASE WHEN condition THEN result ELSE otherwise END. */
RETURNS_NONNULL const Expr *expr_if(Arena *arena, const Expr *condition, const Expr *result,
                                    const Expr *otherwise);
RETURNS_NONNULL const Expr *expr_coalesce(Arena *arena, const Expr *first, const Expr *second);
RETURNS_NONNULL const Expr *expr_in_list(Arena *arena, const Expr *value, const ExprList *items);
/* `second` is NULL for a function of one argument. */
RETURNS_NONNULL const Expr *expr_call(Arena *arena, const char *name, const Expr *first,
                                      const Expr *second);

/* The comparison that holds with the sides exchanged, and the one that holds when this is false. */
Comparison comparison_mirror(Comparison comparison);
Comparison comparison_negate(Comparison comparison);

/* Constructors that check. */

/* Gives the argument itself if it has the type already. A constant that does not convert stays a
 * cast, and fails if a row reaches it. */
MUST_CHECK Status build_cast(Arena *arena, const Expr *argument, Type type, CastContext context,
                             int32_t position, const Expr **out, Error *err);

/* The argument as a BOOLEAN. `clause` names what needs one, such as "WHERE" or "AND". */
MUST_CHECK Status build_condition(Arena *arena, const Expr *argument, const char *clause,
                                  int32_t position, const Expr **out, Error *err);

/* A lone constant ends up on the right. */
MUST_CHECK Status build_compare(Arena *arena, Comparison comparison, const Expr *left,
                                const Expr *right, int32_t position, const Expr **out, Error *err);

/* Brings both to one class and scale, in place, as the keys of a join need. The results are good
 * only for comparing with each other. */
MUST_CHECK Status build_comparable(Arena *arena, const Expr **left, const Expr **right,
                                   int32_t position, Error *err);

/* Casts all to their common type, in place. `construct` names what needs one, such as "UNION". */
MUST_CHECK Status build_common_type(Arena *arena, const Expr **exprs, size_t count,
                                    const char *construct, int32_t position, Error *err);

/* Condition, result, ..., and an ELSE result if the count is odd. */
MUST_CHECK Status build_case(Arena *arena, const ExprList *arguments, int32_t position,
                             const Expr **out, Error *err);
MUST_CHECK Status build_coalesce(Arena *arena, const ExprList *arguments, int32_t position,
                                 const Expr **out, Error *err);
/* value IN (items). The items may be any expressions. */
MUST_CHECK Status build_in_list(Arena *arena, const Expr *value, const ExprList *items,
                                int32_t position, const Expr **out, Error *err);

/* A function of the registry, by its name in any case. The operators are "+", "-", "*", "/", "%",
 * "negate", "||", and "like" and "ilike", whose optional third argument is the escape. */
MUST_CHECK Status build_call(Arena *arena, const char *name, const ExprList *arguments,
                             int32_t position, const Expr **out, Error *err);
/* The type that suits an argument which is a NULL text constant, where the others have the type
 * `peer` in common. TYPE_NULL if the call does not settle one. */
Type call_wanted_type(Arena *arena, const char *name, const ExprList *arguments, size_t index,
                      Type peer);
