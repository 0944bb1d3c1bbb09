/* declare.h: adds what DDL says of constraints to a table's definition. */
#pragma once
#include "coordinator/bind/binding.h"

/* A key's new index has the id 0, and so has the parent of a reference from the table to itself,
 * until links_define_table stages them. */
MUST_CHECK Status bind_constraints(Binder *binder, const AstConstraintList *trees,
                                   TableDefinition *definition);

/* 42804 unless each pair of columns compares exactly. */
MUST_CHECK Status check_reference_types(const TableDefinition *child, const TableDefinition *parent,
                                        const ConstraintDefinition *reference, Error *err);
/* 42710 if one of the table's constraints has the name. */
MUST_CHECK Status refuse_constraint_name(Binder *binder, const TableDefinition *definition,
                                         const AstName *name);
