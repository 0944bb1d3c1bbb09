/* ast_shorthands.h: the grammar's actions for forms that stand for other expressions. */
#pragma once
#include "coordinator/sql/parse_state.h"

/* array[first:last], where either bound may be NULL. */
AstExpr *ast_slice(Parser *parser, int32_t position, AstExpr *array, AstExpr *first, AstExpr *last);
/* `value LIKE ANY (patterns)`, or with ALL. `like` names the operator. */
AstExpr *ast_like_several(Parser *parser, int32_t position, const char *like, bool is_all,
                          AstExpr *value, AstExprList patterns);
/* Oracle's `call KEEP (DENSE_RANK FIRST ORDER BY ...)`, or with LAST. */
AstExpr *ast_keep(Parser *parser, AstExpr *call, bool is_last, AstOrderList order_by);
/* ROW(a, b) is parsed as a call. */
AstExpr *ast_call_or_row(Parser *parser, AstExpr *call);
