#include "coordinator/sql/commands.h"

#include "common/buffer.h"
#include "coordinator/sql/grammar.h"

#include <ctype.h>
#include <strings.h>

/* A pattern's items stand between blanks:
 *     a|b        one of these tokens          a|b?       the same, or nothing
 *     <name>     a word, string or number     <name=a|b> one of these words
 *     <name,>    values between commas        <name*>    all the words that are left, if any
 *     <name@>    the rest of the statement, as written
 * What stands in angle brackets becomes the procedure's argument of that name. The word DEFAULT,
 * as a value, leaves the argument out. The first pattern that fits wins. */
typedef struct Pattern {
    const char *items, *procedure;
} Pattern;

static const Pattern patterns[] = {
    {"abort|rollback work|transaction?", "rollback"},
    {"alter session <mode=enable|disable|force> parallel <kind=query|dml|ddl>", "session parallel"},
    {"alter session <mode=force> parallel <kind=query|dml|ddl> parallel <degree>",
     "session parallel"},
    {"alter session set \"_px_trace\" = <topics,>", "set px trace"},
    {"alter session set events <events>", "set events"},
    {"alter session set <name> = <value,>", "set"},
    {"alter system drain node <node>", "drain node"},
    {"alter system kill session <session> immediate?", "kill session"},
    {"alter system reset <name>", "alter system"},
    {"alter system reset <name> scope = <scope=memory|spfile|both>", "alter system"},
    {"alter system resume node <node>", "resume node"},
    {"alter system set <name> =|to <value,>", "alter system"},
    {"alter system set <name> =|to <value,> scope = <scope=memory|spfile|both>", "alter system"},
    {"alter table <table> <degree=noparallel|parallel>", "alter table parallel"},
    {"alter table <table> parallel <degree>", "alter table parallel"},
    {"alter table <table> parallel ( degree? <degree> )", "alter table parallel"},
    {"begin work|transaction? <modes*>", "begin"},
    {"close all", "close all"},
    {"close <name>", "close"},
    {"commit work|transaction?", "commit"},
    {"create service <name> on nodes ( <nodes,> )", "create service"},
    {"deallocate prepare? all", "deallocate all"},
    {"deallocate prepare? <name>", "deallocate"},
    {"declare <name> <option=binary|scroll> <rest@>", "cursor option"},
    {"declare <name> asensitive|insensitive? no? scroll? cursor with <hold=hold> for <query@>",
     "declare cursor"},
    {"declare <name> asensitive|insensitive? no? scroll? cursor without? hold? for <query@>",
     "declare cursor"},
    {"discard all", "discard all"},
    {"drop service <name>", "drop service"},
    {"end work|transaction?", "end"},
    {"fetch|move <option=absolute|backward|first|last|prior|relative> <name> <rest@>",
     "cursor option"},
    {"fetch forward|next? from|in? <name>", "fetch"},
    {"fetch forward? <count> from|in? <name>", "fetch"},
    {"move forward|next? from|in? <name>", "move"},
    {"move forward? <count> from|in? <name>", "move"},
    {"release savepoint? <name>", "release"},
    {"reset all", "reset all"},
    {"reset <name>", "set"},
    {"rollback work|transaction? to savepoint? <name>", "rollback to"},
    {"savepoint <name>", "savepoint"},
    {"set autocommit =|to? <value=on|off>", "set autocommit"},
    {"set local <name> =|to <value,>", "set local"},
    {"set session characteristics as transaction <modes*>", "set characteristics"},
    {"set session? time zone <value>", "set time zone"},
    {"set session? <name> =|to <value,>", "set"},
    {"set transaction <modes*>", "set transaction"},
    {"show transaction isolation level", "show isolation"},
    {"show transaction_read_only", "show read only"},
    {"show parameter? <name>", "show"},
    {"shutdown immediate?", "shutdown"},
    {"start transaction <modes*>", "begin"},
};

typedef struct Token {
    Text text;         /* as written */
    const char *value; /* of a word, string or number; otherwise NULL */
    int kind;
    int32_t position;
} Token;

typedef struct Matcher {
    Parser *parser;
    LIST(Token) tokens; /* the last stands for the end, and nothing matches it */
    size_t next, furthest;
    AstOptionList arguments;
} Matcher;

static Text first_item(const char *items)
{
    return (Text){items, strcspn(items, " ")};
}

static bool is_one_of(Text token, Text choices)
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

static const Token *peek(const Matcher *matcher)
{
    return &matcher->tokens.items[matcher->next];
}

static void advance(Matcher *matcher)
{
    matcher->next++;
    matcher->furthest = MAX(matcher->furthest, matcher->next);
}

static bool accept(Matcher *matcher, const char *choices)
{
    const bool is_there = is_one_of(peek(matcher)->text, text_of(choices));
    if (is_there)
        advance(matcher);
    return is_there;
}

static const char *take_value(Matcher *matcher)
{
    const bool is_negative = accept(matcher, "-");
    const char *value = peek(matcher)->value;
    if (value == NULL)
        return NULL;
    advance(matcher);
    return is_negative ? arena_format(matcher->parser->arena, "-%s", value) : value;
}

/* Values with `separator` between them, or with nothing if it is a blank. */
static const char *take_values(Matcher *matcher, const char *separator)
{
    const bool is_words = *separator == ' ';
    Buffer joined = {0};
    const char *value = take_value(matcher);
    for (; value != NULL; value = take_value(matcher)) {
        buffer_format(&joined, "%s%s", joined.length > 0 ? separator : "", value);
        if (!accept(matcher, is_words ? "," : separator) && !is_words)
            break;
    }
    const char *values =
        arena_string(matcher->parser->arena, buffer_string(&joined), joined.length);
    buffer_destroy(&joined);
    return value != NULL || is_words ? values : NULL;
}

static const char *take_rest(Matcher *matcher)
{
    const Token *end = &matcher->tokens.items[matcher->tokens.count - 1];
    const size_t start = (size_t)peek(matcher)->position - 1;
    matcher->next = matcher->tokens.count - 1;
    return arena_string(matcher->parser->arena, matcher->parser->text.bytes + start,
                        (size_t)end->position - 1 - start);
}

static void add_argument(Matcher *matcher, const char *name, int32_t position, const char *value)
{
    LIST_APPEND(matcher->parser->arena, &matcher->arguments,
                (AstOption){{.text = name, .position = position}, value});
}

/* `item` is what stands between the angle brackets. */
static bool capture(Matcher *matcher, Text item)
{
    const size_t name_length = strcspn(item.bytes, "=,*@>");
    const char form = item.bytes[name_length];
    const Token *first = peek(matcher);
    if (form == '=' && !is_one_of(first->text, text_after(item, name_length + 1)))
        return false;
    const char *value = form == ','   ? take_values(matcher, ",")
                        : form == '*' ? take_values(matcher, " ")
                        : form == '@' ? take_rest(matcher)
                                      : take_value(matcher);
    add_argument(matcher, arena_string(matcher->parser->arena, item.bytes, name_length),
                 first->position, first->kind == TOKEN_DEFAULT ? NULL : value);
    return value != NULL;
}

static bool is_at_end(const Matcher *matcher)
{
    return matcher->next + 1 == matcher->tokens.count;
}

static bool match_pattern(Matcher *matcher, const char *items)
{
    matcher->next = matcher->arguments.count = 0;
    while (*items != '\0') {
        const Text item = first_item(items);
        items += item.length + (items[item.length] == ' ');
        const bool is_optional = item.bytes[item.length - 1] == '?';
        if (*item.bytes == '<') {
            if (!capture(matcher, (Text){item.bytes + 1, item.length - 2}))
                return false;
        } else if (is_one_of(peek(matcher)->text, (Text){item.bytes, item.length - is_optional})) {
            advance(matcher);
        } else if (!is_optional) {
            return false;
        }
    }
    return is_at_end(matcher);
}

/* NULL, and the variable that stands for an OUT parameter, give no value. */
static bool match_argument(Matcher *matcher)
{
    const Token *first = peek(matcher);
    const char *name = NULL;
    if (first->value != NULL && first[1].kind == TOKEN_ARROW) {
        name = take_value(matcher);
        advance(matcher);
    }
    const bool is_absent = accept(matcher, ":") || peek(matcher)->kind == TOKEN_NULL;
    const char *value = take_values(matcher, ".");
    add_argument(matcher, name, first->position, is_absent ? NULL : value);
    return value != NULL;
}

/* CALL package.name(...), or with EXEC, or inside BEGIN ... END. A procedure outside the packages
 * trusts its pattern for its arguments, so no call may name one. */
static const char *match_call(Matcher *matcher)
{
    matcher->next = matcher->arguments.count = 0;
    matcher->parser->statement->opens_block = accept(matcher, "begin");
    const bool is_announced = accept(matcher, "call|exec");
    accept(matcher, "execute");
    const char *name = take_values(matcher, ".");
    const bool is_packaged = name != NULL && strchr(name, '.') != NULL;
    if (name == NULL || (!is_announced && !is_packaged))
        return NULL;
    if (accept(matcher, "(") && !accept(matcher, ")")) {
        do {
            if (!match_argument(matcher))
                return NULL;
        } while (accept(matcher, ","));
        if (!accept(matcher, ")"))
            return NULL;
    }
    if (!is_at_end(matcher))
        return NULL;
    return is_packaged ? name : arena_format(matcher->parser->arena, "public.%s", name);
}

static const char *value_of(int kind, const SQL_STYPE *value, Text text)
{
    if (kind == TOKEN_STRING || kind == TOKEN_NUMBER)
        return value->TOKEN_STRING.bytes;
    const unsigned char first = (unsigned char)*text.bytes;
    const bool is_word = kind == TOKEN_IDENTIFIER || isalpha(first);
    return is_word ? value->TOKEN_IDENTIFIER.text : NULL;
}

static bool read_token(Matcher *matcher)
{
    Parser *parser = matcher->parser;
    SQL_STYPE value;
    Token token = {0};
    token.kind = parser_next_token(&value, &token.position, parser);
    const bool is_end = parser->has_failed || token.kind == TOKEN_YYEOF;
    token.text = is_end ? text_of("") : parser->token;
    token.value = is_end ? NULL : value_of(token.kind, &value, token.text);
    LIST_APPEND(parser->arena, &matcher->tokens, token);
    return !is_end;
}

/* The grammar has CREATE and DROP too, so for them the second word decides. */
static bool is_command(const Token *tokens)
{
    if (is_one_of(tokens[0].text, text_of("create|drop")))
        return is_one_of(tokens[1].text, text_of("service"));
    for (size_t index = 0; index < COUNT_OF(patterns); index++)
        if (is_one_of(tokens[0].text, first_item(patterns[index].items)))
            return true;
    return is_one_of(tokens[0].text, text_of("call|exec|execute")) ||
           (tokens[0].kind == TOKEN_IDENTIFIER && tokens[1].kind == '.');
}

static void fail_at_furthest(const Matcher *matcher)
{
    Parser *parser = matcher->parser;
    const Token *token = &matcher->tokens.items[matcher->furthest];
    parser->token = token->text;
    parser->previous_token = matcher->furthest > 0 ? token[-1].text : text_of("");
    parser_fail_at_token(parser, token->position);
}

bool command_parse(Parser *parser)
{
    Matcher matcher = {.parser = parser};
    /* Most statements are queries, which need not be held against every pattern. */
    if (!read_token(&matcher) || matcher.tokens.items->kind == TOKEN_SELECT)
        return false;
    bool has_more = read_token(&matcher);
    if (!is_command(matcher.tokens.items))
        return false;
    while (has_more)
        has_more = read_token(&matcher);
    Token *last = &matcher.tokens.items[matcher.tokens.count - 2];
    if (last->kind == ';') {
        *last = (Token){.text = text_of(""), .position = last->position};
        matcher.tokens.count--;
    }
    const char *procedure = NULL;
    for (size_t index = 0; index < COUNT_OF(patterns) && procedure == NULL; index++)
        if (match_pattern(&matcher, patterns[index].items))
            procedure = patterns[index].procedure;
    if (procedure == NULL)
        procedure = match_call(&matcher);
    if (procedure == NULL)
        fail_at_furthest(&matcher);
    parser->statement->kind = AST_STATEMENT_CALL;
    parser->statement->name =
        (AstName){.text = procedure, .position = matcher.tokens.items->position};
    parser->statement->options = matcher.arguments;
    return true;
}
