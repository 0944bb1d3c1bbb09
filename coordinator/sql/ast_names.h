/* ast_names.h: names, types and lists, which all parts of the syntax tree use. */
#pragma once
#include "common/expressions/expr.h"

typedef struct AstExpr AstExpr;
typedef struct AstQuery AstQuery;
typedef struct AstTable AstTable;
typedef struct AstWith AstWith;
typedef LIST(AstWith) AstWithList;
typedef LIST(AstExpr *) AstExprList;
typedef LIST(AstQuery *) AstQueryList;
typedef LIST(AstTable *) AstTableList;

typedef struct AstName {
    const char *text; /* in lower case unless quoted; NULL for a name that was left out */
    int32_t position;
    bool is_quoted;
    const char *schema; /* if one was written */
} AstName;
typedef LIST(AstName) AstNameList;

typedef struct AstType {
    AstName name;       /* such as "double precision" */
    NameList modifiers; /* the numbers in parentheses */
    bool is_array;
} AstType;
