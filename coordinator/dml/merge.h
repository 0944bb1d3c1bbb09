/* merge.h: binds MERGE. */
#pragma once
#include "coordinator/bind/scope.h"

/* `outer` may hold the source as a common table, or be NULL. */
MUST_CHECK Status bind_merge(Binder *binder, Scope *outer, const AstStatement *tree,
                             BoundStatement *out);
