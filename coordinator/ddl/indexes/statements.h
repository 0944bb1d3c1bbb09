/* statements.h: CREATE INDEX, ALTER INDEX and DROP INDEX. */
#pragma once
#include "coordinator/bind/binding.h"
#include "coordinator/session/command.h"

/* Gives the statement a plan if it builds an index. */
MUST_CHECK Status bind_index_statement(Binder *binder, const AstStatement *tree,
                                       BoundStatement *out);
MUST_CHECK Status run_index_statement(Command *command, Error *err);

/* As bind_column_names, for no more columns than an index may have. */
MUST_CHECK Status bind_index_columns(Binder *binder, const TableDefinition *definition,
                                     const AstNameList *names, OrdinalList *out);

/* A name such as `table_column_suffix` that nothing has, nor any index of the definition. */
RETURNS_NONNULL const char *index_invent_name(Binder *binder, const TableDefinition *definition,
                                              const OrdinalList *columns, const char *suffix);
