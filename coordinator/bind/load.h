/* load.h: the statements that fill a table. They set the plan's root. */
#pragma once
#include "coordinator/bind/scope.h"

MUST_CHECK Status bind_insert(Binder *binder, const AstStatement *tree, BoundStatement *out);
MUST_CHECK Status bind_copy_from(Binder *binder, const AstStatement *tree, BoundStatement *out);

/* These set out->table and out->table_name. The first leaves the table NULL if there is none. */
void bind_find_table(Binder *binder, const AstName *name, BoundStatement *out);
MUST_CHECK Status require_table(Binder *binder, const AstName *name, BoundStatement *out);

MUST_CHECK Status fail_repeated_column(Binder *binder, const char *name, int32_t position);
/* Appends the ordinal of each. None may be named twice. */
MUST_CHECK Status bind_column_names(Binder *binder, const TableDefinition *definition,
                                    const AstNameList *names, OrdinalList *out);

/* What INSERT, COPY, UPDATE or MERGE stores in a table. */
typedef struct NewRows {
    PlanNode *node;
    ExprList values;                 /* one for each column, of its type */
    const Expr *is_stored;           /* false for a row of the node that only deletes */
    const OrdinalList *only_changed; /* if not NULL, the other columns keep their stored values */
} NewRows;

/* As make_load. All those statements pass here. */
MUST_CHECK Status load_new_rows(Binder *binder, const Table *table, NewRows rows, LoadNode **out);

/* Makes the plan's root. There is a value for each of the columns, of its type. */
RETURNS_NONNULL LoadNode *make_load(Binder *binder, const char *table_name,
                                    const TableColumnList *columns, PlanNode *input,
                                    const ExprList *values);

/* For an INSERT's rows. */
MUST_CHECK Status check_value_count(Binder *binder, const TableColumnList *targets, size_t count,
                                    int32_t position);
MUST_CHECK Status cast_for_column(Binder *binder, const TableColumn *target, int32_t position,
                                  const Expr **value);
/* These give a value of the column's type. The tree may be DEFAULT. */
MUST_CHECK Status bind_column_default(Binder *binder, const TableColumn *column, const Expr **out);
MUST_CHECK Status bind_column_value(Binder *binder, Scope *scope, const TableColumn *column,
                                    const AstExpr *tree, const Expr **out);
