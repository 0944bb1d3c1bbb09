/* query_build.h: the grammar's actions for WITH, samples and the shorthand forms of a query. */
#pragma once
#include "coordinator/sql/ast_build.h"

/* Also notes the name, for ast_with_item. */
AstTable *ast_named_table(Parser *parser, int32_t position, AstName name, AstAlias alias);
/* To be called as soon as its query has been read. */
AstWith ast_with_item(Parser *parser, AstAlias alias, AstWithSharing sharing, AstQuery *query);

/* Oracle's SAMPLE [BLOCK] (percent). */
AstSample *ast_oracle_sample(Parser *parser, AstName sample, AstName block, AstExpr *percent);
AstSample *ast_sample(Parser *parser, AstExpr *size, AstSampleUnit unit);

/* A lone *. */
AstSelectItemList ast_all_columns(Parser *parser, int32_t position);
