/* ast_build.h: the grammar's actions. They keep each node's depth, and fail the parse when it
 * passes SQL_MAX_DEPTH. */
#pragma once
#include "coordinator/sql/parse_state.h"

/* The operands given as the last arguments, as a list. */
#define AST_LIST(parser, ...) ast_list(parser, (AstExpr *[]){__VA_ARGS__, NULL})
#define NO_OPERANDS ((AstExprList){0})

/* `items` ends with NULL. */
AstExprList ast_list(Parser *parser, AstExpr *const *items);
void ast_fail_too_deep(Parser *parser, int32_t position);

AstExpr *ast_expr(Parser *parser, AstExprKind kind, int32_t position, AstExprList arguments);
AstExpr *ast_literal(Parser *parser, AstExprKind kind, int32_t position, Text text);
AstExpr *ast_boolean(Parser *parser, int32_t position, bool truth);
AstExpr *ast_parameter(Parser *parser, int32_t position, uint32_t number);
AstExpr *ast_column(Parser *parser, AstName qualifier, AstName name);
AstExpr *ast_star(Parser *parser, int32_t position, AstName qualifier);
AstExpr *ast_operator(Parser *parser, const char *symbol, int32_t position, AstExprList operands);
AstExpr *ast_function(Parser *parser, const char *name, int32_t position, AstExprList arguments);
AstExpr *ast_named_call(Parser *parser, AstName name, int32_t position, AstExprList arguments);
AstExpr *ast_extract(Parser *parser, int32_t position, const char *field, AstExpr *source);
/* `side` is "both", "leading" or "trailing"; `characters` may be NULL. */
AstExpr *ast_trim(Parser *parser, int32_t position, const char *side, AstExpr *source,
                  AstExpr *characters);
AstExpr *ast_filter(Parser *parser, AstExpr *call, AstExpr *filter);
AstExpr *ast_order_call(Parser *parser, AstExpr *call, AstOrderList order_by);
AstExpr *ast_within_group(Parser *parser, AstExpr *call, int32_t position, AstOrderList order_by);
AstExpr *ast_subscript(Parser *parser, int32_t position, AstExpr *array, AstExpr *index);
AstExpr *ast_cast(Parser *parser, int32_t position, AstExpr *operand, AstType type);
/* DATE '2020-02-29', or X'00ff' for bytes. */
AstExpr *ast_typed_literal(Parser *parser, AstName type, int32_t position, Text text);
AstExpr *ast_interval(Parser *parser, int32_t position, AstExpr *amount, AstName unit);
AstExpr *ast_compare(Parser *parser, int32_t position, Comparison comparison, AstExpr *left,
                     AstExpr *right);
/* AND or OR. A chain of one of them stays flat. */
AstExpr *ast_connect(Parser *parser, AstExprKind kind, int32_t position, AstExpr *left,
                     AstExpr *right);
AstExpr *ast_not_if(Parser *parser, bool is_negated, AstExpr *operand);
AstExpr *ast_in_list(Parser *parser, int32_t position, AstExpr *value, AstExprList items);
/* `value` and `otherwise` may be NULL. */
AstExpr *ast_case(Parser *parser, int32_t position, AstExpr *value, AstExprList branches,
                  AstExpr *otherwise);
AstExpr *ast_subquery(Parser *parser, AstExprKind kind, int32_t position, AstQuery *query);
AstExpr *ast_any(Parser *parser, int32_t position, AstExpr *value, Comparison comparison,
                 AstQuery *query);
AstExpr *ast_all(Parser *parser, int32_t position, AstExpr *value, Comparison comparison,
                 AstQuery *query);
/* `value comparison ANY (array)`, or with ALL. */
AstExpr *ast_compare_elements(Parser *parser, int32_t position, AstExpr *value,
                              Comparison comparison, bool is_all, AstExpr *array);

AstTable *ast_table(Parser *parser, AstTable table);
AstTable *ast_join(Parser *parser, int32_t position, AstJoin join);

AstQuery *ast_select(Parser *parser, int32_t position, AstSelect select);
/* SELECT columns FROM table; with no columns, all of them. */
AstQuery *ast_select_table(Parser *parser, AstName table, AstNameList columns);
AstQuery *ast_describe(Parser *parser, int32_t position, AstQuery *described);
AstQuery *ast_values(Parser *parser, int32_t position, AstExprList rows);
AstQuery *ast_set_operation(Parser *parser, AstQueryKind kind, int32_t position, AstQuery *left,
                            AstQuery *right);
AstQuery *ast_add_clauses(Parser *parser, AstWithList with, AstQuery *query, AstOrderList order_by,
                          AstLimit limit);
