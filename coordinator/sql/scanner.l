/* scanner.l: SQL text to tokens. script.c must agree with it on quotes and comments. */
%option reentrant bison-bridge bison-locations prefix="sql_" extra-type="Parser *"
%option 8bit never-interactive nodefault noinput nounput noyywrap warn

%{
#include "coordinator/sql/grammar.h"
#include "coordinator/sql/tokens.h"

/* The code that Flex writes mixes int and size_t. */
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wconversion"

#define YYSTYPE SQL_STYPE
#define YYLTYPE SQL_LTYPE
#define MATCH ((Text){yytext, (size_t)yyleng})
#define YY_USER_ACTION                      \
    *yylloc = (int32_t)yyextra->offset + 1; \
    yyextra->offset += (size_t)yyleng;

static int fail(Parser *parser, int32_t position, const char *message)
{
    parser_fail(parser, position, SQLSTATE_SYNTAX_ERROR, "%s", message);
    return TOKEN_SQL_error;
}

static int refuse(Parser *parser, int32_t position, const char *feature)
{
    parser_refuse(parser, position, feature);
    return TOKEN_SQL_error;
}

static int comparison(SQL_STYPE *value, Comparison kind)
{
    value->TOKEN_COMPARISON = kind;
    return TOKEN_COMPARISON;
}

static void end_block_comment(Parser *parser)
{
    const size_t body_start = parser->comment_start + 2;
    token_comment(parser, (Text){parser->text.bytes + body_start, parser->offset - 2 - body_start});
}
%}

%x BLOCK_COMMENT

letter  [A-Za-z_\x80-\xff]
word    {letter}({letter}|[0-9$#])*
number  ([0-9]+(\.[0-9]*)?|\.[0-9]+)([Ee][-+]?[0-9]+)?
string  '([^']|'')*
name    \"([^"]|\"\")*

%%

[[:space:]]+ {}
"--".*       { token_comment(yyextra, (Text){yytext + 2, (size_t)yyleng - 2}); }
"/*"         {
                 yyextra->comment_start = yyextra->offset - 2;
                 yyextra->comment_depth = 1;
                 BEGIN(BLOCK_COMMENT);
             }

<BLOCK_COMMENT>{
"/*"         { yyextra->comment_depth++; }
"*/"         {
                 if (--yyextra->comment_depth == 0) {
                     end_block_comment(yyextra);
                     BEGIN(INITIAL);
                 }
             }
[^*/]+|.     {}
<<EOF>>      { return fail(yyextra, (int32_t)yyextra->comment_start + 1, "unterminated comment"); }
}

{word}       {
                 /* Every keyword's value is an AstName too. */
                 yylval->TOKEN_IDENTIFIER = token_word(yyextra, MATCH, *yylloc);
                 return token_of_word(yylval->TOKEN_IDENTIFIER.text);
             }
{name}\"     {
                 yylval->TOKEN_IDENTIFIER = token_quoted_name(yyextra, MATCH, *yylloc);
                 return TOKEN_IDENTIFIER;
             }
{name}       { return fail(yyextra, *yylloc, "unterminated quoted name"); }

{string}'    {
                 yylval->TOKEN_STRING = token_string(yyextra, MATCH);
                 return TOKEN_STRING;
             }
[Ee]{string}' {
                 yylval->TOKEN_STRING = token_escape_string(yyextra, MATCH, *yylloc);
                 return TOKEN_STRING;
             }
[Ee]?{string} { return fail(yyextra, *yylloc, "unterminated quoted string"); }

{number}     {
                 yylval->TOKEN_NUMBER = text_of(arena_string(yyextra->arena, yytext, MATCH.length));
                 return TOKEN_NUMBER;
             }
{number}{letter} { return fail(yyextra, *yylloc, "a number runs into the word after it"); }

"=="         { return comparison(yylval, COMPARE_EQUAL); }
"<>"|"!="|"^=" { return comparison(yylval, COMPARE_NOT_EQUAL); }
"<"          { return comparison(yylval, COMPARE_LESS); }
"<="         { return comparison(yylval, COMPARE_LESS_EQUAL); }
">"          { return comparison(yylval, COMPARE_GREATER); }
">="         { return comparison(yylval, COMPARE_GREATER_EQUAL); }
"||"         { return TOKEN_CONCATENATE; }
"::"         { return TOKEN_DOUBLE_COLON; }
[-+*/%^=(),.;] { return yytext[0]; }

"=>"         { return TOKEN_ARROW; }
"(+)"        { return refuse(yyextra, *yylloc, "the outer join operator (+)"); }
"["          { return refuse(yyextra, *yylloc, "an array"); }
"?"|[$:][0-9]+ { return refuse(yyextra, *yylloc, "a statement parameter"); }
.            { return TOKEN_SQL_UNDEF; }

<<EOF>>      {
                 *yylloc = (int32_t)yyextra->offset + 1;
                 return TOKEN_YYEOF;
             }
