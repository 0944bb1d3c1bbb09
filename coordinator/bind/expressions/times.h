/* times.h: what dates, times and intervals need of the binder: the statement's clock, the
 * session's zone, and syntax of their own. */
#pragma once
#include "coordinator/bind/scope.h"

MUST_CHECK Status bind_interval(Binder *binder, Scope *scope, const AstExpr *tree,
                                const Expr **out);

/* Whether the call is one that bind_time_call has to write out. */
bool is_time_call(const AstExpr *tree);
MUST_CHECK Status bind_time_call(Binder *binder, Scope *scope, const AstExpr *tree,
                                 const Expr **out);

/* A TIMESTAMPTZ is cast to one that shows the session's zone. Anything else stays as it is. */
RETURNS_NONNULL const Expr *in_session_zone(Binder *binder, const Expr *value);

/* Makes the finished plan group and sort intervals by their lengths. In interval_keys.c. */
void key_intervals_by_span(Binder *binder);
/* A key that tells apart even equal intervals, which may still give different results; and the
 * value of that type which it stands for. Other types are their own keys. */
RETURNS_NONNULL const Expr *exact_key(Binder *binder, const Expr *value);
RETURNS_NONNULL const Expr *from_exact_key(Binder *binder, const Expr *key, Type type);
