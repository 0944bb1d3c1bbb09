#include "common/expressions/build.h"
#include "common/expressions/evaluator.h"
#include "common/expressions/function.h"
#include "common/expressions/walk.h"
#include "tests/unit/unit.h"

static ColumnId first_column[] = {0};
static const ColumnList layout = {first_column, 1, 1};

static void print_column(void *context, ColumnId column, Buffer *out)
{
    (void)context;
    buffer_format(out, "%c", 'a' + column);
}

static bool prints_as(const Expr *expr, const char *expected)
{
    Buffer printed = {0};
    expr_print(expr, print_column, NULL, &printed);
    const bool is_same = strcmp(buffer_string(&printed), expected) == 0;
    buffer_destroy(&printed);
    return is_same;
}

static const Expr *decimal(Arena *arena, Int128 value, unsigned scale)
{
    return expr_constant(arena, type_for_range(value, value, scale), (Value){.exact = value});
}

static Status run_on(Arena *arena, const Expr *expr, Vector column, size_t count, Vector *out,
                     Error *err)
{
    Evaluator *evaluator = evaluator_create(arena, &(ExprList){&expr, 1, 1}, &layout);
    return evaluator_run(evaluator,
                         &(Batch){.columns = &column, .column_count = 1, .row_count = count}, arena,
                         out, err);
}

UNIT_TEST(expression, comparisons_convert_the_constant)
{
    Arena arena = {0};
    const Expr *number = expr_column(&arena, 0, type_of(TYPE_INTEGER));
    const Expr *date = expr_column(&arena, 1, type_of(TYPE_DATE));
    CU_ASSERT(prints_as(expr_compare(&arena, COMPARE_GREATER_EQUAL, number, decimal(&arena, 85, 1)),
                        "a>8"));
    CU_ASSERT(
        prints_as(expr_compare(&arena, COMPARE_GREATER, decimal(&arena, -85, 1), number), "a<=-9"));
    CU_ASSERT(prints_as(
        expr_compare(&arena, COMPARE_LESS, date, expr_text(&arena, text_of("2020-01-01 10:00"))),
        "b<=DATE '2020-01-01'"));
    const Expr *items[] = {expr_integer(&arena, 3), decimal(&arena, 10, 1),
                           expr_text(&arena, text_of("3"))};
    CU_ASSERT(prints_as(expr_not(&arena, expr_in_list(&arena, number, &(ExprList){items, 3, 3})),
                        "a NOT IN (1, 3)"));
    arena_destroy(&arena);
}

UNIT_TEST(expression, folding_leaves_what_fails)
{
    Arena arena = {0};
    const Expr *number = expr_column(&arena, 0, type_of(TYPE_INTEGER));
    const Expr *quotient = expr_call(&arena, "/", expr_integer(&arena, 7), number);
    CU_ASSERT(prints_as(expr_replace_column(&arena, quotient, 0, expr_integer(&arena, 2)), "3.5"));
    CU_ASSERT(prints_as(expr_replace_column(&arena, quotient, 0, expr_integer(&arena, 0)), "7/0"));
    CU_ASSERT(prints_as(expr_replace_column(&arena, quotient, 0, expr_null(&arena, number->type)),
                        "NULL"));
    const Expr *again = expr_call(&arena, "/", expr_integer(&arena, 7), number);
    CU_ASSERT(expr_equal(quotient, again) && expr_hash(quotient) == expr_hash(again));
    CU_ASSERT_FALSE(expr_equal(quotient, expr_call(&arena, "/", number, expr_integer(&arena, 7))));
    arena_destroy(&arena);
}

UNIT_TEST(expression, null_rejection)
{
    Arena arena = {0};
    const Expr *inner = expr_column(&arena, 0, type_of(TYPE_INTEGER));
    const Expr *outer = expr_column(&arena, 1, type_of(TYPE_INTEGER));
    const Expr *less =
        expr_compare(&arena, COMPARE_LESS, expr_call(&arena, "+", inner, outer), outer);
    const Expr *zero = expr_integer(&arena, 0);
    CU_ASSERT(expr_is_strict(less, &layout));
    CU_ASSERT(expr_rejects_nulls(expr_and(&arena, expr_is_null(&arena, outer), less), &layout));
    CU_ASSERT_FALSE(
        expr_rejects_nulls(expr_or(&arena, expr_is_null(&arena, outer), less), &layout));
    CU_ASSERT_FALSE(
        expr_rejects_nulls(expr_compare(&arena, COMPARE_DISTINCT, inner, outer), &layout));
    const Expr *filled = expr_coalesce(&arena, inner, zero);
    CU_ASSERT(expr_rejects_nulls(expr_compare(&arena, COMPARE_GREATER, filled, zero), &layout));
    CU_ASSERT_FALSE(expr_rejects_nulls(expr_compare(&arena, COMPARE_EQUAL, filled, zero), &layout));
    arena_destroy(&arena);
}

UNIT_TEST(expression, bounds_settle_conditions)
{
    Arena arena = {0};
    const Expr *year = expr_call(&arena, "year", expr_column(&arena, 0, type_of(TYPE_DATE)), NULL);
    const Expr *is_1970 = expr_compare(&arena, COMPARE_EQUAL, year, expr_integer(&arena, 1970));
    ValueBounds days = {{.exact = 0}, {.exact = 364}, .has_values = true};
    CU_ASSERT_EQUAL(condition_verdict(is_1970, &layout, &days), HOLDS_ALWAYS);
    days.has_nulls = true;
    CU_ASSERT_EQUAL(condition_verdict(is_1970, &layout, &days), HOLDS_SOMETIMES);
    days.max.exact = days.min.exact = 365;
    CU_ASSERT_EQUAL(condition_verdict(is_1970, &layout, &days), HOLDS_NEVER);

    const Expr *like = expr_call(&arena, "like", expr_column(&arena, 0, type_of(TYPE_TEXT)),
                                 expr_text(&arena, text_of("ca%")));
    ValueBounds words = {{.text = text_of("cat")}, {.text = text_of("dog")}, .has_values = true};
    CU_ASSERT_EQUAL(condition_verdict(like, &layout, &words), HOLDS_SOMETIMES);
    words.min.text = text_of("cow");
    CU_ASSERT_EQUAL(condition_verdict(like, &layout, &words), HOLDS_NEVER);
    arena_destroy(&arena);
}

UNIT_TEST(expression, arithmetic_stays_narrow)
{
    Arena arena = {0};
    const Vector cents = vector_of_exact(arena_copy(&arena, (int8_t[]){0, 7, 10}, 3), 1, 0, 10);
    const Expr *column = expr_column(&arena, 0, type_decimal(15, 2));
    const Expr *sum = expr_call(&arena, "+", expr_integer(&arena, 1), column);
    Vector result = {0};
    Error err;
    CU_ASSERT(run_on(&arena, sum, cents, 3, &result, &err) == STATUS_OK);
    CU_ASSERT(result.values == cents.values && result.base == 100);
    CU_ASSERT(run_on(&arena, expr_call(&arena, "*", sum, column), cents, 3, &result, &err) ==
              STATUS_OK);
    CU_ASSERT(result.width == 2 && result.max == 1100 && vector_value(&result, 1).exact == 749);
    arena_destroy(&arena);
}

UNIT_TEST(expression, only_a_used_dictionary_entry_fails)
{
    Arena arena = {0};
    const Text entries[] = {text_of("12"), text_of("twelve")};
    const Dictionary dictionary = {dictionary_new_id(), 2, entries};
    Vector coded = vector_of_exact(arena_copy(&arena, (int8_t[]){0, 0, 1}, 3), 1, 0, 1);
    coded.form = FORM_CODED;
    coded.dictionary = &dictionary;
    const Expr *text = expr_column(&arena, 0, type_of(TYPE_TEXT));
    const Expr *number = expr_cast(&arena, text, type_of(TYPE_INTEGER));
    Vector result = {0};
    Error err;
    CU_ASSERT(run_on(&arena, number, coded, 2, &result, &err) == STATUS_OK &&
              vector_value(&result, 1).exact == 12);
    CU_ASSERT(run_on(&arena, number, coded, 3, &result, &err) == STATUS_FAILED);
    CU_ASSERT(run_on(&arena, expr_call(&arena, "upper", text, NULL), coded, 3, &result, &err) ==
              STATUS_OK);
    CU_ASSERT(result.form == FORM_CODED &&
              text_equal(vector_value(&result, 2).text, text_of("TWELVE")));
    arena_destroy(&arena);
}

UNIT_TEST(expression, a_long_list_finds_its_items)
{
    enum { ITEM_COUNT = 100000, STEP = 1000003 };
    Arena arena = {0};
    ExprList items = {0};
    for (int64_t item = 0; item < ITEM_COUNT; item++)
        LIST_APPEND(&arena, &items, expr_integer(&arena, (ITEM_COUNT - item) * STEP));
    const Value values[] = {
        {.exact = STEP}, {.exact = STEP + 1}, {.exact = (Int128)ITEM_COUNT * STEP}, {.exact = 0}};
    Vector result = {0};
    Error err;
    CU_ASSERT_FATAL(
        run_on(&arena, expr_in_list(&arena, expr_column(&arena, 0, type_of(TYPE_BIGINT)), &items),
               vector_from_values(&arena, CLASS_EXACT, values, 4), 4, &result, &err) == STATUS_OK);
    for (size_t row = 0; row < 4; row++)
        CU_ASSERT_EQUAL(vector_value(&result, row).exact, row % 2 == 0);
    arena_destroy(&arena);
}

UNIT_TEST(expression, registry_rows_are_complete)
{
    for (size_t index = 0; index < function_count(); index++) {
        const Function *row = function_at(index);
        CU_ASSERT_EQUAL(function_index(row), index);
        CU_ASSERT(row->summary != NULL &&
                  (row->run != NULL || row->run_row != NULL || row->resolve != NULL));
    }
    CU_ASSERT_PTR_NULL(function_at(function_count()));
}
