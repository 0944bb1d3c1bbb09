#include "coordinator/sql/token_reader.h"

#include <ctype.h>
#include <strings.h>

static const char *value_of(const Token *token)
{
    if (token->kind == TOKEN_STRING || token->kind == TOKEN_NUMBER)
        return token->scanned.TOKEN_STRING.bytes;
    const unsigned char first = (unsigned char)*token->text.bytes;
    const bool is_word = token->kind == TOKEN_IDENTIFIER || isalpha(first);
    return is_word ? token->scanned.TOKEN_IDENTIFIER.text : NULL;
}

bool reader_scan(TokenReader *reader)
{
    Parser *parser = reader->parser;
    Token token = {0};
    token.kind = parser_next_token(&token.scanned, &token.position, parser);
    const bool is_end = parser->has_failed || token.kind == TOKEN_YYEOF;
    token.text = is_end ? text_of("") : parser->token;
    token.value = is_end ? NULL : value_of(&token);
    LIST_APPEND(parser->arena, &reader->tokens, token);
    return !is_end;
}

void reader_scan_rest(TokenReader *reader)
{
    bool has_more =
        reader->tokens.count == 0 || reader->tokens.items[reader->tokens.count - 1].text.length > 0;
    while (has_more)
        has_more = reader_scan(reader);
    if (reader->tokens.count < 2)
        return;
    Token *last = &reader->tokens.items[reader->tokens.count - 2];
    if (last->kind == ';') {
        *last = (Token){.text = text_of(""), .position = last->position};
        reader->tokens.count--;
    }
}

bool token_is_one_of(Text token, Text choices)
{
    while (choices.length > 0 && token.length > 0) {
        const char *bar = memchr(choices.bytes, '|', choices.length);
        const size_t length = bar != NULL ? (size_t)(bar - choices.bytes) : choices.length;
        if (length == token.length && strncasecmp(choices.bytes, token.bytes, length) == 0)
            return true;
        choices = text_after(choices, MIN(length + 1, choices.length));
    }
    return false;
}

const Token *reader_peek(const TokenReader *reader)
{
    return &reader->tokens
                .items[reader->parser->has_failed ? reader->tokens.count - 1 : reader->next];
}

bool reader_is_at_end(const TokenReader *reader)
{
    return reader_peek(reader)->text.length == 0;
}

void reader_advance(TokenReader *reader)
{
    reader->next += !reader_is_at_end(reader);
    reader->furthest = MAX(reader->furthest, reader->next);
}

/* The number of tokens that the words match, or 0. */
static size_t match_words(const TokenReader *reader, const char *words)
{
    const Token *tokens = reader_peek(reader);
    size_t count = 0;
    for (; *words != '\0'; count++) {
        const Text choices = {words, strcspn(words, " ")};
        if (!token_is_one_of(tokens[count].text, choices))
            return 0;
        words += choices.length + (words[choices.length] == ' ');
    }
    return count;
}

bool reader_sees(const TokenReader *reader, const char *words)
{
    return match_words(reader, words) > 0;
}

bool reader_accept(TokenReader *reader, const char *words)
{
    const size_t count = match_words(reader, words);
    for (size_t taken = 0; taken < count; taken++)
        reader_advance(reader);
    return count > 0;
}

void reader_expect(TokenReader *reader, const char *words)
{
    if (!reader_accept(reader, words))
        reader_fail(reader);
}

void reader_fail(TokenReader *reader)
{
    Parser *parser = reader->parser;
    const Token *token = &reader->tokens.items[reader->furthest];
    parser->token = token->text;
    parser->previous_token = reader->furthest > 0 ? token[-1].text : text_of("");
    parser_fail_at_token(parser, token->position);
}

const char *reader_text_since(const TokenReader *reader, size_t first)
{
    if (reader->next <= first)
        return "";
    const char *start = reader->tokens.items[first].text.bytes;
    const Text last = reader->tokens.items[reader->next - 1].text;
    return arena_string(reader->parser->arena, start, (size_t)(last.bytes + last.length - start));
}

Phrase reader_parse_phrase(TokenReader *reader, int start, size_t end)
{
    Parser *parser = reader->parser;
    if (parser->has_failed)
        return (Phrase){0};
    parser->start_token = start;
    parser->replayed = reader_peek(reader);
    parser->replay_end = &reader->tokens.items[end];
    parser->token = reader->tokens.items[reader->next - 1].text;
    const bool is_read = sql_parse(parser) == 0;
    parser->replayed = NULL;
    while (reader->next < end && !parser->has_failed)
        reader_advance(reader);
    return is_read ? parser->phrase : (Phrase){0};
}
