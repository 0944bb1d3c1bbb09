/* statements.h: CREATE and DROP TABLESPACE, and the TABLESPACE, LOGGING and STORAGE clauses. */
#pragma once
#include "coordinator/bind/binding.h"
#include "coordinator/session/command.h"

/* Those two, and an ALTER TABLE that only has such clauses. */
bool is_space_statement(const AstStatement *tree);
MUST_CHECK Status bind_space_statement(Binder *binder, const AstStatement *tree,
                                       BoundStatement *out);
MUST_CHECK Status run_create_tablespace(Command *command, Error *err);
MUST_CHECK Status run_drop_tablespace(Command *command, Error *err);
MUST_CHECK Status run_alter_attributes(Command *command, Error *err);

static inline bool has_attributes(const AstAttributes *clauses)
{
    return clauses->tablespace.text != NULL || clauses->logging != AST_LOGGING_ABSENT ||
           clauses->storage.position != 0;
}

/* Changes those that the clauses give. */
void apply_attributes(const AstAttributes *clauses, SegmentAttributes *attributes);
/* Before any statement: 42704 if it names a tablespace that does not exist. */
MUST_CHECK Status check_named_tablespaces(Command *command, Error *err);
/* What the user should be told about the statement's clauses, or NULL. */
const char *space_notice(const AstStatement *tree);
