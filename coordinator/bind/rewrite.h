/* rewrite.h: the plan that writes stored rows anew, with their ids. */
#pragma once
#include "coordinator/bind/binding.h"

/* A CustomBinder. `rows` is a Table, or one of its indexes, whose entries it then sorts. */
MUST_CHECK Status bind_rewrite(Binder *binder, const void *rows, BoundStatement *out);
