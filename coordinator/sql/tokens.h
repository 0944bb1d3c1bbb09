/* tokens.h: the values of tokens. Each function reads the text as the scanner matched it. */
#pragma once
#include "coordinator/sql/parse_state.h"

AstName token_word(Parser *parser, Text text, int32_t position);
AstName token_quoted_name(Parser *parser, Text text, int32_t position);
Text token_string(Parser *parser, Text text);
Text token_escape_string(Parser *parser, Text text, int32_t position);
/* Keeps the comment's hints, if it has any and stands where hints may. */
void token_comment(Parser *parser, Text body);

/* The grammar's token for a word in lower case. */
int token_of_word(const char *word);
/* The words that the grammar knows, in order; NULL past the last. */
const char *token_keyword_at(size_t index);
/* The number of $1, $2 and so on. */
uint32_t token_parameter(Parser *parser, Text text, int32_t position);
/* Without the underscores that may group its digits. */
Text token_number(Parser *parser, Text text);
