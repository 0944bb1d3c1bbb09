/* load.h: the statements that create, drop or fill a table. Those that fill one set the plan's
 * root. */
#pragma once
#include "coordinator/bind/binding.h"

MUST_CHECK Status bind_create_table(Binder *binder, const AstStatement *tree, BoundStatement *out);
MUST_CHECK Status bind_drop_table(Binder *binder, const AstStatement *tree, BoundStatement *out);
MUST_CHECK Status bind_insert(Binder *binder, const AstStatement *tree, BoundStatement *out);
MUST_CHECK Status bind_copy_from(Binder *binder, const AstStatement *tree, BoundStatement *out);

/* Makes the plan's root. There is a value for each of the columns, of its type. */
RETURNS_NONNULL LoadNode *make_load(Binder *binder, const char *table_name,
                                    const TableColumnList *columns, PlanNode *input,
                                    const ExprList *values);

/* For an INSERT's rows. */
MUST_CHECK Status check_value_count(Binder *binder, const TableColumnList *targets, size_t count,
                                    int32_t position);
MUST_CHECK Status cast_for_column(Binder *binder, const TableColumn *target, int32_t position,
                                  const Expr **value);
