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
#define KEEP_BYTES(count)                        \
    do {                                         \
        const int kept = (int)(count);           \
        yyextra->offset -= (size_t)(yyleng - kept); \
        yyless(kept);                            \
    } while (0)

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

/* Words that are one token, so that none of them need be a keyword. */
static int phrase(SQL_STYPE *value, int32_t position, int token, const char *words)
{
    value->TOKEN_IDENTIFIER = (AstName){.text = words, .position = position};
    return token;
}

static void end_block_comment(Parser *parser)
{
    const size_t body_start = parser->comment_start + 2;
    token_comment(parser, (Text){parser->text.bytes + body_start, parser->offset - 2 - body_start});
}

static int32_t dollar_string_position(const Parser *parser)
{
    return (int32_t)(parser->dollar_tag.bytes - parser->text.bytes) + 1;
}

/* The string whose closing tag has just been scanned. */
static Text dollar_string(Parser *parser)
{
    const Text tag = parser->dollar_tag;
    const char *start = tag.bytes + tag.length;
    const size_t length = (size_t)(parser->text.bytes + parser->offset - tag.length - start);
    return (Text){arena_string(parser->arena, start, length), length};
}
%}

%s BEFORE_FROM_FIRST
%x BLOCK_COMMENT DOLLAR_STRING
%s IN_OPERATOR

letter  [A-Za-z_\x80-\xff]
word    {letter}({letter}|[0-9$#])*
digits  [0-9]+(_[0-9]+)*
number  ({digits}(\.{digits}?)?|\.{digits})([Ee][-+]?[0-9]+)?
string  '([^']|'')*
escaped [Ee]'([^'\\]|''|\\(.|\n))*
tag     \$({letter}({letter}|[0-9])*)?\$
blanks  [[:space:]]*
zone    (?i:time[[:space:]]+zone)
symbol  "="|"<>"|"!="|[<>]=?|"||"|!?~\*?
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

(?i:at)[[:space:]]+{zone} {
                 return phrase(yylval, *yylloc, TOKEN_AT_TIME_ZONE, "at time zone");
             }
(?i:with([[:space:]]+local)?)[[:space:]]+{zone} {
                 return phrase(yylval, *yylloc, TOKEN_ZONE_SUFFIX, "with time zone");
             }
(?i:without)[[:space:]]+{zone} {
                 return phrase(yylval, *yylloc, TOKEN_ZONE_SUFFIX, "without time zone");
             }
(?i:keep){blanks}"("{blanks}(?i:dense_rank)/[[:space:]] {
                 return phrase(yylval, *yylloc, TOKEN_KEEP_RANKED, "keep");
             }
(?i:with[[:space:]]+ordinality) {
                 return phrase(yylval, *yylloc, TOKEN_WITH_ORDINALITY, "with ordinality");
             }
(?i:between[[:space:]]+symmetric)/[[:space:](] {
                 return phrase(yylval, *yylloc, TOKEN_BETWEEN_SYMMETRIC, "between symmetric");
             }
    /* nth_value counts from the first row unless told otherwise. One side of a / must have a fixed
     * length, or Flex keeps a state for each byte of every token in a buffer that cannot grow. */
")"/{blanks}(?i:from[[:space:]]+first[[:space:]]+(over|ignore|respect))[[:space:](] {
                 BEGIN(BEFORE_FROM_FIRST);
                 return ')';
             }
<BEFORE_FROM_FIRST>{blanks}(?i:from[[:space:]]+first) { BEGIN(INITIAL); }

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
[Nn]{string}' {
                 yylval->TOKEN_STRING = token_string(yyextra, text_after(MATCH, 1));
                 return TOKEN_STRING;
             }
[Qq]'[[({<!#|] { return refuse(yyextra, *yylloc, "a string written as q'[...]'"); }
[Uu]&'       { return refuse(yyextra, *yylloc, "a string written as U&'...'"); }
{escaped}'   {
                 yylval->TOKEN_STRING = token_escape_string(yyextra, MATCH, *yylloc);
                 return TOKEN_STRING;
             }
{string}|{escaped} { return fail(yyextra, *yylloc, "unterminated quoted string"); }

{tag}        {
                 yyextra->dollar_tag = (Text){yyextra->text.bytes + *yylloc - 1, MATCH.length};
                 BEGIN(DOLLAR_STRING);
             }

<DOLLAR_STRING>{
{tag}        {
                 if (text_equal(MATCH, yyextra->dollar_tag)) {
                     BEGIN(INITIAL);
                     *yylloc = dollar_string_position(yyextra);
                     yylval->TOKEN_STRING = dollar_string(yyextra);
                     return TOKEN_STRING;
                 }
                 /* Its last $ may begin the closing tag. */
                 KEEP_BYTES(yyleng - 1);
             }
[^$]+|"$"    {}
<<EOF>>      { return fail(yyextra, dollar_string_position(yyextra), "unterminated quoted string"); }
}

"$"[0-9]+    {
                 yylval->TOKEN_PARAMETER = token_parameter(yyextra, MATCH, *yylloc);
                 return TOKEN_PARAMETER;
             }

    /* OPERATOR(pg_catalog.~) is scanned as the symbol alone. */
(?i:operator){blanks}"("{blanks}((?i:pg_catalog)".")?{symbol}{blanks}")" {
                 KEEP_BYTES(strcspn(yytext, "=<>!|~"));
                 BEGIN(IN_OPERATOR);
             }
<IN_OPERATOR>")" { BEGIN(INITIAL); }

{number}     {
                 yylval->TOKEN_NUMBER = token_number(yyextra, MATCH);
                 return TOKEN_NUMBER;
             }
[0-9]+[KMGTkmgt] { return TOKEN_SIZE; }
{number}{letter} { return fail(yyextra, *yylloc, "a number runs into the word after it"); }

"=="         { return comparison(yylval, COMPARE_EQUAL); }
"<>"|"!="|"^=" { return comparison(yylval, COMPARE_NOT_EQUAL); }
"<"          { return comparison(yylval, COMPARE_LESS); }
"<="         { return comparison(yylval, COMPARE_LESS_EQUAL); }
">"          { return comparison(yylval, COMPARE_GREATER); }
">="         { return comparison(yylval, COMPARE_GREATER_EQUAL); }
"||"         { return TOKEN_CONCATENATE; }
"("[ \t]*"+"[ \t]*")" { return TOKEN_OUTER_MARK; }
"&"|"|"|"#"|"<<"|">>" {
                 yylval->TOKEN_BIT_OPERATOR = arena_string(yyextra->arena, yytext, MATCH.length);
                 return TOKEN_BIT_OPERATOR;
             }
"//"         { return TOKEN_DOUBLE_SLASH; }
"**"         { return '^'; }
":="         { return TOKEN_ARROW; }
"::"         { return TOKEN_DOUBLE_COLON; }
!?~\*?       {
                 yylval->TOKEN_MATCHES = arena_string(yyextra->arena, yytext, MATCH.length);
                 return TOKEN_MATCHES;
             }
!?~~\*?      {
                 yylval->TOKEN_LIKE_SYMBOL = arena_string(yyextra->arena, yytext, MATCH.length);
                 return TOKEN_LIKE_SYMBOL;
             }
"->"|"->>"   { return refuse(yyextra, *yylloc, "a JSON operator or a lambda"); }
"@>"|"<@"|"&&" { return refuse(yyextra, *yylloc, "an operator that compares arrays as sets"); }
[-+*/%^=(),.:;{}[\]] { return yytext[0]; }

"=>"         { return TOKEN_ARROW; }
"?"          { return refuse(yyextra, *yylloc, "a parameter that is not written as $1"); }
.            { return TOKEN_SQL_UNDEF; }

<<EOF>>      {
                 *yylloc = (int32_t)yyextra->offset + 1;
                 return TOKEN_YYEOF;
             }
