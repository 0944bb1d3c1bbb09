/* describe.h: DESCRIBE, a query with a row for each column of another. */
#pragma once
#include "coordinator/bind/scope.h"

MUST_CHECK Status bind_description(Binder *binder, Scope *parent, const AstQuery *described,
                                   Relation *out);
