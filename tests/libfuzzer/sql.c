/* sql.c: the input is a script, which is split and parsed, and never run. */
#include "coordinator/sql/parser.h"
#include "tests/libfuzzer/target.h"

static void parse_in_every_way(Text text)
{
    Arena arena = {0};
    Error err;
    AstStatement *statement;
    if (parse_statement(&arena, text, &statement, &err) != STATUS_OK)
        assert(err.position >= 0 && (size_t)err.position <= text.length + 1);
    AstExpr *expression;
    if (parse_expression(&arena, text, &expression, &err) != STATUS_OK)
        assert(err.position >= 0 && (size_t)err.position <= text.length + 1);
    parse_if_command(&arena, text);
    arena_destroy(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Text rest = fuzz_text(data, size);
    ScriptSplitter splitter = {0};
    for (size_t length; (length = script_next_statement(&splitter, rest)) > 0;) {
        assert(length <= rest.length);
        parse_in_every_way(text_take(&rest, length));
    }
    script_is_blank(&splitter, rest);
    parse_in_every_way(rest);
    return 0;
}
