/* steps.h: the window steps of one SELECT. Calls with the same PARTITION BY and ORDER BY share a
 * step, which is a projection of their operands with a PLAN_WINDOW above it. */
#pragma once
#include "coordinator/bind/scope.h"

/* The columns of `keys` are unset until there is a step. */
typedef struct WindowKeys {
    ExprList values;
    SortKeyList keys;
    size_t partition_count;
} WindowKeys;

typedef struct WindowStep {
    WindowKeys keys;
    PlanNode *project, *window;
    /* Where each call is an aggregate of its whole partition, `top` is a projection of their
     * results. `totals` defines the same columns without a sort, as a projection over a
     * PLAN_AGGREGATE. Otherwise `top` is the window, and `totals` NULL. */
    PlanNode *top, *totals;
    const AstExpr *needs_totals; /* a call that no PLAN_WINDOW can compute, or NULL */
} WindowStep;

struct Windows {
    const AstWindowList *definitions;
    LIST(WindowStep *) steps;
    /* Earlier steps lie below a subquery's join, and cannot read its columns. */
    size_t first_open;
};

/* Finds a step, or puts one on scope->rows. Its operands must be bound first. */
MUST_CHECK Status window_step_for(Binder *binder, Scope *scope, const WindowKeys *keys,
                                  bool takes_totals, int32_t position, WindowStep **out);
/* `value` may be NULL. Integer constants stay constants if `may_be_constant`. */
WindowOperand window_step_operand(Binder *binder, WindowStep *step, const Expr *value,
                                  bool may_be_constant);

/* The first `partition_count` keys are those of the partition. */
RETURNS_NONNULL PlanNode *make_window(Binder *binder, PlanNode *input, SortKeyList keys,
                                      size_t partition_count);
/* Reuses an equal call, if the node has one. */
RETURNS_NONNULL const Expr *add_window_call(Binder *binder, PlanNode *window, WindowCall call,
                                            Type type);
/* Numbers or ranks the node's rows. */
RETURNS_NONNULL const Expr *add_rank(Binder *binder, PlanNode *window, WindowKind kind);

/* Once nothing below them will change: turns steps with totals into joins. */
MUST_CHECK Status windows_finish(Binder *binder, const Windows *windows);
