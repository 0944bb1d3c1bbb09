/* returning.h: RETURNING is a query that runs after the change, over the rows that it added or, for
 * a DELETE, over those that it took from the table as it was. */
#pragma once
#include "coordinator/session/command.h"

/* Gives the rows to command->sink. `savepoint` is where the transaction stood before the change. */
MUST_CHECK Status run_returning(const Command *command, size_t savepoint, Error *err);
