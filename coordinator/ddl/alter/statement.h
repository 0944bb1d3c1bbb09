/* statement.h: ALTER TABLE of columns, constraints and names. */
#pragma once
#include "coordinator/bind/binding.h"
#include "coordinator/session/command.h"

bool is_table_alteration(const AstStatement *tree);
/* Only finds the table: see alteration.h. */
MUST_CHECK Status bind_table_alteration(Binder *binder, const AstStatement *tree,
                                        BoundStatement *out);
MUST_CHECK Status run_table_alteration(Command *command, Error *err);
