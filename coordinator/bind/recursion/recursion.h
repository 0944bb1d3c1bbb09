/* recursion.h: WITH queries that read their own rows. */
#pragma once
#include "coordinator/bind/scope.h"

/* What the name of such a query stands for within its step: the rows of the last round. */
struct WorkingTable {
    ColumnId recursion;
    size_t reader_count;
};

/* Whether the query's mentions of its own name mean itself. Without RECURSIVE, as Oracle writes it,
 * they do if there is nothing else of that name. */
bool is_recursive(Binder *binder, const Scope *scope, const AstWith *tree);

MUST_CHECK Status bind_recursion(Binder *binder, Scope *scope, const AstWith *tree, Relation *out);
