/* run.h: carries out the statements that change or remove rows. */
#pragma once
#include "coordinator/session/command.h"

/* UPDATE, DELETE and MERGE. */
MUST_CHECK Status run_change(Command *command, Error *err);
MUST_CHECK Status run_truncate(Command *command, Error *err);
