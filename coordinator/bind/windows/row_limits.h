/* row_limits.h: clauses that keep rows by their rank. */
#pragma once
#include "coordinator/bind/scope.h"

/* DISTINCT ON: of the rows that agree on `columns`, the first in `order`. */
RETURNS_NONNULL PlanNode *keep_first_rows(Binder *binder, PlanNode *input,
                                          const ColumnList *columns, const SortKeyList *order);

/* For FETCH with TIES or PERCENT: drops the rows after the last that is fetched, and leaves in
 * *limit what a plain limit must still do. It comes with the offset, and with any count of rows. */
MUST_CHECK Status bind_fetch_by_rank(Binder *binder, Scope *parent, const AstLimit *tree,
                                     LimitNode *limit, PlanNode **node);
