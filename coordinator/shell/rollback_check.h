/* rollback_check.h: finds scripts that expect ROLLBACK to undo what will have been committed. */
#pragma once
#include "coordinator/session/session.h"
#include "coordinator/shell/options.h"

/* Reports the first ROLLBACK outside any transaction, and returns whether there is none. It reads
 * as far as the first input that cannot be read twice. */
bool scripts_roll_back_safely(const ShellOptions *options);
/* The same for a file that the session is about to run, with the variables as they are now. */
bool script_rolls_back_safely(const char *path, const Session *session,
                              const VariableList *variables);
