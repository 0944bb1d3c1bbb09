/* parser.h: SQL text to syntax trees, and scripts to statements. Thread-safe. */
#pragma once
#include "common/error.h"
#include "coordinator/sql/ast.h"

enum {
    SQL_MAX_STATEMENT_BYTES = 256 << 20,
    SQL_MAX_NAME_BYTES = 128,
    SQL_MAX_PARAMETERS = 65535,
    /* Of expressions, joins and queries within each other. It bounds every later recursion. */
    SQL_MAX_DEPTH = 1000
};

/* Parses one statement, which may end in a semicolon. Text with nothing but blanks and comments
 * gives AST_STATEMENT_EMPTY. *out lives in the arena and does not point into `text`. */
MUST_CHECK Status parse_statement(Arena *arena, Text text, AstStatement **out, Error *err);
/* The same for one expression, such as the text of an AstStoredExpr. */
MUST_CHECK Status parse_expression(Arena *arena, Text text, AstExpr **out, Error *err);
/* The text with $1 for each :name that is names[0], and so on, in the same positions. It must have
 * every one of the names. */
MUST_CHECK Status parse_number_placeholders(Arena *arena, Text text, const char *const *names,
                                            size_t name_count, Text *out, Error *err);
/* The statement if it is a valid AST_STATEMENT_CALL, else NULL. Others are hardly read. */
const AstStatement *parse_if_command(Arena *arena, Text text);

/* How far the search for a statement's end has come. Zeroed, it is at the start of a script. */
typedef struct ScriptSplitter {
    size_t offset;        /* of the first byte not yet examined */
    size_t comment_depth; /* block comments nest */
    char closer;          /* the byte that ends the open quotation or line comment, or 0 */
    bool has_escapes;     /* the open quotation is E'...' */
    size_t word_start, word_length; /* of the word that ends at `offset`, or of an open $tag$ */
    bool has_statement;             /* something other than blanks and comments has been seen */
    uint8_t function_stage;         /* how much of CREATE FUNCTION ... BEGIN has been seen */
} ScriptSplitter;

/* The length of the first statement of `script`, with its semicolon. The splitter is then zeroed,
 * ready for the text that follows. If the statement has no end yet the result is 0: call again
 * with the same text made longer, and only the new bytes are read. At the end of the input,
 * whatever is left is the last statement. */
size_t script_next_statement(ScriptSplitter *splitter, Text script);

/* After a result of 0: whether the text so far holds only blanks and finished comments. */
bool script_is_blank(const ScriptSplitter *splitter, Text script);
