/* ast_changes.h: the grammar's actions for INSERT, UPDATE, DELETE and MERGE. They fill the
 * parser's statement. */
#pragma once
#include "coordinator/sql/parse_state.h"

void ast_change_target(Parser *parser, AstName table, AstName partition, AstName alias);
void ast_change(Parser *parser, AstStatementKind kind, AstTableList sources, AstExpr *condition);
void ast_returning(Parser *parser, int32_t position, AstSelectItemList items);
/* For a WITH before the statement. */
void ast_change_with(Parser *parser, AstWithList with);
/* `condition` is what follows AND, or NULL. */
void ast_merge_clause(Parser *parser, int32_t position, AstMatch match, AstExpr *condition,
                      AstMergeClause clause);
