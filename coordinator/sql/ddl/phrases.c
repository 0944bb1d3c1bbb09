#include "coordinator/sql/ddl/phrases.h"

#include "common/types/parse.h"

#include <ctype.h>

#define CONSTRAINT_WORDS "check|collate|constraint|generated|not|null|primary|references|unique"

static const char after_type[] = CONSTRAINT_WORDS "|default|using";

static size_t after_tokens(const TokenReader *reader, size_t count)
{
    return MIN(reader->next + count, reader->tokens.count - 1);
}

AstName read_name(TokenReader *reader)
{
    return reader_parse_phrase(reader, TOKEN_START_NAME, after_tokens(reader, 1)).name;
}

AstName read_object_name(TokenReader *reader)
{
    const bool has_schema = reader->tokens.items[after_tokens(reader, 1)].kind == '.';
    const size_t end = after_tokens(reader, has_schema ? 3 : 1);
    return reader_parse_phrase(reader, TOKEN_START_TABLE_NAME, end).name;
}

AstNameList read_names(TokenReader *reader)
{
    AstNameList names = {0};
    do
        LIST_APPEND(reader->parser->arena, &names, read_name(reader));
    while (reader_accept(reader, ","));
    return names;
}

AstNameList read_names_in_parentheses(TokenReader *reader)
{
    reader_expect(reader, "(");
    const AstNameList names = read_names(reader);
    reader_expect(reader, ")");
    return names;
}

static bool awaits_operand(const Token *token)
{
    return token->value == NULL && token->kind != ')' && token->kind != ']';
}

/* The first comma, closing parenthesis or stop word that is outside all brackets. */
static size_t find_end(const TokenReader *reader, const char *stop_words)
{
    size_t depth = 0, end = reader->next;
    for (; end + 1 < reader->tokens.count; end++) {
        const Token *token = &reader->tokens.items[end];
        const bool closes = token->kind == ')' || token->kind == ']' || token->kind == TOKEN_END;
        const bool stops = end > reader->next && !awaits_operand(token - 1) &&
                           token_is_one_of(token->text, text_of(stop_words));
        if (depth == 0 && (closes || stops || token->kind == ','))
            break;
        depth += token->kind == '(' || token->kind == '[' || token->kind == TOKEN_CASE;
        depth -= closes;
    }
    return end;
}

bool sees_type(const TokenReader *reader)
{
    return reader_peek(reader)->value != NULL && !reader_sees(reader, after_type);
}

AstType read_type(TokenReader *reader)
{
    return reader_parse_phrase(reader, TOKEN_START_TYPE, find_end(reader, after_type)).type;
}

static AstStoredExpr read_expr_before(TokenReader *reader, const char *stop_words)
{
    const size_t first = reader->next;
    AstExpr *expr =
        reader_parse_phrase(reader, TOKEN_START_EXPR, find_end(reader, stop_words)).expr;
    return (AstStoredExpr){expr, reader_text_since(reader, first)};
}

AstStoredExpr read_expr(TokenReader *reader)
{
    return read_expr_before(reader, "");
}

AstStoredExpr read_default(TokenReader *reader)
{
    return read_expr_before(reader, CONSTRAINT_WORDS);
}

uint64_t read_size(TokenReader *reader)
{
    static const char units[] = "kmgt";
    const Token *token = reader_peek(reader);
    const bool has_unit = token->kind == TOKEN_SIZE;
    const Text digits = {token->text.bytes, token->text.length - has_unit};
    int64_t number;
    if ((!has_unit && token->kind != TOKEN_NUMBER) || !parse_int64(digits, &number)) {
        reader_fail(reader);
        return 0;
    }
    reader_advance(reader);
    const ptrdiff_t shift =
        has_unit ? 10 * (strchr(units, tolower(digits.bytes[digits.length])) - units + 1) : 0;
    if (number < 1 || number > INT64_MAX >> shift)
        parser_fail(reader->parser, token->position, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "%.*s is out of range", (int)token->text.length, token->text.bytes);
    return (uint64_t)number << shift;
}
