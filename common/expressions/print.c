/* Prints expressions as SQL. */
#include "common/expressions/construct.h"
#include "common/expressions/function.h"
#include "common/expressions/walk.h"
#include "common/types/format.h"

#include <ctype.h>

enum { PRINTED_LIST_ITEMS = 20 };

/* From the loosest binding to the tightest. */
typedef enum {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_TEST,
    LEVEL_CONCATENATION,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_ATOM
} Level;

typedef struct Printer {
    ColumnPrinter *print_column;
    void *context;
    Buffer *out;
} Printer;

typedef struct Operator {
    const char *name, *symbol;
    Level level;
} Operator;

static const Operator operators[] = {
    {"+", "+", LEVEL_SUM},
    {"-", "-", LEVEL_SUM},
    {"*", "*", LEVEL_PRODUCT},
    {"/", "/", LEVEL_PRODUCT},
    {"%", "%", LEVEL_PRODUCT},
    {"||", "||", LEVEL_CONCATENATION},
    {"like", " LIKE ", LEVEL_TEST},
    {"ilike", " ILIKE ", LEVEL_TEST},
    {"~", " ~ ", LEVEL_CONCATENATION},
    {"~*", " ~* ", LEVEL_CONCATENATION},
};

static void print_at(const Printer *printer, const Expr *expr, Level level);

static void print_word(const Printer *printer, const char *word)
{
    buffer_append_string(printer->out, word);
}

static const Operator *find_operator(const Expr *expr)
{
    for (size_t index = 0; index < COUNT_OF(operators); index++)
        if (expr_is_call(expr, operators[index].name))
            return &operators[index];
    return NULL;
}

static Level level_of(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_OR:
        return LEVEL_OR;
    case EXPR_AND:
        return LEVEL_AND;
    case EXPR_NOT:
        return LEVEL_NOT;
    case EXPR_COMPARE:
    case EXPR_IS_NULL:
    case EXPR_IN_LIST:
        return LEVEL_TEST;
    default:
        return find_operator(expr) != NULL ? find_operator(expr)->level : LEVEL_ATOM;
    }
}

static void print_arguments(const Printer *printer, const Expr *expr, size_t first, size_t end,
                            const char *separator, Level level)
{
    for (size_t index = first; index < end; index++) {
        print_word(printer, index == first ? "" : separator);
        print_at(printer, expr_argument(expr, index), level);
    }
}

static void print_function(const Printer *printer, const char *name, const Expr *expr)
{
    for (; *name != '\0'; name++)
        buffer_format(printer->out, "%c", toupper((unsigned char)*name));
    print_word(printer, "(");
    print_arguments(printer, expr, 0, expr->arguments.count, ", ", LEVEL_OR);
    print_word(printer, ")");
}

static void print_call(const Printer *printer, const Expr *expr, bool is_negated)
{
    const Operator *infix = find_operator(expr);
    if (infix == NULL) {
        print_function(printer, expr_is_call(expr, "negate") ? "-" : expr->function->name, expr);
        return;
    }
    print_at(printer, expr_argument(expr, 0), infix->level);
    print_word(printer, is_negated ? " NOT" : "");
    print_word(printer, infix->symbol);
    print_arguments(printer, expr, 1, expr->arguments.count, " ESCAPE ", infix->level + 1);
}

/* IS NULL, IN and LIKE have a negated form of their own. */
static void print_test(const Printer *printer, const Expr *expr, bool is_negated)
{
    if (expr->kind == EXPR_CALL) {
        print_call(printer, expr, is_negated);
        return;
    }
    print_at(printer, expr_argument(expr, 0), LEVEL_TEST + 1);
    if (expr->kind == EXPR_IS_NULL) {
        print_word(printer, is_negated ? " IS NOT NULL" : " IS NULL");
        return;
    }
    const size_t end = MIN(expr->arguments.count, PRINTED_LIST_ITEMS + 1);
    print_word(printer, is_negated ? " NOT IN (" : " IN (");
    print_arguments(printer, expr, 1, end, ", ", LEVEL_OR);
    if (end < expr->arguments.count)
        buffer_format(printer->out, ", and %zu more", expr->arguments.count - end);
    print_word(printer, ")");
}

static void print_not(const Printer *printer, const Expr *inner)
{
    if (level_of(inner) == LEVEL_TEST && inner->kind != EXPR_COMPARE) {
        print_test(printer, inner, true);
        return;
    }
    print_word(printer, "NOT ");
    print_at(printer, inner, LEVEL_NOT);
}

static void print_case(const Printer *printer, const Expr *expr)
{
    size_t index = 0;
    print_word(printer, "CASE");
    for (; !case_is_result(expr, index); index += 2) {
        print_word(printer, " WHEN ");
        print_arguments(printer, expr, index, index + 2, " THEN ", LEVEL_OR);
    }
    if (!expr_is_null_constant(expr_argument(expr, index))) {
        print_word(printer, " ELSE ");
        print_at(printer, expr_argument(expr, index), LEVEL_OR);
    }
    print_word(printer, " END");
}

static void print_bare(const Printer *printer, const Expr *expr)
{
    static const char *const comparisons[] = {[COMPARE_EQUAL] = "=",
                                              [COMPARE_NOT_EQUAL] = "<>",
                                              [COMPARE_LESS] = "<",
                                              [COMPARE_LESS_EQUAL] = "<=",
                                              [COMPARE_GREATER] = ">",
                                              [COMPARE_GREATER_EQUAL] = ">=",
                                              [COMPARE_NOT_DISTINCT] = " IS NOT DISTINCT FROM ",
                                              [COMPARE_DISTINCT] = " IS DISTINCT FROM "};
    switch (expr->kind) {
    case EXPR_CONSTANT:
        format_literal(printer->out, expr->type, expr->value);
        break;
    case EXPR_COLUMN:
        printer->print_column(printer->context, expr->column, printer->out);
        break;
    case EXPR_CAST:
        print_word(printer, "CAST(");
        print_at(printer, expr_argument(expr, 0), LEVEL_OR);
        buffer_format(printer->out, " AS %s)", type_name(expr->type).text);
        break;
    case EXPR_COMPARE:
        print_arguments(printer, expr, 0, 2, comparisons[expr->comparison], LEVEL_TEST + 1);
        break;
    case EXPR_AND:
    case EXPR_OR:
        print_arguments(printer, expr, 0, expr->arguments.count,
                        expr->kind == EXPR_AND ? " AND " : " OR ", level_of(expr));
        break;
    case EXPR_NOT:
        print_not(printer, expr_argument(expr, 0));
        break;
    case EXPR_CASE:
        print_case(printer, expr);
        break;
    case EXPR_COALESCE:
        print_function(printer, "coalesce", expr);
        break;
    default:
        print_test(printer, expr, false);
    }
}

/* Whether the expression is a conversion that only lines up scales, and so is not worth showing. */
static bool is_rescaling(const Expr *expr)
{
    return expr_is_call(expr, "$rescale") ||
           (expr->kind == EXPR_CAST && expr->type.id == TYPE_DECIMAL &&
            type_can_cast(expr_argument(expr, 0)->type, expr->type, CAST_IMPLICIT));
}

static void print_at(const Printer *printer, const Expr *expr, Level level)
{
    while (is_rescaling(expr))
        expr = expr_argument(expr, 0);
    const bool is_negative =
        expr_is_value(expr) && type_is_number(expr->type) &&
        value_compare(type_class(expr->type), expr->value, (Value){.exact = 0}) < 0;
    const bool is_enclosed = level_of(expr) < level || (is_negative && level > LEVEL_SUM);
    print_word(printer, is_enclosed ? "(" : "");
    print_bare(printer, expr);
    print_word(printer, is_enclosed ? ")" : "");
}

void expr_print(const Expr *expr, ColumnPrinter *print_column, void *context, Buffer *out)
{
    print_at(&(Printer){print_column, context, out}, expr, LEVEL_OR);
}
