#include "coordinator/bind/interval.h"

#include "common/types/calendar.h"
#include "common/types/parse.h"
#include "coordinator/bind/expression.h"
#include "coordinator/bind/parameters.h"

#include <strings.h>

/* In the order in which they are added. */
typedef enum { PART_MONTHS, PART_DAYS, PART_MICROSECONDS, PART_COUNT } IntervalPart;

typedef struct Interval {
    const Expr *amounts[PART_COUNT]; /* NULL for a part that it lacks */
} Interval;

typedef struct Unit {
    const char *singular, *plural;
    IntervalPart part;
    int64_t size;
} Unit;

static const Unit units[] = {
    {"century", "centuries", PART_MONTHS, 1200},
    {"decade", "decades", PART_MONTHS, 120},
    {"year", "years", PART_MONTHS, 12},
    {"quarter", "quarters", PART_MONTHS, 3},
    {"month", "months", PART_MONTHS, 1},
    {"mon", "mons", PART_MONTHS, 1},
    {"week", "weeks", PART_DAYS, 7},
    {"day", "days", PART_DAYS, 1},
    {"hour", "hours", PART_MICROSECONDS, MICROSECONDS_PER_HOUR},
    {"minute", "minutes", PART_MICROSECONDS, MICROSECONDS_PER_MINUTE},
    {"min", "mins", PART_MICROSECONDS, MICROSECONDS_PER_MINUTE},
    {"second", "seconds", PART_MICROSECONDS, MICROSECONDS_PER_SECOND},
    {"sec", "secs", PART_MICROSECONDS, MICROSECONDS_PER_SECOND},
    {"millisecond", "milliseconds", PART_MICROSECONDS, 1000},
    {"microsecond", "microseconds", PART_MICROSECONDS, 1},
};

static const Unit *find_unit(const char *name)
{
    for (const Unit *unit = units; unit < units + COUNT_OF(units); unit++)
        if (strcasecmp(name, unit->singular) == 0 || strcasecmp(name, unit->plural) == 0)
            return unit;
    return NULL;
}

static bool is_operator(const AstExpr *tree, const char *symbol)
{
    return tree->kind == AST_OPERATOR && strcmp(tree->name.text, symbol) == 0;
}

static bool is_sum_or_sign(const AstExpr *tree)
{
    return is_operator(tree, "+") || is_operator(tree, "-");
}

static bool is_interval(const AstExpr *tree)
{
    if (tree->kind == AST_CAST)
        return strcmp(tree->type.name.text, "interval") == 0 &&
               tree->arguments.items[0]->kind == AST_STRING;
    if (is_operator(tree, "*"))
        return is_interval(tree->arguments.items[1]) || is_interval(tree->arguments.items[0]);
    if (!is_sum_or_sign(tree))
        return tree->kind == AST_INTERVAL;
    return (tree->arguments.count == 1 || is_interval(tree->arguments.items[1])) &&
           is_interval(tree->arguments.items[0]);
}

bool is_interval_arithmetic(const AstExpr *tree)
{
    return is_sum_or_sign(tree) && tree->arguments.count == 2 &&
           (is_interval(tree->arguments.items[1]) ||
            (is_operator(tree, "+") && is_interval(tree->arguments.items[0])));
}

Status refuse_lone_interval(Binder *binder, const AstExpr *tree)
{
    return bind_refuse(binder, tree->position,
                       "an INTERVAL that is not added to or subtracted from a date or timestamp");
}

static Status call(Binder *binder, const char *name, const Expr *left, const Expr *right,
                   int32_t position, const Expr **out)
{
    const Expr *items[] = {left, right};
    const ExprList arguments = {.items = items, .count = COUNT_OF(items)};
    return build_call(binder->arena, name, &arguments, position, out, binder->err);
}

/* Adds amount * factor to one part. A NULL factor is 1. */
static Status add_to_part(Binder *binder, const Expr **part, const Expr *amount, const Expr *factor,
                          int32_t position)
{
    if (factor != NULL)
        TRY(call(binder, "*", amount, factor, position, &amount));
    if (*part != NULL)
        return call(binder, "+", *part, amount, position, part);
    *part = amount;
    return STATUS_OK;
}

static Status add_units(Binder *binder, Interval *sum, const Expr *amount, const Unit *unit,
                        int32_t position)
{
    const Expr *size = unit->size != 1 ? expr_integer(binder->arena, unit->size) : NULL;
    return add_to_part(binder, &sum->amounts[unit->part], amount, size, position);
}

static Status fail_literal(Binder *binder, const AstExpr *literal)
{
    return bind_error(binder, literal->position, INVALID_DATETIME_FORMAT,
                      "\"%s\" is not a valid interval", literal->literal.bytes);
}

/* Reads numbers with units, such as "1 year -2 days", or else one number of `implied` units. */
static Status add_literal(Binder *binder, Interval *sum, const AstExpr *literal,
                          const Unit *implied)
{
    static const char blanks[] = " \t\r\n";
    const char *next = literal->literal.bytes + strspn(literal->literal.bytes, blanks);
    do {
        const size_t sign = *next == '-' || *next == '+';
        const Text digits = {next + sign, strspn(next + sign, "0123456789.")};
        Type type;
        Value value;
        if (parse_number_literal(digits, &type, &value, binder->err) != STATUS_OK ||
            type.id == TYPE_DOUBLE)
            return fail_literal(binder, literal);
        value.exact *= *next == '-' ? -1 : 1;
        next = digits.bytes + digits.length;
        next += strspn(next, blanks);
        const size_t length = strcspn(next, blanks);
        const Unit *unit =
            implied != NULL ? implied : find_unit(arena_string(binder->arena, next, length));
        if (unit == NULL || (implied != NULL && length > 0))
            return fail_literal(binder, literal);
        TRY(add_units(binder, sum, expr_constant(binder->arena, type, value), unit,
                      literal->position));
        next += length + strspn(next + length, blanks);
    } while (*next != '\0');
    return STATUS_OK;
}

static Status add_interval(Binder *binder, Scope *scope, Interval *sum, const AstExpr *tree);

static Status add_multiple(Binder *binder, Scope *scope, Interval *sum, const AstExpr *tree,
                           const Expr *factor)
{
    Interval term = {0};
    TRY(add_interval(binder, scope, &term, tree));
    for (size_t part = 0; part < PART_COUNT; part++)
        if (term.amounts[part] != NULL)
            TRY(add_to_part(binder, &sum->amounts[part], term.amounts[part], factor,
                            tree->position));
    return STATUS_OK;
}

/* Adds the last operand of a + or -, with that sign. */
static Status add_signed(Binder *binder, Scope *scope, Interval *sum, const AstExpr *tree)
{
    const Expr *sign = is_operator(tree, "-") ? expr_integer(binder->arena, -1) : NULL;
    return add_multiple(binder, scope, sum, tree->arguments.items[tree->arguments.count - 1], sign);
}

static Status add_interval(Binder *binder, Scope *scope, Interval *sum, const AstExpr *tree)
{
    AstExpr *const *operands = tree->arguments.items;
    const Expr *number;
    if (is_operator(tree, "*")) {
        const bool is_second = is_interval(operands[1]);
        TRY(bind_expr(binder, scope, operands[!is_second], &number));
        infer_type(binder, number, type_of(TYPE_BIGINT));
        TRY(charge_expr(binder, number, PART_COUNT - 1, tree->position));
        return add_multiple(binder, scope, sum, operands[is_second], number);
    }
    if (is_sum_or_sign(tree)) {
        if (tree->arguments.count == 2)
            TRY(add_interval(binder, scope, sum, operands[0]));
        return add_signed(binder, scope, sum, tree);
    }
    const Unit *unit = tree->name.text != NULL ? find_unit(tree->name.text) : NULL;
    if (operands[0]->kind == AST_STRING)
        return add_literal(binder, sum, operands[0], unit);
    assert(unit != NULL);
    TRY(bind_expr(binder, scope, operands[0], &number));
    infer_type(binder, number, type_of(TYPE_BIGINT));
    return add_units(binder, sum, number, unit, tree->position);
}

static Status apply_part(Binder *binder, IntervalPart part, const Expr *amount, int32_t position,
                         const Expr **time)
{
    static const char *const functions[] = {"add_months", "add_days", "add_microseconds"};
    if (amount->type.id == TYPE_DOUBLE || amount->type.scale > 0) {
        if (part != PART_MICROSECONDS)
            return bind_refuse(binder, position, "a fractional number of days or months");
        amount = expr_cast(binder->arena, amount, type_of(TYPE_BIGINT));
    }
    return call(binder, functions[part], *time, amount, position, time);
}

Status bind_interval_arithmetic(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    AstExpr *const *operands = tree->arguments.items;
    const bool is_second = is_interval(operands[1]);
    TRY(bind_expr(binder, scope, operands[!is_second], out));
    infer_type(binder, *out, type_of(TYPE_TIMESTAMP));
    if (type_is_number((*out)->type) || (*out)->type.id == TYPE_BOOLEAN)
        return bind_error(binder, tree->position, UNDEFINED_FUNCTION,
                          "operator %s does not apply to %s and INTERVAL", tree->name.text,
                          type_name((*out)->type).text);
    Interval interval = {0};
    if (is_second)
        TRY(add_signed(binder, scope, &interval, tree));
    else
        TRY(add_interval(binder, scope, &interval, operands[0]));
    for (IntervalPart part = 0; part < PART_COUNT; part++)
        if (interval.amounts[part] != NULL)
            TRY(apply_part(binder, part, interval.amounts[part], tree->position, out));
    return STATUS_OK;
}
