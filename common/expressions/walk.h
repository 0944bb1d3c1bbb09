/* walk.h: questions about expression trees, and rewriting them. */
#pragma once
#include "common/buffer.h"
#include "common/expressions/expr.h"

/* By structure. Equal expressions hash alike. */
bool expr_equal(const Expr *left, const Expr *right);
uint64_t expr_hash(const Expr *expr);

/* Whether it is the constant TRUE, and whether it is a constant that is FALSE or NULL. */
bool expr_is_true(const Expr *expr);
bool expr_is_never_true(const Expr *expr);

/* Appends the columns that it uses and that the list lacks. */
void expr_collect_columns(Arena *arena, const Expr *expr, ColumnList *columns);
bool expr_has_columns(const Expr *expr);
bool expr_uses_any(const Expr *expr, const ColumnList *columns);
bool expr_uses_only(const Expr *expr, const ColumnList *columns);

/* Appends the terms of an AND, less any TRUE. Anything else is one term. */
void expr_split_conjuncts(Arena *arena, const Expr *condition, ExprList *conjuncts);

/* Gives what replaces a node, which must have its class and scale, or NULL to look inside it. */
typedef const Expr *ExprRewriter(void *context, const Expr *expr);

/* Works from the top down. Nodes that do not change are shared. The others are folded, as what
 * build.h gives is: what is constant is computed, and the terms and branches that constants settle
 * are dropped. A part that fails is left as it is, since no row may reach it. */
RETURNS_NONNULL const Expr *expr_rewrite(Arena *arena, const Expr *expr, ExprRewriter *rewriter,
                                         void *context);
/* Replaces columns->items[i] by replacements->items[i]. */
RETURNS_NONNULL const Expr *expr_substitute(Arena *arena, const Expr *expr,
                                            const ColumnList *columns,
                                            const ExprList *replacements);
RETURNS_NONNULL const Expr *expr_replace_column(Arena *arena, const Expr *expr, ColumnId column,
                                                const Expr *replacement);

/* These three answer on the safe side when they cannot tell. */

/* Whether it is NULL whenever all of `columns` are. */
bool expr_is_strict(const Expr *expr, const ColumnList *columns);
/* Whether the condition is never true when all of `columns` are NULL. */
bool expr_rejects_nulls(const Expr *condition, const ColumnList *columns);

typedef bool ColumnTest(void *context, ColumnId column);
bool expr_may_be_null(const Expr *expr, ColumnTest *column_may_be_null, void *context);

typedef void ColumnPrinter(void *context, ColumnId column, Buffer *out);
/* Appends the expression as SQL, for people. Long IN lists are cut short. */
void expr_print(const Expr *expr, ColumnPrinter *print_column, void *context, Buffer *out);

/* Whether it has a call that must run exactly once for each row. */
bool expr_is_volatile(const Expr *expr);
