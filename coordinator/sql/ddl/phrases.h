/* phrases.h: the small parts of a definition. Each function finds where its phrase ends, and has
 * the grammar read it. After a failure the results are zero. */
#pragma once
#include "coordinator/sql/token_reader.h"

AstName read_name(TokenReader *reader);
/* Perhaps with a schema. */
AstName read_object_name(TokenReader *reader);
/* Between commas. */
AstNameList read_names(TokenReader *reader);
AstNameList read_names_in_parentheses(TokenReader *reader);
/* Whether a type follows, and not what may come after one. */
bool sees_type(const TokenReader *reader);
AstType read_type(TokenReader *reader);
/* Up to the next comma or closing parenthesis. */
AstStoredExpr read_expr(TokenReader *reader);
/* The same, or up to a column's next constraint. */
AstStoredExpr read_default(TokenReader *reader);
/* A whole number, perhaps with K, M, G or T. */
uint64_t read_size(TokenReader *reader);
