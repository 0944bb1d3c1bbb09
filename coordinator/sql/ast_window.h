/* ast_window.h: grammar actions for OVER. Most words of a frame are not keywords, and are checked
 * here. */
#pragma once
#include "coordinator/sql/parse_state.h"

/* `operand` and `word` are an offset or UNBOUNDED with PRECEDING or FOLLOWING, or CURRENT and ROW.
 * The frame ends at the current row. */
AstFrame ast_frame_start(Parser *parser, AstExpr *operand, AstName word);
AstFrame ast_frame_between(AstFrame start, AstFrame end);
/* `exclusion` is the words after the frame, joined by spaces, or NULL. */
AstFrame ast_frame(Parser *parser, AstName unit, AstFrame edges, AstName exclusion);

/* IGNORE or RESPECT. */
AstExpr *ast_treat_nulls(AstExpr *call, AstName treatment);
AstExpr *ast_over(Parser *parser, AstExpr *call, AstWindow window);
/* Every expression that is written in the window. */
AstExprList ast_window_exprs(Arena *arena, const AstWindow *window);
