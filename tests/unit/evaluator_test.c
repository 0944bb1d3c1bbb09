/* Random expressions over random vectors, at every instruction level, against an interpreter that
 * takes one row at a time. */
#include "common/expressions/construct.h"
#include "common/expressions/evaluator.h"
#include "common/expressions/function.h"
#include "common/expressions/walk.h"
#include "common/kernels/level.h"
#include "common/types/cast.h"
#include "common/types/decimal.h"
#include "common/types/utf8.h"
#include "tests/unit/random_batch.h"
#include "tests/unit/unit.h"

#include <stdio.h>

enum { TRIALS = 6000, BATCHES_PER_TRIAL = 3, MAX_ROWS = 150, COLUMN_COUNT = 8 };
enum { FIRST_TEXT = 5, REAL_COLUMN = 7 };

static const Type column_types[COLUMN_COUNT] = {{.id = TYPE_INTEGER},
                                                {.id = TYPE_BIGINT},
                                                {.id = TYPE_DECIMAL, .precision = 15, .scale = 2},
                                                {.id = TYPE_DECIMAL, .precision = 38, .scale = 18},
                                                {.id = TYPE_DECIMAL, .precision = 38},
                                                {.id = TYPE_TEXT},
                                                {.id = TYPE_TEXT},
                                                {.id = TYPE_DOUBLE}};

/* The interpreter. Each function gives false for an error. */

static bool interpret(Arena *arena, const Expr *expr, const Value *row, Value *out);

static bool is_like(Text text, Text pattern)
{
    if (pattern.length == 0)
        return text.length == 0;
    const Text rest = text_after(pattern, 1);
    const Text next = text_after(text, utf8_prefix_bytes(text, 1));
    if (pattern.bytes[0] == '%')
        return is_like(text, rest) || (text.length > 0 && is_like(next, pattern));
    if (text.length == 0)
        return false;
    if (pattern.bytes[0] == '_')
        return is_like(next, rest);
    return text.bytes[0] == pattern.bytes[0] && is_like(text_after(text, 1), rest);
}

static bool interpret_arithmetic(const Expr *call, Int128 left, Int128 right, Int128 *out)
{
    const unsigned left_scale = expr_argument(call, 0)->type.scale;
    const unsigned right_scale = expr_argument(call, 1)->type.scale;
    switch (call->function->name[0]) {
    case '+':
        return decimal_add(left, right, out);
    case '-':
        return decimal_add(left, -right, out);
    case '*':
        return decimal_multiply_rounded(left, right, left_scale + right_scale - call->type.scale,
                                        out);
    case '/':
        return right != 0 &&
               decimal_divide(left, call->type.scale + right_scale - left_scale, right, out);
    case '%':
        *out = right != 0 ? left % right : 0;
        return right != 0;
    default:
        if (!decimal_shift(left, (int)right - (int)left_scale, out))
            *out = left < 0 ? -DECIMAL_MAX - 1 : DECIMAL_MAX + 1;
        return true;
    }
}

static bool interpret_call(const Expr *call, Value left, Value right, Value *out)
{
    if (expr_is_call(call, "like"))
        out->exact = is_like(left.text, right.text);
    else if (expr_is_call(call, "substring"))
        out->text = text_after(left.text, utf8_prefix_bytes(left.text, (size_t)right.exact - 1));
    else if (expr_is_call(call, "length"))
        out->exact = (Int128)utf8_length(left.text);
    else if (expr_is_call(call, "abs"))
        out->exact = left.exact < 0 ? -left.exact : left.exact;
    else if (expr_is_call(call, "negate"))
        out->exact = -left.exact;
    else if (expr_is_call(call, "floor"))
        out->exact = divide_down(left.exact, power_of_ten(expr_argument(call, 0)->type.scale));
    else if (expr_is_call(call, "least"))
        *out = value_compare(type_class(call->type), right, left) < 0 ? right : left;
    else
        return interpret_arithmetic(call, left.exact, right.exact, &out->exact);
    return true;
}

static bool interpret_operation(Arena *arena, const Expr *expr, const Value *row, Value *out)
{
    const Type type = expr_argument(expr, 0)->type;
    Value left, right = {0};
    if (!interpret(arena, expr_argument(expr, 0), row, &left) ||
        (expr->arguments.count > 1 && !interpret(arena, expr_argument(expr, 1), row, &right)))
        return false;
    *out = (Value){.exact = 0};
    out->is_null = expr_passes_nulls(expr) && (left.is_null || right.is_null);
    if (out->is_null)
        return true;
    Error err;
    switch (expr->kind) {
    case EXPR_CAST:
        return cast_value(arena, type, expr->type, expr->is_assignment, left, out, &err) ==
               STATUS_OK;
    case EXPR_COMPARE:
        out->exact =
            comparison_holds(expr->comparison, value_compare(type_class(type), left, right));
        return true;
    case EXPR_IN_LIST:
        for (size_t index = 1; index < expr->arguments.count; index++)
            out->exact |=
                value_compare(type_class(type), left, expr_argument(expr, index)->value) == 0;
        return true;
    case EXPR_CALL:
        return interpret_call(expr, left, right, out);
    default:
        out->exact = expr->kind == EXPR_NOT ? !left.exact : left.is_null;
        return true;
    }
}

static bool is_truth(Value value, bool truth)
{
    return value_compare(CLASS_EXACT, value, (Value){.exact = truth}) == 0;
}

static bool interpret_connective(Arena *arena, const Expr *expr, const Value *row, Value *out)
{
    bool is_null = false;
    FOR_EACH (term, &expr->arguments) {
        if (!interpret(arena, *term, row, out))
            return false;
        if (is_truth(*out, expr->kind == EXPR_OR))
            return true;
        is_null |= out->is_null;
    }
    out->is_null = is_null;
    return true;
}

static bool interpret_branches(Arena *arena, const Expr *expr, const Value *row, Value *out)
{
    const bool is_case = expr->kind == EXPR_CASE;
    size_t index = 0;
    for (; index + 1 < expr->arguments.count; index += is_case ? 2 : 1) {
        if (!interpret(arena, expr_argument(expr, index), row, out))
            return false;
        if (is_case ? is_truth(*out, true) : !out->is_null)
            return !is_case || interpret(arena, expr_argument(expr, index + 1), row, out);
    }
    return interpret(arena, expr_argument(expr, index), row, out);
}

static bool interpret(Arena *arena, const Expr *expr, const Value *row, Value *out)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
    case EXPR_COLUMN:
        *out = expr->kind == EXPR_CONSTANT ? expr->value : row[expr->column];
        return true;
    case EXPR_AND:
    case EXPR_OR:
        return interpret_connective(arena, expr, row, out);
    case EXPR_CASE:
    case EXPR_COALESCE:
        return interpret_branches(arena, expr, row, out);
    default:
        return interpret_operation(arena, expr, row, out);
    }
}

/* Random expressions. */

static const Expr *random_condition(Random *random, unsigned depth);

static ColumnId random_column(Random *random, TypeClass class)
{
    if (class == CLASS_TEXT)
        return FIRST_TEXT + (random_below(random, 4) == 0);
    return class == CLASS_REAL ? REAL_COLUMN : (ColumnId)random_below(random, FIRST_TEXT);
}

static const Expr *random_constant(Random *random, TypeClass class)
{
    const Type type = column_types[random_column(random, class)];
    if (random_below(random, 12) == 0)
        return expr_null(random->arena, type);
    return expr_constant(random->arena, type, random_value(random, type));
}

static const Expr *random_operand(Random *random, TypeClass class, unsigned depth)
{
    static const char *const operators[] = {"+", "-", "*", "+", "-", "*", "/", "%"};
    static const char *const functions[] = {"abs", "negate", "floor"};
    Arena *arena = random->arena;
    if (depth == 0 || random_below(random, 4) == 0) {
        const ColumnId column = random_column(random, class);
        return random_below(random, 3) ? expr_column(arena, column, column_types[column])
                                       : random_constant(random, class);
    }
    const Expr *first = random_operand(random, class, depth - 1);
    const Expr *second = random_operand(random, class, depth - 1);
    const uint64_t choice = random_below(random, class == CLASS_EXACT ? 14 : 5);
    if (choice < 2)
        return expr_if(arena, random_condition(random, depth - 1), first, second);
    if (choice == 2)
        return expr_coalesce(arena, first, second);
    if (choice == 3)
        return expr_call(arena, "least", first, second);
    if (class == CLASS_TEXT)
        return expr_call(arena, "substring", first,
                         expr_integer(arena, 1 + (int64_t)random_below(random, 3)));
    if (class == CLASS_REAL)
        return expr_cast(arena, random_operand(random, CLASS_EXACT, depth - 1), first->type);
    if (choice == 4)
        return expr_call(arena, "length", random_operand(random, CLASS_TEXT, depth - 1), NULL);
    if (choice == 5)
        return expr_cast(arena, first, second->type);
    if (choice == 6)
        return expr_call(arena, functions[random_below(random, COUNT_OF(functions))], first, NULL);
    return expr_call(arena, operators[random_below(random, COUNT_OF(operators))], first, second);
}

static const Expr *random_test(Random *random, unsigned depth)
{
    Arena *arena = random->arena;
    const TypeClass class = (TypeClass)(random_below(random, 4) % 3);
    const Expr *value = random_operand(random, class, depth);
    const Expr *other = random_operand(random, class, depth);
    const Comparison comparison = (Comparison)random_below(random, COMPARE_DISTINCT + 1);
    ExprList items = {0};
    switch (random_below(random, 7)) {
    case 0:
        return expr_is_null(arena, value);
    case 1:
        for (uint64_t count = 1 + random_below(random, 60); count > 0; count--)
            LIST_APPEND(arena, &items, random_constant(random, class));
        return expr_in_list(arena, value, &items);
    case 2:
        return expr_and(arena,
                        expr_compare(arena, COMPARE_GREATER, value, random_constant(random, class)),
                        expr_compare(arena, comparison, value, random_constant(random, class)));
    case 3:
    case 4:
        if (class == CLASS_TEXT)
            return expr_call(arena, "like", value,
                             random_below(random, 4) ? random_constant(random, class) : other);
        return expr_compare(arena, comparison, value, random_constant(random, class));
    default:
        return expr_compare(arena, comparison, value, other);
    }
}

static const Expr *random_condition(Random *random, unsigned depth)
{
    if (depth == 0 || random_below(random, 2) == 0)
        return random_test(random, depth);
    const Expr *first = random_condition(random, depth - 1);
    if (random_below(random, 4) == 0)
        return expr_not(random->arena, first);
    const Expr *second = random_condition(random, depth - 1);
    return (random_below(random, 2) ? expr_and : expr_or)(random->arena, first, second);
}

/* Checking. */

typedef struct Trial {
    Random random;
    const Expr *expr;
    ColumnList layout;
    Evaluator *values, *marks;
    Vector columns[COLUMN_COUNT];
    Batch batch;
    Value expected[MAX_ROWS];
    ValueBounds bounds[COLUMN_COUNT];
} Trial;

static void note_value(TypeClass class, ValueBounds *bounds, Value value)
{
    bounds->has_nulls |= value.is_null;
    if (value.is_null)
        return;
    if (!bounds->has_values || value_compare(class, value, bounds->min) < 0)
        bounds->min = value;
    if (!bounds->has_values || value_compare(class, value, bounds->max) > 0)
        bounds->max = value;
    bounds->has_values = true;
}

/* False if some row of the new batch fails. */
static bool next_batch(Trial *trial)
{
    const size_t count =
        1 + random_below(&trial->random, random_below(&trial->random, 3) ? MAX_ROWS : 3);
    trial->batch =
        (Batch){.columns = trial->columns, .column_count = COLUMN_COUNT, .row_count = count};
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        trial->columns[column] = random_vector(&trial->random, column_types[column], count);
        trial->bounds[column] = (ValueBounds){0};
    }
    for (size_t row = 0; row < count; row++) {
        Value values[COLUMN_COUNT];
        for (size_t column = 0; column < COLUMN_COUNT; column++) {
            values[column] = vector_value(&trial->columns[column], row);
            note_value(type_class(column_types[column]), &trial->bounds[column], values[column]);
        }
        if (!interpret(trial->random.arena, trial->expr, values, &trial->expected[row]))
            return false;
    }
    return true;
}

static bool gives_expected_values(Trial *trial, Arena *scratch)
{
    const Type type = trial->expr->type;
    Vector result;
    Error err;
    if (evaluator_run(trial->values, &trial->batch, scratch, &result, &err) != STATUS_OK)
        return false;
    Vector without_nulls = result;
    without_nulls.nulls = NULL;
    for (size_t row = 0; row < trial->batch.row_count; row++) {
        const Value expected = trial->expected[row];
        const Value held = vector_value(&without_nulls, row);
        if (value_compare(type_class(type), vector_value(&result, row), expected) != 0)
            return false;
        if (result.form == FORM_EXACT &&
            (held.exact < result.min || held.exact > result.max ||
             (!expected.is_null && !type_holds(type, held.exact, held.exact))))
            return false;
    }
    return true;
}

static bool gives_expected_marks(Trial *trial, Arena *scratch)
{
    uint8_t marks[MAX_ROWS];
    Error err;
    if (evaluator_mark(trial->marks, &trial->batch, scratch, marks, &err) != STATUS_OK)
        return false;
    const Verdict verdict = condition_verdict(trial->expr, &trial->layout, trial->bounds);
    for (size_t row = 0; row < trial->batch.row_count; row++) {
        const bool is_true = is_truth(trial->expected[row], true);
        if (marks[row] != is_true || verdict == (is_true ? HOLDS_NEVER : HOLDS_ALWAYS))
            return false;
    }
    return true;
}

static bool agrees_at_every_level(Trial *trial)
{
    const CpuLevel best = kernel_level;
    bool agrees = true;
    for (unsigned level = 0; level <= best; level++) {
        Arena scratch = {0};
        kernel_level = (CpuLevel)level;
        agrees = agrees && gives_expected_values(trial, &scratch) &&
                 (trial->expr->type.id != TYPE_BOOLEAN || gives_expected_marks(trial, &scratch));
        arena_destroy(&scratch);
    }
    kernel_level = best;
    return agrees;
}

static void print_column(void *context, ColumnId column, Buffer *out)
{
    (void)context;
    buffer_format(out, "c%u", column);
}

static void report(uint64_t seed, const Expr *expr)
{
    Buffer printed = {0};
    expr_print(expr, print_column, NULL, &printed);
    printf("\nseed %llu is wrong: %.300s\n", (unsigned long long)seed, buffer_string(&printed));
    buffer_destroy(&printed);
    CU_FAIL("the evaluator and the interpreter differ");
}

/* Returns how many batches were compared. */
static unsigned run_trial(Arena *arena, uint64_t seed)
{
    Trial trial = {.random = {seed << 32, arena}};
    const unsigned depth = (unsigned)(seed / 8 % 4);
    trial.expr = seed % 2 == 0
                     ? random_condition(&trial.random, depth)
                     : random_operand(&trial.random, (TypeClass)(seed / 2 % 4 % 3), depth + 1);
    for (ColumnId column = 0; column < COLUMN_COUNT; column++)
        LIST_APPEND(arena, &trial.layout, column);
    trial.values = evaluator_create(arena, &(ExprList){&trial.expr, 1, 1}, &trial.layout);
    trial.marks = evaluator_create(arena, &(ExprList){&trial.expr, 1, 1}, &trial.layout);

    unsigned compared = 0;
    for (unsigned batch = 0; batch < BATCHES_PER_TRIAL; batch++) {
        const bool has_answer = next_batch(&trial);
        if (has_answer ? !agrees_at_every_level(&trial) : !expr_can_fail(trial.expr))
            report(seed, trial.expr);
        compared += has_answer;
    }
    return compared;
}

UNIT_TEST(evaluator, agrees_with_an_interpreter)
{
    Arena arena = {0};
    unsigned compared = 0;
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        compared += run_trial(&arena, seed);
        arena_reset(&arena);
    }
    arena_destroy(&arena);
    CU_ASSERT(compared > TRIALS * BATCHES_PER_TRIAL / 2);
}
