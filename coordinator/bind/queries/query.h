/* query.h: binds queries and their parts. `parent` is the scope around a query, or NULL; the plan
 * may refer to its columns. A query's relation has no column twice. */
#pragma once
#include "coordinator/bind/scope.h"

MUST_CHECK Status bind_query(Binder *binder, Scope *parent, const AstQuery *tree, Relation *out);
/* Adds the queries of a WITH clause to the scope. */
MUST_CHECK Status bind_common_tables(Binder *binder, Scope *scope, const AstWithList *trees);

/* In select.c. *relation is the bound FROM clause on the way in, and the result on the way out. */
MUST_CHECK Status bind_select(Binder *binder, Scope *parent, const AstSelect *tree,
                              const AstOrderList *order_by, Relation *relation);

/* In from.c and join.c. */
MUST_CHECK Status bind_from(Binder *binder, Scope *parent, const AstTableList *tables,
                            Relation *out);
MUST_CHECK Status bind_table(Binder *binder, Scope *parent, const AstTable *tree, Relation *out);
MUST_CHECK Status bind_join(Binder *binder, Scope *parent, const AstTable *tree, Relation *out);
/* Adds the columns of one more joined table. */
MUST_CHECK Status append_table_columns(Binder *binder, NamedColumnList *columns,
                                       const NamedColumnList *added, int32_t position);

Relation scan_table(Binder *binder, const Table *table, const char *alias);
/* Has a scan read one more column, such as ORDINAL_ROW_ID. */
ColumnId scan_add_column(Binder *binder, PlanNode *node, uint32_t ordinal);

/* In values.c. If `targets` is given, each value is cast for storing in its column. */
MUST_CHECK Status bind_values(Binder *binder, Scope *parent, const AstQuery *tree,
                              const TableColumnList *targets, Relation *out);

/* In set_operation.c. */
MUST_CHECK Status bind_set_operation(Binder *binder, Scope *parent, const AstQuery *tree,
                                     Relation *out);
/* Adds an input to a PLAN_UNION_ALL. The first one settles the types of its outputs. */
void add_union_input(Binder *binder, PlanNode *node, PlanNode *input, const ExprList *values);
