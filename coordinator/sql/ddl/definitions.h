/* definitions.h: CREATE, ALTER, DROP and TRUNCATE. Their many words are names everywhere else, so
 * they are read by recursive descent, which leaves expressions, types and queries to the grammar.
 */
#pragma once
#include "coordinator/sql/parse_state.h"

/* Reads the rest of the statement whose verb is the newest token. */
void definition_parse(Parser *parser);
