/* run.h: carries out the statements that change or remove rows. */
#pragma once
#include "coordinator/session/command.h"

/* UPDATE, DELETE and MERGE. */
MUST_CHECK Status run_change(Command *command, Error *err);
/* One of those that the outer command makes up. */
MUST_CHECK Status run_inner_change(const Command *outer, CustomBinder *bind, void *context,
                                   Error *err);
/* Of a plan that has a load. NULL if it only inserts. */
const ChangeNode *change_of_plan(const Plan *plan);

MUST_CHECK Status run_truncate(Command *command, Error *err);
