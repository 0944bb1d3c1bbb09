/* parse_state.h: what the scanner and the grammar share while they read one statement.
 * Actions do not return errors: the first is recorded here, and the next token ends the parse. */
#pragma once
#include "coordinator/sql/parser.h"

/* A part of a statement that the grammar has read by itself. */
typedef union Phrase {
    AstExpr *expr;
    AstQuery *query;
    AstName name;
    AstType type;
} Phrase;

typedef struct Parser {
    Arena *arena;
    Text text;
    AstStatement *statement;
    void *scanner;
    size_t offset;              /* of the first byte not yet scanned */
    Text token, previous_token; /* as written; empty at either end of the text */
    int token_kind;
    size_t comment_start, comment_depth;
    Text dollar_tag;         /* that opened the string being scanned; it lies in `text` */
    AstNameList table_names; /* that queries have read so far, in the order written */
    int start_token;         /* given to the grammar first, to ask for a phrase; or 0 */
    const struct Token *replayed, *replay_end; /* given to it in place of the scanner's */
    Phrase phrase;
    Error *err;
    bool has_failed;
} Parser;

PRINTF_LIKE(4, 5)
void parser_fail(Parser *parser, int32_t position, SqlState sqlstate, const char *format, ...);
void parser_refuse(Parser *parser, int32_t position, const char *feature);
/* For a word of the syntax that is no keyword. `expected` is in lower case. */
void require_word(Parser *parser, AstName word, const char *expected);
/* Fails for an EXPLAIN of what never has a plan. */
void check_explained(Parser *parser, int32_t position);
/* Blames the newest token, or names the missing feature that it belongs to. */
void parser_fail_at_token(Parser *parser, int32_t position);
