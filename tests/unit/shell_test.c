#include "coordinator/shell/error_report.h"
#include "coordinator/shell/options.h"
#include "coordinator/shell/output/json_format.h"
#include "coordinator/shell/output/progress_line.h"
#include "coordinator/shell/output/table_format.h"
#include "coordinator/shell/script.h"
#include "tests/unit/unit.h"

#include <math.h>

static ResultColumns sample_columns(void)
{
    static const char *const names[] = {"na\"me", "x"};
    static const Type types[] = {{.id = TYPE_TEXT}, {.id = TYPE_DOUBLE}};
    return (ResultColumns){.count = 2, .names = names, .types = types};
}

static Batch sample_batch(Arena *arena)
{
    const Value texts[] = {
        {.text = text_of("日本語")}, {.text = text_of("a\nb\x1b")}, {.is_null = true}};
    const Value reals[] = {{.real = 12.5}, {.real = NAN}, {.is_null = true}};
    Vector *columns = ARENA_ARRAY(arena, Vector, 2);
    columns[0] = vector_from_values(arena, CLASS_TEXT, texts, 3);
    columns[1] = vector_from_values(arena, CLASS_REAL, reals, 3);
    return (Batch){.columns = columns, .column_count = 2, .row_count = 3};
}

UNIT_TEST(shell, tables_align_wide_characters_and_spell_out_controls)
{
    Arena arena = {0};
    Buffer out = {0};
    TableFormat table = {0};
    const ResultColumns columns = sample_columns();
    const Batch batch = sample_batch(&arena);
    table_format_batch(&table, &out, &columns, &batch);
    table_format_flush(&table, &out, &columns);
    CU_ASSERT_STRING_EQUAL(buffer_string(&out), " na\"me    |    x\n"
                                                "----------+------\n"
                                                " 日本語   | 12.5\n"
                                                " a\\nb\\x1b |  NaN\n"
                                                " NULL     | NULL\n");
    table_format_destroy(&table);
    buffer_destroy(&out);
    arena_destroy(&arena);
}

UNIT_TEST(shell, json_is_escaped)
{
    Arena arena = {0};
    Buffer out = {0};
    const ResultColumns columns = sample_columns();
    const Batch batch = sample_batch(&arena);
    json_format_batch(&out, &columns, &batch, 0);
    json_format_end(&out, batch.row_count);
    CU_ASSERT_STRING_EQUAL(buffer_string(&out),
                           "[{\"na\\\"me\": \"日本語\", \"x\": 12.5},\n"
                           " {\"na\\\"me\": \"a\\nb\\u001b\", \"x\": \"NaN\"},\n"
                           " {\"na\\\"me\": null, \"x\": null}]\n");
    buffer_destroy(&out);
    arena_destroy(&arena);
}

UNIT_TEST(shell, the_caret_counts_characters)
{
    const char *statement = "SELECT\n\t'é', oops\nFROM t";
    Error err;
    error_fill(&err, (int32_t)(strstr(statement, "oops") - statement) + 1,
               SQLSTATE_UNDEFINED_COLUMN, "no such column");
    error_fill_hint(&err, "Try another.");
    Buffer out = {0};
    error_report_format(&out, &err, text_of(statement), 7);
    CU_ASSERT_STRING_EQUAL(buffer_string(&out), "ERROR:  42703: no such column\n"
                                                "LINE 8:  'é', oops\n"
                                                "              ^\n"
                                                "HINT:   Try another.\n");
    buffer_destroy(&out);
}

static Status read_one_byte(Script *script, Error *err)
{
    (void)err;
    script->has_ended = *script->source == '\0';
    if (!script->has_ended)
        buffer_append(&script->text, script->source++, 1);
    return STATUS_OK;
}

UNIT_TEST(shell, statements_are_cut_as_they_arrive)
{
    static const char *const statements[] = {"SELECT ';\n';", " -- a;\nSELECT 2;", "\nSELECT 3",
                                             ""};
    Script script = {.read = read_one_byte, .source = "SELECT ';\n'; -- a;\nSELECT 2;\nSELECT 3"};
    for (size_t index = 0; index < COUNT_OF(statements); index++) {
        ScriptPart part = {0};
        Error err;
        CU_ASSERT_EQUAL(script_next(&script, &part, &err), STATUS_OK);
        CU_ASSERT(text_equal(part.statement, text_of(statements[index])));
        CU_ASSERT_EQUAL(part.first_line, index + 1);
    }
    script_destroy(&script);
}

UNIT_TEST(shell, ranks_get_every_argument_but_workers)
{
    char *arguments[] = {"pxq", "-c", "--workers", "--workers", "3", "--format=csv", NULL};
    Arena arena = {0};
    ShellOptions options;
    Error err;
    CU_ASSERT_EQUAL_FATAL(options_parse(&arena, 6, arguments, &options, &err), STATUS_OK);
    CU_ASSERT_EQUAL(options.worker_count, 3);
    CU_ASSERT_EQUAL_FATAL(options.rank_arguments.count, 3);
    CU_ASSERT_STRING_EQUAL(options.rank_arguments.items[1], "--workers");
    CU_ASSERT_STRING_EQUAL(options.rank_arguments.items[2], "--format=csv");
    arena_destroy(&arena);
}

UNIT_TEST(shell, a_queued_statement_shows_its_place)
{
    Arena arena = {0};
    const StatementProgress queued = {.queue_place = 2, .queue_length = 5};
    const uint64_t elapsed_ns = 65000000000;
    CU_ASSERT_STRING_EQUAL(progress_sentence(&arena, &queued, elapsed_ns),
                           "after 1 min 05 s, queued at place 2 of 5");
    CU_ASSERT(text_equal(progress_bar(&arena, &queued, elapsed_ns, 80),
                         text_of("1 min 05 s  queued at place 2 of 5")));
    arena_destroy(&arena);
}
