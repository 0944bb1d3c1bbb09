/* sources.h: files as the rows of a query or of COPY FROM, whatever their format. */
#pragma once
#include "coordinator/bind/binding.h"

/* Whether the call is that of FROM 'x', or of a function such as read_csv. */
bool is_file_call(const AstExpr *call);
MUST_CHECK Status bind_file_call(Binder *binder, const AstTable *tree, Relation *out);

typedef struct CopiedRows {
    PlanNode *node;
    const Expr **values; /* one per target, of its type; NULL where the files have no such column */
} CopiedRows;

MUST_CHECK Status bind_copied_rows(Binder *binder, const AstStatement *tree,
                                   const TableColumnList *targets, CopiedRows *out);
