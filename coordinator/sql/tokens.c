#include "coordinator/sql/tokens.h"

#include "common/object_name.h"
#include "common/types/parse.h"
#include "coordinator/sql/grammar.h"

#include <stdlib.h>

typedef struct Keyword {
    const char *word;
    int token;
} Keyword;

/* Sorted. The grammar says which of them may also be names. */
static const Keyword keywords[] = {
    {"all", TOKEN_ALL},
    {"alter", TOKEN_ALTER},
    {"analyse", TOKEN_ANALYZE},
    {"analyze", TOKEN_ANALYZE},
    {"and", TOKEN_AND},
    {"anti", TOKEN_CLAUSE_WORD},
    {"any", TOKEN_ANY},
    {"array", TOKEN_ARRAY},
    {"as", TOKEN_AS},
    {"asc", TOKEN_ASC},
    {"asof", TOKEN_CLAUSE_WORD},
    {"between", TOKEN_BETWEEN},
    {"both", TOKEN_TRIM_SIDE},
    {"by", TOKEN_BY},
    {"case", TOKEN_CASE},
    {"cast", TOKEN_CAST},
    {"centuries", TOKEN_UNIT},
    {"century", TOKEN_UNIT},
    {"check", TOKEN_RESERVED},
    {"collate", TOKEN_COLLATE},
    {"connect", TOKEN_CLAUSE_WORD},
    {"constraint", TOKEN_RESERVED},
    {"copy", TOKEN_COPY},
    {"create", TOKEN_CREATE},
    {"cross", TOKEN_CROSS},
    {"current_catalog", TOKEN_CLOCK},
    {"current_date", TOKEN_CLOCK},
    {"current_schema", TOKEN_CLOCK},
    {"current_time", TOKEN_CLOCK},
    {"current_timestamp", TOKEN_CLOCK},
    {"current_user", TOKEN_CLOCK},
    {"day", TOKEN_UNIT},
    {"days", TOKEN_UNIT},
    {"decade", TOKEN_UNIT},
    {"decades", TOKEN_UNIT},
    {"default", TOKEN_DEFAULT},
    {"delete", TOKEN_DELETE},
    {"desc", TOKEN_DESC},
    {"describe", TOKEN_DESCRIBE},
    {"distinct", TOKEN_DISTINCT},
    {"drop", TOKEN_DROP},
    {"else", TOKEN_ELSE},
    {"end", TOKEN_END},
    {"escape", TOKEN_ESCAPE},
    {"except", TOKEN_EXCEPT},
    {"exists", TOKEN_EXISTS},
    {"explain", TOKEN_EXPLAIN},
    {"extract", TOKEN_EXTRACT},
    {"false", TOKEN_FALSE},
    {"fetch", TOKEN_FETCH},
    {"filter", TOKEN_FILTER},
    {"first", TOKEN_FIRST},
    {"for", TOKEN_FOR},
    {"foreign", TOKEN_RESERVED},
    {"from", TOKEN_FROM},
    {"full", TOKEN_FULL},
    {"group", TOKEN_GROUP},
    {"groups", TOKEN_FRAME_UNIT},
    {"having", TOKEN_HAVING},
    {"hour", TOKEN_UNIT},
    {"hours", TOKEN_UNIT},
    {"if", TOKEN_IF},
    {"ignore", TOKEN_NULL_TREATMENT},
    {"ilike", TOKEN_ILIKE},
    {"in", TOKEN_IN},
    {"inner", TOKEN_INNER},
    {"insert", TOKEN_INSERT},
    {"intersect", TOKEN_INTERSECT},
    {"interval", TOKEN_INTERVAL},
    {"into", TOKEN_INTO},
    {"is", TOKEN_IS},
    {"isnull", TOKEN_ISNULL},
    {"join", TOKEN_JOIN},
    {"last", TOKEN_LAST},
    {"lateral", TOKEN_LATERAL},
    {"leading", TOKEN_TRIM_SIDE},
    {"left", TOKEN_LEFT},
    {"like", TOKEN_LIKE},
    {"limit", TOKEN_LIMIT},
    {"localtime", TOKEN_CLOCK},
    {"localtimestamp", TOKEN_CLOCK},
    {"materialized", TOKEN_MATERIALIZED},
    {"merge", TOKEN_MERGE},
    {"microsecond", TOKEN_UNIT},
    {"microseconds", TOKEN_UNIT},
    {"millisecond", TOKEN_UNIT},
    {"milliseconds", TOKEN_UNIT},
    {"minus", TOKEN_EXCEPT},
    {"minute", TOKEN_UNIT},
    {"minutes", TOKEN_UNIT},
    {"month", TOKEN_UNIT},
    {"months", TOKEN_UNIT},
    {"natural", TOKEN_NATURAL},
    {"next", TOKEN_FIRST},
    {"noparallel", TOKEN_PARALLEL},
    {"not", TOKEN_NOT},
    {"notnull", TOKEN_NOTNULL},
    {"null", TOKEN_NULL},
    {"nulls", TOKEN_NULLS},
    {"offset", TOKEN_OFFSET},
    {"on", TOKEN_ON},
    {"only", TOKEN_ONLY},
    {"or", TOKEN_OR},
    {"order", TOKEN_ORDER},
    {"outer", TOKEN_OUTER},
    {"over", TOKEN_OVER},
    {"overlaps", TOKEN_OVERLAPS},
    {"overlay", TOKEN_OVERLAY},
    {"parallel", TOKEN_PARALLEL},
    {"partition", TOKEN_PARTITION},
    {"pivot", TOKEN_CLAUSE_WORD},
    {"placing", TOKEN_PLACING},
    {"position", TOKEN_POSITION},
    {"positional", TOKEN_CLAUSE_WORD},
    {"precision", TOKEN_PRECISION},
    {"primary", TOKEN_RESERVED},
    {"qualify", TOKEN_QUALIFY},
    {"quarter", TOKEN_UNIT},
    {"quarters", TOKEN_UNIT},
    {"range", TOKEN_FRAME_UNIT},
    {"replace", TOKEN_REPLACE},
    {"respect", TOKEN_NULL_TREATMENT},
    {"returning", TOKEN_RETURNING},
    {"right", TOKEN_RIGHT},
    {"row", TOKEN_ROWS},
    {"rows", TOKEN_ROWS},
    {"second", TOKEN_UNIT},
    {"seconds", TOKEN_UNIT},
    {"select", TOKEN_SELECT},
    {"semi", TOKEN_CLAUSE_WORD},
    {"session", TOKEN_SESSION},
    {"session_user", TOKEN_CLOCK},
    {"set", TOKEN_SET},
    {"show", TOKEN_SHOW},
    {"similar", TOKEN_SIMILAR},
    {"some", TOKEN_ANY},
    {"substring", TOKEN_SUBSTRING},
    {"sysdate", TOKEN_CLOCK},
    {"systimestamp", TOKEN_CLOCK},
    {"table", TOKEN_TABLE},
    {"tablesample", TOKEN_TABLESAMPLE},
    {"then", TOKEN_THEN},
    {"to", TOKEN_TO},
    {"trailing", TOKEN_TRIM_SIDE},
    {"trim", TOKEN_TRIM},
    {"true", TOKEN_TRUE},
    {"truncate", TOKEN_TRUNCATE},
    {"try_cast", TOKEN_TRY_CAST},
    {"union", TOKEN_UNION},
    {"unique", TOKEN_UNIQUE},
    {"unknown", TOKEN_UNKNOWN},
    {"unpivot", TOKEN_CLAUSE_WORD},
    {"update", TOKEN_UPDATE},
    {"using", TOKEN_USING},
    {"values", TOKEN_VALUES},
    {"varying", TOKEN_VARYING},
    {"view", TOKEN_VIEW},
    {"week", TOKEN_UNIT},
    {"weeks", TOKEN_UNIT},
    {"when", TOKEN_WHEN},
    {"where", TOKEN_WHERE},
    {"window", TOKEN_WINDOW},
    {"with", TOKEN_WITH},
    {"within", TOKEN_WITHIN},
    {"year", TOKEN_UNIT},
    {"years", TOKEN_UNIT},
};

static int compare_keyword(const void *word, const void *keyword)
{
    return strcmp(word, ((const Keyword *)keyword)->word);
}

int token_of_word(const char *word)
{
    const Keyword *keyword =
        bsearch(word, keywords, COUNT_OF(keywords), sizeof(Keyword), compare_keyword);
    return keyword != NULL ? keyword->token : TOKEN_IDENTIFIER;
}

const char *token_keyword_at(size_t index)
{
    return index < COUNT_OF(keywords) ? keywords[index].word : NULL;
}

static void check_name_length(Parser *parser, size_t length, int32_t position)
{
    if (length == 0)
        parser_fail(parser, position, SQLSTATE_SYNTAX_ERROR, "a quoted name cannot be empty");
    if (length > SQL_MAX_NAME_BYTES)
        parser_fail(parser, position, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                    "name is longer than %d bytes", SQL_MAX_NAME_BYTES);
}

AstName token_word(Parser *parser, Text text, int32_t position)
{
    check_name_length(parser, text.length, position);
    char *word = arena_string(parser->arena, text.bytes, text.length);
    for (char *letter = word; *letter != '\0'; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter += 'a' - 'A';
    return (AstName){.text = word, .position = position};
}

Text token_string(Parser *parser, Text text)
{
    char *bytes = arena_allocate(parser->arena, text.length);
    size_t length = 0;
    for (size_t offset = 1; offset + 1 < text.length; offset++) {
        bytes[length++] = text.bytes[offset];
        offset += text.bytes[offset] == text.bytes[0];
    }
    bytes[length] = '\0';
    return (Text){bytes, length};
}

Text token_number(Parser *parser, Text text)
{
    char *bytes = arena_allocate(parser->arena, text.length + 1);
    size_t length = 0;
    for (size_t offset = 0; offset < text.length; offset++)
        if (text.bytes[offset] != '_')
            bytes[length++] = text.bytes[offset];
    bytes[length] = '\0';
    return (Text){bytes, length};
}

AstName token_quoted_name(Parser *parser, Text text, int32_t position)
{
    const Text name = token_string(parser, text);
    check_name_length(parser, name.length, position);
    if (strchr(name.bytes, SCHEMA_SEPARATOR) != NULL)
        parser_fail(parser, position, SQLSTATE_SYNTAX_ERROR, "a name cannot hold character U+001F");
    return (AstName){.text = name.bytes, .position = position, .is_quoted = true};
}

uint32_t token_parameter(Parser *parser, Text text, int32_t position)
{
    int64_t number;
    if (parse_int64(text_after(text, 1), &number) && number >= 1 && number <= SQL_MAX_PARAMETERS)
        return (uint32_t)number;
    parser_fail(parser, position, SQLSTATE_UNDEFINED_PARAMETER,
                "a parameter's number must be between 1 and %d", SQL_MAX_PARAMETERS);
    return 1;
}

static bool takes_hints(int token)
{
    return token == TOKEN_SELECT || token == TOKEN_INSERT || token == TOKEN_UPDATE ||
           token == TOKEN_DELETE || token == TOKEN_MERGE || token == TOKEN_CREATE ||
           token == TOKEN_ALTER;
}

void token_comment(Parser *parser, Text body)
{
    if (body.length == 0 || body.bytes[0] != '+')
        return;
    if (takes_hints(parser->token_kind))
        hints_parse(parser->arena, (Text){body.bytes + 1, body.length - 1},
                    &parser->statement->hints);
}
