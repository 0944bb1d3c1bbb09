/* backslash.h: the commands that start with a backslash and end with their line, as in psql. */
#pragma once
#include "coordinator/shell/shell_state.h"

/* Reports a failure, and returns whether it succeeded. */
bool backslash_run(Shell *shell, Text line);

/* What a command's argument names, for completion. */
typedef enum { ARGUMENT_OTHER, ARGUMENT_RELATION, ARGUMENT_FUNCTION, ARGUMENT_FILE } ArgumentKind;

/* These have their backslashes. */
NameList backslash_names(Arena *arena);
ArgumentKind backslash_argument_kind(Text name);

/* For reading a script ahead: follows \set and \unset in `variables`. False if later lines cannot
 * be judged, as after \i. */
bool backslash_foresee(Arena *arena, VariableList *variables, Text line);
