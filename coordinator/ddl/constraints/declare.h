/* declare.h: adds what DDL says of constraints to a table's definition. */
#pragma once
#include "coordinator/bind/binding.h"

/* A key's new index has the id 0, and so has the parent of a reference from the table to itself,
 * until define_table stages them. */
MUST_CHECK Status bind_constraints(Binder *binder, const AstConstraintList *trees,
                                   TableDefinition *definition);
