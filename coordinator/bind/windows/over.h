/* over.h: one call with OVER, as it is being bound. */
#pragma once
#include "coordinator/bind/windows/frame.h"

typedef struct WindowFunction WindowFunction;

typedef struct Over {
    Binder *binder;
    Scope *scope;
    Scope operand_scope;            /* where no window function may stand */
    AstExpr call;                   /* without the window's expressions among its arguments */
    const WindowFunction *function; /* NULL for an aggregate */
    BoundWindow window;
} Over;

/* A call with the window's frame, if the kind has one. Either expression may be NULL. */
WindowCall over_make_call(const Over *over, WindowStep *step, WindowKind kind, const Expr *argument,
                          const Expr *number);

/* In aggregates.c. */
MUST_CHECK Status bind_aggregate_over(Over *over, const Expr **out);
