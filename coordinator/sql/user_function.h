/* user_function.h: CREATE FUNCTION and CREATE MACRO, in Oracle's, PostgreSQL's and DuckDB's forms,
 * and DROP of either. Each becomes an AST_STATEMENT_CALL. */
#pragma once
#include "coordinator/sql/ast.h"

typedef struct AstFunctionParameter {
    AstName name;           /* may have no text */
    AstType type;           /* its name has no text if any type will do */
    const AstExpr *initial; /* the default, or NULL */
} AstFunctionParameter;

typedef struct AstFunction {
    AstName name;
    LIST(AstFunctionParameter) parameters;
    AstType result; /* as a parameter's type */
    AstExpr *body;  /* in which each parameter is an AST_PARAMETER */
    bool is_deterministic, is_strict;
} AstFunction;

struct TokenReader;

/* Whether the statement, of which the reader has the first two tokens, is one of these. */
bool user_function_is_next(struct TokenReader *reader);
void user_function_parse(struct TokenReader *reader);
