/* copy_options.h: the file and options of COPY, in either direction. */
#pragma once
#include "coordinator/bind/binding.h"

/* Fills in out->path and out->csv. */
MUST_CHECK Status bind_copy_options(Binder *binder, const AstStatement *tree, BoundStatement *out);
