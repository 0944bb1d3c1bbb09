/* catalog_lookup.h: an expression that looks a key up in a system view. The view's rows are written
 * into the expression, so it needs no join, and a constant key gives a constant. */
#pragma once
#include "coordinator/bind/binding.h"

typedef struct CatalogLookup {
    const char *view, *key_column, *value_column;
} CatalogLookup;

/* The value of the first row that has the key, or NULL. */
MUST_CHECK Status catalog_lookup(Binder *binder, CatalogLookup lookup, const Expr *key,
                                 int32_t position, const Expr **out);
