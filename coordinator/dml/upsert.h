/* upsert.h: binds INSERT ... ON CONFLICT, as a MERGE of the rows that it proposes. */
#pragma once
#include "coordinator/bind/binding.h"

MUST_CHECK Status bind_upsert(Binder *binder, const AstStatement *tree, BoundStatement *out);
