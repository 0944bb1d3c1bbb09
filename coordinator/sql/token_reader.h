/* token_reader.h: a statement's tokens as a list, for what is read without the grammar.
 *
 * After the first failure every token is the last one, which nothing matches. So loops end, and a
 * reader need not check each step. `words` are in lower case; "a|b c" is a or b, and then c. */
#pragma once
#include "coordinator/sql/grammar.h"

typedef struct Token {
    Text text;         /* as written */
    const char *value; /* of a word, string or number; otherwise NULL */
    int kind;
    int32_t position;
    SQL_STYPE scanned;
} Token;

typedef struct TokenReader {
    Parser *parser;
    LIST(Token) tokens; /* the last stands for the end */
    size_t next, furthest;
} TokenReader;

/* Adds one token to the list. Returns false if that is the end. */
bool reader_scan(TokenReader *reader);
/* Adds all that are left, but for a final semicolon. */
void reader_scan_rest(TokenReader *reader);

bool token_is_one_of(Text token, Text choices);
const Token *reader_peek(const TokenReader *reader);
void reader_advance(TokenReader *reader);
bool reader_is_at_end(const TokenReader *reader);
bool reader_sees(const TokenReader *reader, const char *words);
/* Takes all the words or none. */
bool reader_accept(TokenReader *reader, const char *words);
void reader_expect(TokenReader *reader, const char *words);
/* Blames the furthest token that was reached. */
void reader_fail(TokenReader *reader);

/* The text of the tokens from `first` to the one last taken. */
const char *reader_text_since(const TokenReader *reader, size_t first);
/* Has the grammar read the tokens before `end` as what the token `start` announces. */
Phrase reader_parse_phrase(TokenReader *reader, int start, size_t end);
