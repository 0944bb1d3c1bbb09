/* update.h: binds UPDATE and DELETE. */
#pragma once
#include "coordinator/bind/binding.h"

MUST_CHECK Status bind_update(Binder *binder, const AstStatement *tree, BoundStatement *out);
MUST_CHECK Status bind_delete(Binder *binder, const AstStatement *tree, BoundStatement *out);
