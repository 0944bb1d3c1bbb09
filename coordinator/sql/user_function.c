#include "coordinator/sql/user_function.h"

#include "common/object_name.h"
#include "coordinator/sql/qualified_names.h"
#include "coordinator/sql/token_reader.h"

enum { MAX_PARAMETERS = 100 };

/* The words that may follow the result's type. */
#define CLAUSE_STARTS                                                                            \
    "as|is|return|begin|language|deterministic|immutable|stable|volatile|strict|returns|called|" \
    "parallel|parallel_enable|pipelined|result_cache|security|cost|leakproof"

bool user_function_is_next(TokenReader *reader)
{
    if (reader_sees(reader, "create or")) {
        reader_scan(reader);
        reader_scan(reader);
    }
    return reader_sees(reader, "create|drop function|macro") ||
           reader_sees(reader, "create or replace function|macro");
}

static AstName read_name(TokenReader *reader)
{
    reader_accept(reader, "public .");
    return reader_parse_phrase(reader, TOKEN_START_NAME, reader->next + !reader_is_at_end(reader))
        .name;
}

/* The next of the words that stands outside parentheses and CASE, or else the end. */
static size_t find_end(const TokenReader *reader, const char *words)
{
    size_t end = reader->next;
    for (int depth = 0; end + 1 < reader->tokens.count; end++) {
        const Text token = reader->tokens.items[end].text;
        if (depth == 0 && token_is_one_of(token, text_of(words)))
            break;
        depth += token_is_one_of(token, text_of("(|[|case"));
        depth -= token_is_one_of(token, text_of(")|]|end"));
    }
    return end;
}

/* Whether the tokens start with a type's name rather than with a parameter's. */
static bool has_only_type(const TokenReader *reader, size_t end)
{
    return end == reader->next + 1 || reader_sees(reader, "double precision") ||
           (end > reader->next &&
            token_is_one_of(reader_peek(reader)[1].text, text_of("(|[|varying|with|without")));
}

static AstFunctionParameter read_parameter(TokenReader *reader, bool has_types)
{
    AstFunctionParameter parameter = {0};
    reader_accept(reader, "in");
    const size_t end = find_end(reader, ",|)|default|=|:=");
    if (!has_types || !has_only_type(reader, end))
        parameter.name = read_name(reader);
    reader_accept(reader, "in");
    if (reader_sees(reader, "out|inout"))
        parser_refuse(reader->parser, reader_peek(reader)->position, "an OUT parameter");
    if (reader->next < end)
        parameter.type = reader_parse_phrase(reader, TOKEN_START_TYPE, end).type;
    if (reader_accept(reader, "default|=|:="))
        parameter.initial =
            reader_parse_phrase(reader, TOKEN_START_EXPR, find_end(reader, ",|)")).expr;
    return parameter;
}

static size_t find_parameter(const AstFunction *function, const char *name)
{
    size_t place = 0;
    FOR_EACH (parameter, &function->parameters) {
        if (parameter->name.text != NULL && strcmp(parameter->name.text, name) == 0)
            break;
        place++;
    }
    return place;
}

static void read_parameters(TokenReader *reader, AstFunction *function)
{
    Parser *parser = reader->parser;
    if (!reader_accept(reader, "(") || reader_accept(reader, ")"))
        return;
    /* Only a function with a type of its own may leave out its parameters' names. */
    const size_t after = MIN(find_end(reader, ")") + 1, reader->tokens.count - 1);
    const bool has_types =
        token_is_one_of(reader->tokens.items[after].text, text_of("return|returns"));
    do {
        const AstFunctionParameter parameter = read_parameter(reader, has_types);
        const AstName name = parameter.name;
        if (name.text != NULL && find_parameter(function, name.text) < function->parameters.count)
            parser_fail(parser, name.position, SQLSTATE_INVALID_FUNCTION_DEFINITION,
                        "parameter \"%s\" is named twice", name.text);
        if (function->parameters.count == MAX_PARAMETERS)
            parser_fail(parser, name.position, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                        "a function may have at most %d parameters", MAX_PARAMETERS);
        LIST_APPEND(parser->arena, &function->parameters, parameter);
    } while (reader_accept(reader, ","));
    reader_expect(reader, ")");
}

static void refuse_body(TokenReader *reader)
{
    parser_refuse(reader->parser, reader_peek(reader)->position,
                  "a function whose body is not one SQL expression");
}

static AstExpr *read_quoted_body(TokenReader *reader)
{
    Parser *parser = reader->parser;
    AstStatement *tree;
    Error unread;
    const Text text = reader_peek(reader)->scanned.TOKEN_STRING;
    if (parse_statement(parser->arena, text, &tree, &unread) != STATUS_OK) {
        if (strcasestr(text.bytes, "begin") != NULL)
            refuse_body(reader);
        parser_fail(parser, reader_peek(reader)->position, unread.sqlstate, "%s", unread.message);
        return NULL;
    }
    const AstExpr *item = ast_lone_expression(tree);
    if (item == NULL)
        refuse_body(reader);
    reader_advance(reader);
    return (AstExpr *)item;
}

static AstExpr *read_block(TokenReader *reader)
{
    reader_accept(reader, "atomic");
    if (!reader_accept(reader, "return|select"))
        refuse_body(reader);
    AstExpr *body = reader_parse_phrase(reader, TOKEN_START_EXPR, find_end(reader, ";")).expr;
    if (!reader_accept(reader, "; end"))
        refuse_body(reader);
    if (!reader_is_at_end(reader))
        read_name(reader);
    return body;
}

static AstExpr *read_body(TokenReader *reader, bool has_types)
{
    if (reader_accept(reader, "is|as begin") || reader_accept(reader, "begin"))
        return read_block(reader);
    if (reader_sees(reader, "is") || reader_sees(reader, "as table"))
        refuse_body(reader);
    if (!reader_accept(reader, "return")) {
        reader_expect(reader, "as");
        if (has_types && reader_peek(reader)->kind == TOKEN_STRING)
            return read_quoted_body(reader);
    }
    return reader_parse_phrase(reader, TOKEN_START_EXPR, reader->tokens.count - 1).expr;
}

/* Every function runs in the servers, which is all that the parallel clauses permit. */
static void read_clauses(TokenReader *reader, AstFunction *function)
{
    for (;;) {
        const int32_t position = reader_peek(reader)->position;
        if (reader_accept(reader, "deterministic|immutable|stable"))
            function->is_deterministic = true;
        else if (reader_accept(reader, "strict") ||
                 reader_accept(reader, "returns null on null input"))
            function->is_strict = true;
        else if (reader_sees(reader, "language") && !reader_sees(reader, "language sql|'sql'"))
            parser_refuse(reader->parser, position, "a function in a language other than SQL");
        else if (reader_sees(reader, "pipelined|result_cache|security|cost|leakproof"))
            parser_refuse(reader->parser, position, "this clause of CREATE FUNCTION");
        else if (!reader_accept(reader, "volatile|parallel_enable") &&
                 !reader_accept(reader, "language sql|'sql'") &&
                 !reader_accept(reader, "parallel safe") &&
                 !reader_accept(reader, "called on null input"))
            return;
    }
}

static void number_parameters(Parser *parser, const AstFunction *function, AstExpr *tree)
{
    if (tree->query != NULL)
        parser_refuse(parser, function->name.position, "a subquery in a function");
    FOR_EACH (argument, &tree->arguments)
        if (!ast_is_named_argument(tree) || argument != tree->arguments.items)
            number_parameters(parser, function, *argument);
    if (tree->kind != AST_COLUMN ||
        (tree->qualifier.text != NULL &&
         strcmp(tree->qualifier.text, object_own_name(function->name.text)) != 0))
        return;
    const size_t place = find_parameter(function, tree->name.text);
    if (place < function->parameters.count)
        *tree =
            (AstExpr){AST_PARAMETER, tree->position, tree->depth, .number = (uint32_t)place + 1};
}

static void read_definition(TokenReader *reader, AstFunction *function)
{
    read_parameters(reader, function);
    const bool has_types = reader_accept(reader, "return|returns");
    if (reader_sees(reader, "table|setof"))
        parser_refuse(reader->parser, reader_peek(reader)->position, "a table function");
    if (has_types)
        function->result =
            reader_parse_phrase(reader, TOKEN_START_TYPE, find_end(reader, CLAUSE_STARTS)).type;
    read_clauses(reader, function);
    function->body = read_body(reader, has_types);
    read_clauses(reader, function);
    if (!reader->parser->has_failed)
        number_parameters(reader->parser, function, function->body);
}

static void add_argument(Parser *parser, const char *name, const char *value)
{
    LIST_APPEND(parser->arena, &parser->statement->options,
                (AstOption){{.text = name}, .value = value});
}

void user_function_parse(TokenReader *reader)
{
    Parser *parser = reader->parser;
    reader_scan_rest(reader);
    const bool drops = reader_accept(reader, "drop function|macro");
    const bool replaces = reader_accept(reader, "create or replace function|macro");
    if (!drops && !replaces)
        reader_expect(reader, "create function|macro");
    const bool is_conditional = reader_accept(reader, drops ? "if exists" : "if not exists");
    AstFunction *function = ARENA_NEW(parser->arena, AstFunction);
    function->name = read_name(reader);
    if (reader_accept(reader, "."))
        function->name =
            writable_name(parser, qualified_name(parser, function->name, read_name(reader)));
    if (drops)
        read_parameters(reader, function);
    else
        read_definition(reader, function);
    if (!reader_is_at_end(reader))
        reader_fail(reader);

    *parser->statement = (AstStatement){.kind = AST_STATEMENT_CALL, .function = function};
    parser->statement->name.text = drops ? "drop function" : "create function";
    add_argument(parser, "name", function->name.text);
    add_argument(parser, "schema", function->name.schema);
    add_argument(parser, "condition", is_conditional ? "if" : (replaces ? "replace" : ""));
    add_argument(parser, "definition",
                 arena_string(parser->arena, parser->text.bytes, parser->text.length));
}
