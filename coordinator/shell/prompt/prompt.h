/* prompt.h: statements typed at a terminal. */
#pragma once
#include "coordinator/session/session.h"
#include "coordinator/shell/script.h"
#include "coordinator/shell/variables.h"

typedef struct Prompt Prompt;

/* If standard input is a terminal, libedit edits the lines, keeps a history and completes the
 * session's names. If it is a launcher's relay of one, the terminal's own editing has to do. */
RETURNS_NONNULL Prompt *prompt_create(Session *session, const VariableList *variables);
void prompt_destroy(Prompt *prompt);

/* A script that prompts for each line, and ends at Ctrl-D. */
Script prompt_script(Prompt *prompt);
/* Adds a statement to the history. */
void prompt_remember(Prompt *prompt, Text statement);
