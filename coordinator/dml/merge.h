/* merge.h: binds MERGE. */
#pragma once
#include "coordinator/bind/binding.h"

MUST_CHECK Status bind_merge(Binder *binder, const AstStatement *tree, BoundStatement *out);
