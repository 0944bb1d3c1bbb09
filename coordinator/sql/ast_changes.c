#include "coordinator/sql/ast_changes.h"

#include "coordinator/sql/ast_build.h"
#include "coordinator/sql/qualified_names.h"

void ast_change_target(Parser *parser, AstName table, AstName partition, AstName alias)
{
    parser->statement->name = writable_name(parser, table);
    parser->statement->dml.target =
        ast_table(parser, (AstTable){AST_TABLE_NAMED, table.position, .alias.name = alias,
                                     .partition = partition, .is_target = true, .name = table});
}

void ast_change(Parser *parser, AstStatementKind kind, AstTableList sources, AstExpr *condition)
{
    parser->statement->kind = kind;
    parser->statement->dml.sources = sources;
    parser->statement->dml.condition = condition;
}

void ast_returning(Parser *parser, int32_t position, AstSelectItemList items)
{
    AstStatement *statement = parser->statement;
    if (statement->kind == AST_STATEMENT_MERGE)
        parser_refuse(parser, position, "RETURNING in MERGE");
    AstTable *rows = ast_table(parser, *statement->dml.target);
    rows->partition = (AstName){0};
    AstSelect select = {.items = items};
    LIST_APPEND(parser->arena, &select.from, rows);
    const AstStatement query = {.kind = AST_STATEMENT_QUERY,
                                .query = ast_select(parser, position, select),
                                .parameter_count = statement->parameter_count,
                                .dml.target = rows};
    statement->dml.returning = arena_copy(parser->arena, &query, sizeof query);
}

void ast_change_with(Parser *parser, AstWithList with)
{
    AstStatement *statement = parser->statement;
    if (statement->dml.returning != NULL)
        statement->dml.returning->query->with = with;
    if (statement->query != NULL)
        statement->query =
            ast_add_clauses(parser, with, statement->query, (AstOrderList){0}, (AstLimit){0});
    else
        statement->dml.with = with;
}

void ast_merge_clause(Parser *parser, int32_t position, AstMatch match, AstExpr *condition,
                      AstMergeClause clause)
{
    const bool has_target_row = match != AST_NOT_MATCHED;
    if (clause.action != AST_DO_NOTHING && has_target_row == (clause.action == AST_DO_INSERT))
        parser_fail(parser, position, SQLSTATE_SYNTAX_ERROR,
                    has_target_row ? "only WHEN NOT MATCHED can insert"
                                   : "WHEN NOT MATCHED has no row to update or delete");
    clause.match = match;
    clause.position = position;
    if (condition != NULL && clause.condition != NULL)
        clause.condition = ast_connect(parser, AST_AND, position, condition, clause.condition);
    else if (condition != NULL)
        clause.condition = condition;
    LIST_APPEND(parser->arena, &parser->statement->dml.clauses, clause);
}
