#include "coordinator/sql/query_build.h"

#include "coordinator/sql/qualified_names.h"

AstTable *ast_named_table(Parser *parser, int32_t position, AstName name, AstAlias alias)
{
    if (name.schema == NULL)
        LIST_APPEND(parser->arena, &parser->table_names, name);
    return ast_table(parser, (AstTable){AST_TABLE_NAMED, position,
                                        .alias = default_alias(name, alias), .name = name});
}

AstWith ast_with_item(Parser *parser, AstAlias alias, AstWithSharing sharing, AstQuery *query)
{
    AstWith item = {.alias = alias, .query = query, .sharing = sharing};
    for (size_t index = parser->table_names.count; index-- > 0;) {
        const AstName *name = &parser->table_names.items[index];
        if (name->position < alias.name.position)
            break;
        if (strcmp(name->text, alias.name.text) == 0)
            item.self_mention = name->position;
    }
    return item;
}

AstSample *ast_sample(Parser *parser, AstExpr *size, AstSampleUnit unit)
{
    const AstSample sample = {.size = size, .unit = unit};
    return arena_copy(parser->arena, &sample, sizeof sample);
}

AstSample *ast_oracle_sample(Parser *parser, AstName sample, AstName block, AstExpr *percent)
{
    require_word(parser, sample, "sample");
    AstSample *tree = ast_sample(parser, percent, AST_SAMPLE_PERCENT);
    if (block.text != NULL) {
        require_word(parser, block, "block");
        tree->method = (AstName){.text = "system", .position = block.position};
    }
    return tree;
}

AstSelectItemList ast_all_columns(Parser *parser, int32_t position)
{
    AstSelectItemList items = {0};
    LIST_APPEND(parser->arena, &items,
                (AstSelectItem){.expr = ast_star(parser, position, (AstName){0})});
    return items;
}
