/* suggestions.h: errors for unknown names, with the known name that is nearest. */
#pragma once
#include "common/spelling.h"
#include "coordinator/bind/scope.h"

void offer_catalog_names(Binder *binder, CatalogNames kind, Suggestion *suggestion);

/* `scope` has the queries of WITH, and may be NULL. */
MUST_CHECK Status refuse_unknown_table(Binder *binder, const Scope *scope, const char *name,
                                       int32_t position);
/* `has_table` says whether the reference's qualifier, if it has one, is in scope. */
MUST_CHECK Status refuse_unknown_column(Binder *binder, const Scope *scope,
                                        const AstExpr *reference, bool has_table);
