#include "common/buffer.h"
#include "coordinator/sql/parser.h"
#include "tests/unit/unit.h"

static AstStatement *parse(Arena *arena, const char *sql)
{
    AstStatement *statement = NULL;
    Error err;
    CU_ASSERT_FATAL(parse_statement(arena, text_of(sql), &statement, &err) == STATUS_OK);
    return statement;
}

static const AstExpr *parse_first_item(Arena *arena, const char *sql)
{
    return parse(arena, sql)->query->select.items.items[0].expr;
}

static Error parse_failure(Text sql)
{
    Arena arena = {0};
    AstStatement *statement;
    Error err = {0};
    CU_ASSERT(parse_statement(&arena, sql, &statement, &err) == STATUS_FAILED);
    arena_destroy(&arena);
    return err;
}

static bool fails_at(const char *sql, SqlState sqlstate, int32_t position)
{
    const Error err = parse_failure(text_of(sql));
    return err.sqlstate == sqlstate && err.position == position;
}

static const char *repeat(Arena *arena, const char *start, const char *piece, size_t count,
                          const char *end)
{
    Buffer text = {0};
    buffer_append_string(&text, start);
    for (size_t index = 0; index < count; index++)
        buffer_append_string(&text, piece);
    buffer_append_string(&text, end);
    const char *copy = arena_string(arena, text.bytes, text.length);
    buffer_destroy(&text);
    return copy;
}

UNIT_TEST(parser, keeps_precedence_and_positions)
{
    Arena arena = {0};
    const AstExpr *sum = parse_first_item(&arena, "SELECT a + b * 2");
    CU_ASSERT_STRING_EQUAL(sum->name.text, "+");
    CU_ASSERT_EQUAL(sum->position, 10);
    CU_ASSERT_STRING_EQUAL(sum->arguments.items[1]->name.text, "*");
    CU_ASSERT_EQUAL(sum->arguments.items[1]->arguments.items[0]->position, 12);

    const AstExpr *both = parse_first_item(&arena, "SELECT NOT a BETWEEN 1 AND 2 AND b");
    CU_ASSERT_EQUAL(both->kind, AST_AND);
    CU_ASSERT_EQUAL(both->arguments.items[0]->kind, AST_NOT);
    CU_ASSERT_EQUAL(both->arguments.items[0]->arguments.items[0]->kind, AST_BETWEEN);
    arena_destroy(&arena);
}

UNIT_TEST(parser, reads_names_and_strings)
{
    Arena arena = {0};
    CU_ASSERT_STRING_EQUAL(parse_first_item(&arena, "SELECT V$X#1")->name.text, "v$x#1");
    CU_ASSERT_STRING_EQUAL(parse_first_item(&arena, "SELECT \"A\"\"b\"")->name.text, "A\"b");
    CU_ASSERT_STRING_EQUAL(parse_first_item(&arena, "SELECT 'it''s'")->literal.bytes, "it's");
    CU_ASSERT_STRING_EQUAL(parse_first_item(&arena, "SELECT 'a\\t'")->literal.bytes, "a\\t");
    CU_ASSERT_STRING_EQUAL(parse_first_item(&arena, "SELECT E'a\\t'")->literal.bytes, "a\t");
    CU_ASSERT_EQUAL(parse(&arena, " /* a /* b */ c */ ; -- d")->kind, AST_STATEMENT_EMPTY);
    arena_destroy(&arena);
}

UNIT_TEST(parser, points_at_mistakes)
{
    CU_ASSERT(fails_at("SELECT 1 +", SQLSTATE_SYNTAX_ERROR, 11));
    CU_ASSERT(fails_at("SELECT a, , b FROM t", SQLSTATE_SYNTAX_ERROR, 11));
    CU_ASSERT(fails_at("SELECT 'a''", SQLSTATE_SYNTAX_ERROR, 8));
    CU_ASSERT(fails_at("SELECT 1 /* /* */", SQLSTATE_SYNTAX_ERROR, 10));
    CU_ASSERT(fails_at("SELECT 1; SELECT 2", SQLSTATE_SYNTAX_ERROR, 11));
    CU_ASSERT(fails_at("SELECT '\xff'", SQLSTATE_INVALID_ENCODING, 9));
    CU_ASSERT_EQUAL(parse_failure((Text){"SELECT 1\0+1", 11}).sqlstate, SQLSTATE_INVALID_ENCODING);
}

UNIT_TEST(parser, keeps_chains_flat)
{
    enum { LINKS = 20 * SQL_MAX_DEPTH };
    Arena arena = {0};
    const AstExpr *any = parse_first_item(&arena, repeat(&arena, "SELECT a", " OR a", LINKS, ""));
    CU_ASSERT_EQUAL(any->arguments.count, LINKS + 1);
    const char *sql = repeat(&arena, "SELECT 1", " UNION ALL SELECT 1", LINKS, "");
    CU_ASSERT_EQUAL(parse(&arena, sql)->query->operands.count, LINKS + 1);
    arena_destroy(&arena);
}

UNIT_TEST(parser, refuses_deep_nesting)
{
    static const char *const pieces[] = {"(", "1 + ", "NOT ", "- ", "(SELECT ", "* FROM (SELECT "};
    Arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(pieces); index++) {
        const char *sql = repeat(&arena, "SELECT ", pieces[index], 100000, "1");
        CU_ASSERT_EQUAL(parse_failure(text_of(sql)).sqlstate, SQLSTATE_STATEMENT_TOO_COMPLEX);
    }
    const char *deepest = repeat(&arena, "SELECT 1", " + 1", SQL_MAX_DEPTH - 1, "");
    CU_ASSERT_EQUAL(parse(&arena, deepest)->query->depth, SQL_MAX_DEPTH);
    arena_destroy(&arena);
}

UNIT_TEST(hints, come_from_every_block_in_order)
{
    Arena arena = {0};
    const HintList hints = parse(&arena, "INSERT /*+ append */ INTO t SELECT/*+ PARALLEL (e,4) "
                                         "Full(\"a b\")*/ 1 /*+ misplaced */ UNION SELECT --+ x\n2")
                               ->hints;
    CU_ASSERT_EQUAL_FATAL(hints.count, 4);
    CU_ASSERT(hint_is(&hints.items[0], "APPEND"));
    CU_ASSERT_EQUAL(hints.items[0].arguments.count, 0);
    CU_ASSERT_STRING_EQUAL(hints.items[1].text, "PARALLEL (e,4)");
    CU_ASSERT_EQUAL_FATAL(hints.items[1].arguments.count, 2);
    CU_ASSERT_STRING_EQUAL(hints.items[1].arguments.items[1], "4");
    CU_ASSERT_STRING_EQUAL(hints.items[2].arguments.items[0], "a b");
    CU_ASSERT_STRING_EQUAL(hints.items[3].name, "x");
    arena_destroy(&arena);
}

UNIT_TEST(hints, never_fail_a_statement)
{
    Arena arena = {0};
    const HintList hints = parse(&arena, "SELECT /*+ ORDERED PARALLEL(4 FULL(t) */ 1")->hints;
    CU_ASSERT_EQUAL_FATAL(hints.count, 2);
    CU_ASSERT(hint_is(&hints.items[0], "ordered"));
    CU_ASSERT_STRING_EQUAL(hints.items[1].name, "");
    CU_ASSERT_STRING_EQUAL(hints.items[1].text, "PARALLEL(4 FULL(t)");
    CU_ASSERT_EQUAL(parse(&arena, "SELECT /*+*/ 1")->hints.count, 0);
    CU_ASSERT_EQUAL(parse(&arena, "SELECT /*+ ') \" */ 1")->hints.count, 1);
    arena_destroy(&arena);
}

UNIT_TEST(script, finds_the_same_end_however_the_text_arrives)
{
    const Text script = text_of("SELECT ';''', \";\" -- ;\n/* ; /*/ ; */ ; */ - 1 / 2; SELECT 2;");
    const size_t expected = script.length - strlen(" SELECT 2;");
    ScriptSplitter splitter = {0};
    CU_ASSERT_EQUAL(script_next_statement(&splitter, script), expected);
    for (size_t length = 0; length < expected; length++)
        CU_ASSERT_EQUAL(script_next_statement(&splitter, (Text){script.bytes, length}), 0);
    CU_ASSERT_EQUAL(script_next_statement(&splitter, (Text){script.bytes, expected}), expected);
}

static bool is_blank(const char *script)
{
    ScriptSplitter splitter = {0};
    return script_next_statement(&splitter, text_of(script)) == 0 &&
           script_is_blank(&splitter, text_of(script));
}

UNIT_TEST(script, tells_blank_text_from_an_unfinished_statement)
{
    CU_ASSERT(is_blank(" \n/* a */ -- b"));
    CU_ASSERT(is_blank("/**/"));
    CU_ASSERT(!is_blank("/* a"));
    CU_ASSERT(!is_blank(" -"));
    CU_ASSERT(!is_blank("SELECT 1\n"));
}

UNIT_TEST(script, skips_escaped_and_dollar_quoted_strings)
{
    static const char *const statements[] = {"SELECT E'\\';''\\';', date'\\', e';\\\\';",
                                             "SELECT $$;$$, $a$;$$;$b$a$, $$$$;",
                                             "SELECT a$b$, $1, v$x#$$;"};
    for (size_t index = 0; index < COUNT_OF(statements); index++) {
        const Text script = text_of(statements[index]);
        ScriptSplitter splitter = {0};
        for (size_t length = 0; length < script.length; length++)
            CU_ASSERT_EQUAL(script_next_statement(&splitter, (Text){script.bytes, length}), 0);
        CU_ASSERT_EQUAL(script_next_statement(&splitter, script), script.length);
    }
}
