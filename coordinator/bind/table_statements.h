/* table_statements.h: CREATE TABLE and DROP TABLE. */
#pragma once
#include "coordinator/bind/scope.h"

MUST_CHECK Status bind_create_table(Binder *binder, const AstStatement *tree, BoundStatement *out);
MUST_CHECK Status bind_drop_table(Binder *binder, const AstStatement *tree, BoundStatement *out);
/* Sets out->table and out->table_names. */
MUST_CHECK Status bind_table_names(Binder *binder, const AstStatement *tree, BoundStatement *out);

/* Appends the column. `names` is an index of those that the definition has. */
MUST_CHECK Status bind_column_definition(Binder *binder, const AstColumnDefinition *tree,
                                         ListIndex *names, TableDefinition *definition);
