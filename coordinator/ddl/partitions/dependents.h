/* dependents.h: what a partition operation owes to the indexes and constraints of its tables. */
#pragma once
#include "coordinator/ddl/partitions/changes.h"
#include "coordinator/session/command.h"

/* Runs once the rows and the new scheme are staged. It is the one place where rows that have gone
 * or changed tables, which no DML statement saw, can be held against a constraint. */
MUST_CHECK Status update_dependents(Command *command, const char *table_name,
                                    const AstAlteration *tree, const PartitionChange *change,
                                    Error *err);
