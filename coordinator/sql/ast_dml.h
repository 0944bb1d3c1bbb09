/* ast_dml.h: the parts of UPDATE, DELETE and MERGE, and what INSERT shares with them. */
#pragma once
#include "coordinator/sql/ast_names.h"

/* With several columns, the value is a row or a subquery. */
typedef struct AstAssignment {
    AstExprList columns; /* each an AST_COLUMN */
    AstExpr *value;
} AstAssignment;
typedef LIST(AstAssignment) AstAssignmentList;

typedef enum { AST_MATCHED, AST_NOT_MATCHED, AST_NOT_MATCHED_BY_SOURCE } AstMatch;
typedef enum { AST_DO_NOTHING, AST_DO_UPDATE, AST_DO_DELETE, AST_DO_INSERT } AstMergeAction;

/* A WHEN clause of MERGE. */
typedef struct AstMergeClause {
    AstMergeAction action;
    AstMatch match;
    int32_t position;
    AstExpr *condition;            /* AND, with Oracle's WHERE; or NULL */
    AstAssignmentList assignments; /* UPDATE */
    AstExpr *delete_condition;     /* Oracle's DELETE WHERE, which sees the updated row */
    AstExprList columns, values;   /* INSERT; no values for DEFAULT VALUES */
} AstMergeClause;
typedef LIST(AstMergeClause) AstMergeClauseList;

typedef struct AstChange {
    AstTable *target; /* an AST_TABLE_NAMED; INSERT has one too */
    AstWithList with;
    AstTableList sources; /* FROM or USING */
    AstExpr *condition;   /* WHERE, or MERGE's ON */
    AstAssignmentList assignments;
    AstMergeClauseList clauses; /* an INSERT has one for its ON CONFLICT */
    AstNameList conflict_columns;
    struct AstStatement *returning; /* a query of its own `target`, or NULL */
} AstChange;
