/* commands.h: statements that hold no query. They are short, and made of words that are names
 * everywhere else, so a table of patterns reads their tokens in place of the grammar. Each becomes
 * an AST_STATEMENT_CALL. */
#pragma once
#include "coordinator/sql/parse_state.h"

/* Reads the tokens. Returns false, with no error, if the grammar should have them instead. */
bool command_parse(Parser *parser);
