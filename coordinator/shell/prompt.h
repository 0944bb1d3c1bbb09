/* prompt.h: statements typed at a terminal. */
#pragma once
#include "coordinator/shell/script.h"

typedef struct Prompt Prompt;

/* With `edits_lines`, libedit edits them and keeps a history in ~/.pxq_history. Without, the
 * terminal's own editing has to do. */
RETURNS_NONNULL Prompt *prompt_create(bool edits_lines);
void prompt_destroy(Prompt *prompt);

/* A script that prompts for each line, and ends at Ctrl-D, "exit", "quit" or "\q". */
Script prompt_script(Prompt *prompt);
/* Adds a statement to the history. */
void prompt_remember(Prompt *prompt, Text statement);
