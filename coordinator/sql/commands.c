#include "coordinator/sql/commands.h"

#include "common/buffer.h"
#include "common/object_name.h"
#include "coordinator/sql/identifiers.h"
#include "coordinator/sql/token_reader.h"
#include "coordinator/sql/user_function.h"

/* A pattern's items stand between blanks:
 *     a|b        one of these tokens          a|b?       the same, or nothing
 *     <name>     a word, string or number     <name=a|b> one of these words
 *     <name,>    values between commas        <name*>    all the words that are left, if any
 *     <name+>    names between commas, each perhaps with a schema and a dot before it
 *     <name@>    the rest of the statement, as written
 *     <name#>    a word or quoted name        <name;>    names between commas, with their quotes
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
    {"alter session set current_schema = <name>", "set schema"},
    {"alter session set <name=search_path> = <value;>", "set"},
    {"alter session set events <events>", "set events"},
    {"alter session set <name> = <value,>", "set"},
    {"alter system drain node <node>", "drain node"},
    {"alter system kill session <session> immediate?", "kill session"},
    {"alter system reset <name>", "alter system"},
    {"alter system reset <name> scope = <scope=memory|spfile|both>", "alter system"},
    {"alter system resume node <node>", "resume node"},
    {"alter system set <name> =|to <value,>", "alter system"},
    {"alter system set <name> =|to <value,> scope = <scope=memory|spfile|both>", "alter system"},
    {"analyze|analyse <option=verbose> <rest@>", "vacuum option"},
    {"analyze|analyse", "analyze"},
    {"analyze|analyse <tables+>", "analyze"},
    {"analyze table <tables+> compute|estimate statistics", "analyze"},
    {"begin work|transaction? <modes*>", "begin"},
    {"close all", "close all"},
    {"close <name>", "close"},
    {"commit work|transaction?", "commit"},
    {"create schema if not <if=exists> <name#>", "create schema"},
    {"create schema <name#>", "create schema"},
    {"create service <name> on nodes ( <nodes,> )", "create service"},
    {"deallocate prepare? all", "deallocate all"},
    {"deallocate prepare? <name>", "deallocate"},
    {"declare <name> <option=binary|scroll> <rest@>", "cursor option"},
    {"declare <name> asensitive|insensitive? no? scroll? cursor with <hold=hold> for <query@>",
     "declare cursor"},
    {"declare <name> asensitive|insensitive? no? scroll? cursor without? hold? for <query@>",
     "declare cursor"},
    {"discard all", "discard all"},
    {"discard temp|temporary", "discard temporary"},
    {"drop schema if <if=exists> <name#> <cascade=cascade>", "drop schema"},
    {"drop schema if <if=exists> <name#> restrict?", "drop schema"},
    {"drop schema <name#> <cascade=cascade>", "drop schema"},
    {"drop schema <name#> restrict?", "drop schema"},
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
    {"set local <name=search_path> =|to <value;>", "set local"},
    {"set session? <name=search_path> =|to <value;>", "set"},
    {"set session? current_schema =|to <name>", "set schema"},
    {"set session? schema <name>", "set schema"},
    {"set local <name> =|to <value,>", "set local"},
    {"set session characteristics as transaction <modes*>", "set characteristics"},
    {"set session? time zone <value>", "set time zone"},
    {"set session? <name> =|to <value,>", "set"},
    {"set transaction <modes*>", "set transaction"},
    {"show all", "show all"},
    {"show transaction isolation level", "show isolation"},
    {"show transaction_read_only", "show read only"},
    {"show parameter? <name>", "show"},
    {"shutdown immediate?", "shutdown"},
    {"start transaction <modes*>", "begin"},
    {"vacuum full? <option=freeze|verbose> <rest@>", "vacuum option"},
    {"vacuum <full=full> <analyze=analyze|analyse>", "vacuum"},
    {"vacuum <full=full>", "vacuum"},
    {"vacuum <analyze=analyze|analyse>", "vacuum"},
    {"vacuum ( <options,> )", "vacuum"},
    {"vacuum", "vacuum"},
    {"vacuum <full=full> <analyze=analyze|analyse> <tables+>", "vacuum"},
    {"vacuum <full=full> <tables+>", "vacuum"},
    {"vacuum <analyze=analyze|analyse> <tables+>", "vacuum"},
    {"vacuum ( <options,> ) <tables+>", "vacuum"},
    {"vacuum <tables+>", "vacuum"},
};

typedef struct Matcher {
    TokenReader reader;
    AstOptionList arguments;
} Matcher;

static Text first_item(const char *items)
{
    return (Text){items, strcspn(items, " ")};
}

static const char *take_value(Matcher *matcher)
{
    const bool is_negative = reader_accept(&matcher->reader, "-");
    const char *value = reader_peek(&matcher->reader)->value;
    if (value == NULL)
        return NULL;
    /* A string may name a task or a service, which would then seem to be in a schema. */
    if (strchr(value, SCHEMA_SEPARATOR) != NULL)
        parser_fail(matcher->reader.parser, reader_peek(&matcher->reader)->position,
                    SQLSTATE_SYNTAX_ERROR, "an argument cannot hold character U+001F");
    reader_advance(&matcher->reader);
    return is_negative ? arena_format(matcher->reader.parser->arena, "-%s", value) : value;
}

/* Values with `separator` between them, or with nothing if it is a blank. */
static const char *take_values(Matcher *matcher, const char *separator)
{
    const bool is_words = *separator == ' ';
    Buffer joined = {0};
    const char *value = take_value(matcher);
    for (; value != NULL; value = take_value(matcher)) {
        buffer_format(&joined, "%s%s", joined.length > 0 ? separator : "", value);
        if (!reader_accept(&matcher->reader, is_words ? "," : separator) && !is_words)
            break;
    }
    const char *values =
        arena_string(matcher->reader.parser->arena, buffer_string(&joined), joined.length);
    buffer_destroy(&joined);
    return value != NULL || is_words ? values : NULL;
}

/* A string is taken as it is, since it may hold a whole list. */
static const char *take_quoted_names(Matcher *matcher)
{
    Arena *arena = matcher->reader.parser->arena;
    Buffer joined = {0};
    const char *value;
    do {
        const bool is_string = reader_peek(&matcher->reader)->kind == TOKEN_STRING;
        value = take_value(matcher);
        if (value != NULL)
            buffer_format(&joined, "%s%s", joined.length > 0 ? ", " : "",
                          is_string ? value : identifier_quote_if_needed(arena, value));
    } while (value != NULL && reader_accept(&matcher->reader, ","));
    const char *names = arena_string(arena, buffer_string(&joined), joined.length);
    buffer_destroy(&joined);
    return value != NULL ? names : NULL;
}

static const char *take_dotted_names(Matcher *matcher)
{
    const char *names = take_values(matcher, ".");
    while (names != NULL && reader_accept(&matcher->reader, ",")) {
        const char *name = take_values(matcher, ".");
        names =
            name != NULL ? arena_format(matcher->reader.parser->arena, "%s,%s", names, name) : NULL;
    }
    return names;
}

static const char *take_rest(Matcher *matcher)
{
    const Token *end = &matcher->reader.tokens.items[matcher->reader.tokens.count - 1];
    const size_t start = (size_t)reader_peek(&matcher->reader)->position - 1;
    matcher->reader.next = matcher->reader.tokens.count - 1;
    return arena_string(matcher->reader.parser->arena, matcher->reader.parser->text.bytes + start,
                        (size_t)end->position - 1 - start);
}

static void add_argument(Matcher *matcher, const char *name, int32_t position, const char *value)
{
    LIST_APPEND(matcher->reader.parser->arena, &matcher->arguments,
                (AstOption){{.text = name, .position = position}, .value = value});
}

/* `item` is what stands between the angle brackets. */
static bool capture(Matcher *matcher, Text item)
{
    const size_t name_length = strcspn(item.bytes, "=,*@#;+>");
    const char form = item.bytes[name_length];
    const Token *first = reader_peek(&matcher->reader);
    if (form == '=' && !token_is_one_of(first->text, text_after(item, name_length + 1)))
        return false;
    if (form == '#' &&
        (first->kind == TOKEN_STRING || first->kind == TOKEN_NUMBER || first->value == NULL))
        return false;
    const char *value = form == ';'   ? take_quoted_names(matcher)
                        : form == ',' ? take_values(matcher, ",")
                        : form == '*' ? take_values(matcher, " ")
                        : form == '+' ? take_dotted_names(matcher)
                        : form == '@' ? take_rest(matcher)
                                      : take_value(matcher);
    add_argument(matcher, arena_string(matcher->reader.parser->arena, item.bytes, name_length),
                 first->position, first->kind == TOKEN_DEFAULT ? NULL : value);
    return value != NULL;
}

static bool match_pattern(Matcher *matcher, const char *items)
{
    matcher->reader.next = matcher->arguments.count = 0;
    while (*items != '\0') {
        const Text item = first_item(items);
        items += item.length + (items[item.length] == ' ');
        const bool is_optional = item.bytes[item.length - 1] == '?';
        if (*item.bytes == '<') {
            if (!capture(matcher, (Text){item.bytes + 1, item.length - 2}))
                return false;
        } else if (token_is_one_of(reader_peek(&matcher->reader)->text,
                                   (Text){item.bytes, item.length - is_optional})) {
            reader_advance(&matcher->reader);
        } else if (!is_optional) {
            return false;
        }
    }
    return reader_is_at_end(&matcher->reader);
}

/* NULL, and the variable that stands for an OUT parameter, give no value. */
static bool match_argument(Matcher *matcher)
{
    const Token *first = reader_peek(&matcher->reader);
    const char *name = NULL;
    if (first->value != NULL && first[1].kind == TOKEN_ARROW) {
        name = take_value(matcher);
        reader_advance(&matcher->reader);
    }
    const bool is_absent =
        reader_accept(&matcher->reader, ":") || reader_peek(&matcher->reader)->kind == TOKEN_NULL;
    const char *value = take_values(matcher, ".");
    add_argument(matcher, name, first->position, is_absent ? NULL : value);
    return value != NULL;
}

/* CALL package.name(...), or with EXEC, or inside BEGIN ... END. A procedure outside the packages
 * trusts its pattern for its arguments, so no call may name one. */
static const char *match_call(Matcher *matcher)
{
    matcher->reader.next = matcher->arguments.count = 0;
    matcher->reader.parser->statement->opens_block = reader_accept(&matcher->reader, "begin");
    const bool is_announced = reader_accept(&matcher->reader, "call|exec");
    reader_accept(&matcher->reader, "execute");
    const char *name = take_values(matcher, ".");
    const bool is_packaged = name != NULL && strchr(name, '.') != NULL;
    if (name == NULL || (!is_announced && !is_packaged))
        return NULL;
    if (reader_accept(&matcher->reader, "(") && !reader_accept(&matcher->reader, ")")) {
        do {
            if (!match_argument(matcher))
                return NULL;
        } while (reader_accept(&matcher->reader, ","));
        if (!reader_accept(&matcher->reader, ")"))
            return NULL;
    }
    if (!reader_is_at_end(&matcher->reader))
        return NULL;
    return is_packaged ? name : arena_format(matcher->reader.parser->arena, "public.%s", name);
}

/* The grammar has ALTER, CREATE and DROP too, so for them the second word decides. */
static bool is_command(const Token *tokens)
{
    if (token_is_one_of(tokens[0].text, text_of("alter|create|drop")))
        return token_is_one_of(tokens[1].text, text_of("schema|service|session|system"));
    for (size_t index = 0; index < COUNT_OF(patterns); index++)
        if (token_is_one_of(tokens[0].text, first_item(patterns[index].items)))
            return true;
    return token_is_one_of(tokens[0].text, text_of("call|exec|execute")) ||
           (tokens[0].kind == TOKEN_IDENTIFIER && tokens[1].kind == '.');
}

bool command_parse(Parser *parser)
{
    Matcher matcher = {.reader.parser = parser};
    /* Most statements are queries, which need not be held against every pattern. */
    if (!reader_scan(&matcher.reader) || matcher.reader.tokens.items->kind == TOKEN_SELECT)
        return false;
    reader_scan(&matcher.reader);
    if (user_function_is_next(&matcher.reader)) {
        user_function_parse(&matcher.reader);
        return true;
    }
    if (!is_command(matcher.reader.tokens.items))
        return false;
    reader_scan_rest(&matcher.reader);
    const char *procedure = NULL;
    for (size_t index = 0; index < COUNT_OF(patterns) && procedure == NULL; index++)
        if (match_pattern(&matcher, patterns[index].items))
            procedure = patterns[index].procedure;
    if (procedure == NULL)
        procedure = match_call(&matcher);
    if (procedure == NULL)
        reader_fail(&matcher.reader);
    parser->statement->kind = AST_STATEMENT_CALL;
    parser->statement->name =
        (AstName){.text = procedure, .position = matcher.reader.tokens.items->position};
    parser->statement->options = matcher.arguments;
    return true;
}
