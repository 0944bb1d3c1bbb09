#include "coordinator/sql/parser.h"

#include "common/types/utf8.h"
#include "coordinator/sql/grammar.h"

#define YYSTYPE SQL_STYPE
#define YYLTYPE SQL_LTYPE
#include "coordinator/sql/scanner.h"

int parser_next_token(SQL_STYPE *value, SQL_LTYPE *position, Parser *parser)
{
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

Status parse_statement(Arena *arena, Text text, AstStatement **out, Error *err)
{
    TRY(check_text(text, err));
    *out = ARENA_NEW(arena, AstStatement);
    Parser parser = {.arena = arena, .text = text, .statement = *out, .err = err};
    parser.token = parser.previous_token = text_of("");
    if (sql_lex_init_extra(&parser, &parser.scanner) != 0)
        return error_system(err, "cannot start the SQL scanner");
    sql__scan_bytes(text.bytes, (int)text.length, parser.scanner);
    sql_parse(&parser);
    sql_lex_destroy(parser.scanner);
    return parser.has_failed ? STATUS_FAILED : STATUS_OK;
}
