/* operations.h: ALTER TABLE ... MOVE, and the operations on partitions. */
#pragma once
#include "coordinator/bind/binding.h"
#include "coordinator/session/command.h"

/* Whether the statement is one of them. */
bool is_partition_operation(const AstStatement *tree);
/* Gives it a plan if it moves rows. */
MUST_CHECK Status bind_partition_operation(Binder *binder, const AstStatement *tree,
                                           BoundStatement *out);
MUST_CHECK Status run_partition_operation(Command *command, Error *err);
