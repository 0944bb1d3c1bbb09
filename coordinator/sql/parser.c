#include "coordinator/sql/parser.h"

#include "common/types/utf8.h"
#include "coordinator/sql/commands.h"
#include "coordinator/sql/token_reader.h"

#define YYSTYPE SQL_STYPE
#define YYLTYPE SQL_LTYPE
#include "coordinator/sql/scanner.h"

static int replay_token(SQL_STYPE *value, SQL_LTYPE *position, Parser *parser)
{
    const Token *token = parser->replayed;
    *value = token->scanned;
    *position = token->position;
    parser->previous_token = parser->token;
    parser->token = token->text;
    if (parser->has_failed)
        return TOKEN_SQL_error;
    if (token == parser->replay_end)
        return TOKEN_YYEOF;
    parser->replayed++;
    return token->kind;
}

int parser_next_token(SQL_STYPE *value, SQL_LTYPE *position, Parser *parser)
{
    const int start_token = parser->start_token;
    parser->start_token = 0;
    if (start_token != 0)
        return start_token;
    if (parser->replayed != NULL)
        return replay_token(value, position, parser);
    const int kind = sql_lex(value, position, parser->scanner);
    if (parser->has_failed)
        return TOKEN_SQL_error;
    const size_t start = (size_t)*position - 1;
    parser->previous_token = parser->token;
    parser->token = (Text){parser->text.bytes + start, parser->offset - start};
    parser->token_kind = kind;
    return kind;
}

static Status check_text(Text text, Error *err)
{
    if (text.length > SQL_MAX_STATEMENT_BYTES)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "statement is longer than %d MiB",
                         SQL_MAX_STATEMENT_BYTES >> 20);
    for (size_t offset = 0; offset < text.length;) {
        const Text rest = {text.bytes + offset, text.length - offset};
        int32_t character;
        const size_t length = utf8_decode(rest, &character);
        if (length == 0 || character == 0)
            return error_at(err, (int32_t)offset + 1, SQLSTATE_INVALID_ENCODING,
                            "statement is not UTF-8 text: it has the byte 0x%02x",
                            (unsigned char)rest.bytes[0]);
        offset += length;
    }
    return STATUS_OK;
}

static Status start_scanner(Parser *parser)
{
    if (sql_lex_init_extra(parser, &parser->scanner) != 0)
        return error_system(parser->err, "cannot start the SQL scanner");
    sql__scan_bytes(parser->text.bytes, (int)parser->text.length, parser->scanner);
    return STATUS_OK;
}

/* Reads the text from its start, as a command or else by the grammar. */
static Status scan(Parser parser, bool is_command, bool *is_read)
{
    TRY(start_scanner(&parser));
    *parser.statement = (AstStatement){0};
    *is_read = is_command ? command_parse(&parser) : sql_parse(&parser) == 0;
    sql_lex_destroy(parser.scanner);
    return parser.has_failed ? STATUS_FAILED : STATUS_OK;
}

static Status parse_from(Arena *arena, Text text, int start_token, AstStatement **out, Error *err)
{
    TRY(check_text(text, err));
    *out = ARENA_NEW(arena, AstStatement);
    Parser parser = {.arena = arena, .text = text, .statement = *out, .err = err};
    parser.token = parser.previous_token = text_of("");
    bool is_read = false;
    if (start_token == 0)
        TRY(scan(parser, true, &is_read));
    parser.start_token = start_token;
    return is_read ? STATUS_OK : scan(parser, false, &is_read);
}

/* set_config changes the session, which a query cannot, so a lone call of it is a procedure's. */
static void read_set_config(Arena *arena, AstStatement *tree)
{
    const AstExpr *call = ast_lone_expression(tree);
    if (call == NULL || call->kind != AST_FUNCTION || strcmp(call->name.text, "set_config") != 0 ||
        call->arguments.count != 3)
        return;
    AstExpr *const *arguments = call->arguments.items;
    if (arguments[0]->kind != AST_STRING || arguments[1]->kind != AST_STRING ||
        arguments[2]->kind != AST_BOOLEAN)
        return;
    *tree = (AstStatement){.kind = AST_STATEMENT_CALL, .name.text = "set config"};
    LIST_APPEND(arena, &tree->options, (AstOption){.value = arguments[0]->literal.bytes});
    LIST_APPEND(arena, &tree->options, (AstOption){.value = arguments[1]->literal.bytes});
    LIST_APPEND(arena, &tree->options, (AstOption){.value = arguments[2]->truth ? "local" : NULL});
}

Status parse_statement(Arena *arena, Text text, AstStatement **out, Error *err)
{
    static const char show_all[] = "SELECT name, setting, short_desc AS description "
                                   "FROM pg_catalog.pg_settings ORDER BY name";
    TRY(parse_from(arena, text, 0, out, err));
    if ((*out)->kind == AST_STATEMENT_CALL && strcmp((*out)->name.text, "show all") == 0)
        return parse_from(arena, text_of(show_all), 0, out, err);
    read_set_config(arena, *out);
    return STATUS_OK;
}

Status parse_expression(Arena *arena, Text text, AstExpr **out, Error *err)
{
    AstStatement *statement;
    TRY(parse_from(arena, text, TOKEN_START_STORED_EXPR, &statement, err));
    *out = statement->dml.condition;
    return STATUS_OK;
}

const AstStatement *parse_if_command(Arena *arena, Text text)
{
    Error err;
    Parser parser = {
        .arena = arena, .text = text, .statement = ARENA_NEW(arena, AstStatement), .err = &err};
    parser.token = parser.previous_token = text_of("");
    bool is_read = false;
    if (text.length > SQL_MAX_STATEMENT_BYTES || scan(parser, true, &is_read) != STATUS_OK)
        return NULL;
    return is_read ? parser.statement : NULL;
}

/* `text` is what the tokens were read from. Says whether the name was there. */
static bool number_placeholder(const TokenReader *reader, const char *name, size_t number,
                               char *text)
{
    const char *replacement =
        arena_format(reader->parser->arena, "$%-*zu", (int)strlen(name), number);
    bool is_found = false;
    for (size_t index = 1; index < reader->tokens.count; index++) {
        const Token *colon = &reader->tokens.items[index - 1];
        if (!text_equal(colon->text, text_of(":")) || colon[1].position != colon->position + 1 ||
            !token_is_one_of(colon[1].text, text_of(name)))
            continue;
        memcpy(text + colon->position - 1, replacement, colon[1].text.length + 1);
        is_found = true;
    }
    return is_found;
}

Status parse_number_placeholders(Arena *arena, Text text, const char *const *names,
                                 size_t name_count, Text *out, Error *err)
{
    TRY(check_text(text, err));
    Parser parser = {
        .arena = arena, .text = text, .statement = ARENA_NEW(arena, AstStatement), .err = err};
    parser.token = parser.previous_token = text_of("");
    TokenReader reader = {.parser = &parser};
    TRY(start_scanner(&parser));
    reader_scan_rest(&reader);
    sql_lex_destroy(parser.scanner);
    if (parser.has_failed)
        return STATUS_FAILED;
    char *numbered = arena_copy(arena, text.bytes, text.length);
    for (size_t index = 0; index < name_count; index++)
        if (!number_placeholder(&reader, names[index], index + 1, numbered))
            return error_set(err, SQLSTATE_UNDEFINED_PARAMETER, "the statement does not use :%s",
                             names[index]);
    *out = (Text){numbered, text.length};
    return STATUS_OK;
}
