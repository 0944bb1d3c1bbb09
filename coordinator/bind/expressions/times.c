#include "coordinator/bind/expressions/times.h"

#include "common/types/decimal.h"
#include "common/types/duration.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/expressions/parameters.h"
#include "coordinator/bind/functions/function_list.h"

const Expr *in_session_zone(Binder *binder, const Expr *value)
{
    return expr_cast(binder->arena, value, type_in_zone(value->type, binder->plan->zone));
}

static Status call_with(Binder *binder, const char *name, const Expr *first, const Expr *second,
                        int32_t position, const Expr **out)
{
    const ExprList arguments = {(const Expr *[]){first, second}, 2, 2};
    infer_in_call(binder, name, &arguments);
    return build_call(binder->arena, name, &arguments, position, out, binder->err);
}

static const Expr *interval_constant(Binder *binder, Int128 held)
{
    return expr_constant(binder->arena, type_of(TYPE_INTERVAL), (Value){.exact = held});
}

Status bind_interval(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    const AstExpr *amount = tree->arguments.items[0];
    const TimeField first =
        tree->name.text != NULL ? time_field_find(text_of(tree->name.text)) : FIELD_NONE;
    if (amount->kind != AST_STRING) {
        TRY(bind_expr(binder, scope, amount, out));
        infer_type(binder, *out, type_of(TYPE_BIGINT));
        return call_with(binder, "*",
                         interval_constant(binder, duration_pack(duration_of_unit(first))), *out,
                         tree->position, out);
    }
    const TimeField last =
        tree->arguments.count > 1 ? time_field_find(tree->arguments.items[1]->literal) : first;
    Int128 held;
    if (last < first || !duration_parse(amount->literal, first, last, &held))
        return bind_error(binder, amount->position, INVALID_DATETIME_FORMAT,
                          "\"%s\" is not a valid interval", amount->literal.bytes);
    *out = interval_constant(binder, held);
    return STATUS_OK;
}

/* The clock stands still for the whole statement. */

typedef struct Clock {
    const char *name;
    TypeId type;
    bool is_of_transaction;
} Clock;

static const Clock clocks[] = {
    {"current_date", .type = TYPE_DATE},
    {"current_time", .type = TYPE_TIME},
    {"current_timestamp", .type = TYPE_TIMESTAMPTZ},
    {"get_current_timestamp", .type = TYPE_TIMESTAMPTZ},
    {"localtime", .type = TYPE_TIME},
    {"localtimestamp", .type = TYPE_TIMESTAMP},
    {"now", .type = TYPE_TIMESTAMPTZ},
    {"statement_timestamp", .type = TYPE_TIMESTAMPTZ},
    {"sysdate", .type = TYPE_TIMESTAMP},
    {"systimestamp", .type = TYPE_TIMESTAMPTZ},
    {"today", .type = TYPE_DATE},
    {"transaction_timestamp", .type = TYPE_TIMESTAMPTZ, .is_of_transaction = true},
};

void list_clocks(Arena *arena, FunctionEntryList *out)
{
    for (const Clock *clock = clocks; clock < clocks + COUNT_OF(clocks); clock++) {
        const char *summary = arena_format(arena, "When the %s began, as a `%s`.",
                                           clock->is_of_transaction ? "transaction" : "statement",
                                           type_name(type_of(clock->type)).text);
        const char *parameters = clock->type == TYPE_DATE ? "()" : "([digits])";
        LIST_APPEND(arena, out,
                    (FunctionEntry){"Dates and times", clock->name, parameters, summary});
    }
}

static const Clock *find_clock(const AstExpr *tree)
{
    const bool has_precision =
        tree->arguments.count == 1 && tree->arguments.items[0]->kind == AST_NUMBER;
    for (const Clock *clock = clocks; clock < clocks + COUNT_OF(clocks); clock++)
        if (strcmp(tree->name.text, clock->name) == 0 &&
            (tree->arguments.count == 0 || (has_precision && clock->type != TYPE_DATE)))
            return clock;
    return NULL;
}

static const Expr *read_clock(Binder *binder, int64_t time, TypeId id, Int128 unit)
{
    const Value now = {.exact = divide_down(time, unit) * unit};
    const Expr *instant =
        in_session_zone(binder, expr_constant(binder->arena, type_of(TYPE_TIMESTAMPTZ), now));
    return expr_cast(binder->arena, instant, type_in_zone(type_of(id), binder->plan->zone));
}

static Status bind_clock(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    enum { FRACTION_DIGITS = 6 };
    Value digits = {.exact = strcmp(tree->name.text, "sysdate") == 0 ? 0 : FRACTION_DIGITS};
    if (tree->arguments.count > 0)
        TRY(bind_constant_integer(binder, scope, tree->arguments.items[0], tree->name.text,
                                  &digits));
    const unsigned dropped = (unsigned)MAX(FRACTION_DIGITS - digits.exact, 0);
    const Clock *clock = find_clock(tree);
    const int64_t time =
        clock->is_of_transaction ? binder->catalog->transaction_start : binder->start_time;
    *out = read_clock(binder, time, clock->type, power_of_ten(dropped));
    return STATUS_OK;
}

static Status bind_age(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    TRY(bind_expr(binder, scope, tree->arguments.items[0], out));
    return call_with(binder, "age", read_clock(binder, binder->start_time, TYPE_DATE, 1), *out,
                     tree->position, out);
}

static Status bind_local_instant(Binder *binder, Scope *scope, const AstExpr *tree,
                                 const Expr **out)
{
    ExprList arguments = {0};
    TRY(bind_exprs(binder, scope, &tree->arguments, &arguments));
    LIST_APPEND(binder->arena, &arguments,
                expr_text(binder->arena, text_of(time_zone_name(binder->plan->zone))));
    infer_in_call(binder, tree->name.text, &arguments);
    return build_call(binder->arena, tree->name.text, &arguments, tree->position, out, binder->err);
}

/* Puts named arguments in their places, with 0 in the others. */
static Status bind_make_interval(Binder *binder, Scope *scope, const AstExpr *tree,
                                 const Expr **out)
{
    static const char *const names[] = {"years", "months", "weeks", "days",
                                        "hours", "mins",   "secs"};
    const Expr *amounts[COUNT_OF(names)] = {0};
    for (size_t index = 0; index < tree->arguments.count; index++) {
        const AstExpr *argument = tree->arguments.items[index];
        size_t place = index;
        if (ast_is_named_argument(argument)) {
            const char *name = argument->arguments.items[0]->name.text;
            for (place = 0; place < COUNT_OF(names) && strcmp(names[place], name) != 0;)
                place++;
            argument = argument->arguments.items[1];
        }
        if (place >= COUNT_OF(names) || amounts[place] != NULL)
            return bind_error(
                binder, tree->arguments.items[index]->position, UNDEFINED_FUNCTION,
                "make_interval takes years, months, weeks, days, hours, mins and secs, once each");
        TRY(bind_expr(binder, scope, argument, &amounts[place]));
    }
    for (size_t place = 0; place < COUNT_OF(names); place++)
        if (amounts[place] == NULL)
            amounts[place] = expr_integer(binder->arena, 0);
    const ExprList arguments = {amounts, COUNT_OF(names), COUNT_OF(names)};
    infer_in_call(binder, tree->name.text, &arguments);
    return build_call(binder->arena, tree->name.text, &arguments, tree->position, out, binder->err);
}

/* Gives the start and the end, in that order. A lone NULL is taken for the end. */
static Status bind_period(Binder *binder, Scope *scope, const AstExpr *tree, const Expr *ends[2])
{
    enum { USES = 16 };
    Arena *arena = binder->arena;
    ExprList row = {0};
    TRY(bind_row(binder, scope, tree, &row));
    if (row.count != 2)
        return bind_error(binder, tree->position, SYNTAX_ERROR,
                          "each side of OVERLAPS is a start, and an end or an interval");
    const Expr **items = row.items;
    if (items[1]->type.id == TYPE_INTERVAL)
        TRY(call_with(binder, "+", items[0], items[1], tree->position, &items[1]));
    infer_among(binder, items, 2);
    TRY(build_common_type(arena, items, 2, "OVERLAPS", tree->position, binder->err));
    TRY(charge_expr(binder, items[0], USES, tree->position));
    TRY(charge_expr(binder, items[1], USES, tree->position));
    const Expr *is_reversed;
    TRY(build_compare(arena, COMPARE_GREATER, items[0], items[1], tree->position, &is_reversed,
                      binder->err));
    is_reversed = expr_or(arena, is_reversed, expr_is_null(arena, items[0]));
    ends[0] = expr_if(arena, is_reversed, items[1], items[0]);
    ends[1] = expr_if(arena, is_reversed, items[0], items[1]);
    return STATUS_OK;
}

/* The test of the two ends matters only where the first is NULL. */
static const Expr *starts_within(Arena *arena, const Expr *const *period, const Expr *const *other)
{
    return expr_and(arena, expr_compare(arena, COMPARE_GREATER, period[0], other[0]),
                    expr_or(arena, expr_compare(arena, COMPARE_LESS, period[0], other[1]),
                            expr_compare(arena, COMPARE_LESS, period[1], other[1])));
}

/* A period holds its start but not its end, unless they are the same. */
static Status bind_overlaps(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    Arena *arena = binder->arena;
    const Expr *ends[4];
    TRY(bind_period(binder, scope, tree->arguments.items[0], ends));
    TRY(bind_period(binder, scope, tree->arguments.items[1], ends + 2));
    TRY(build_common_type(arena, ends, COUNT_OF(ends), "OVERLAPS", tree->position, binder->err));
    const Expr *starts_together =
        expr_and(arena, expr_compare(arena, COMPARE_EQUAL, ends[0], ends[2]),
                 expr_and(arena, expr_compare(arena, COMPARE_LESS_EQUAL, ends[0], ends[1]),
                          expr_compare(arena, COMPARE_LESS_EQUAL, ends[2], ends[3])));
    *out = expr_or(
        arena, starts_together,
        expr_or(arena, starts_within(arena, ends, ends + 2), starts_within(arena, ends + 2, ends)));
    return STATUS_OK;
}

typedef Status TimeBinding(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out);

static TimeBinding *find_binding(const AstExpr *tree)
{
    static const struct {
        const char *name;
        size_t argument_count; /* 0 for any */
        TimeBinding *bind;
    } rows[] = {{"age", 1, bind_age},
                {"make_interval", 0, bind_make_interval},
                {"make_timestamptz", 6, bind_local_instant},
                {"overlaps", 2, bind_overlaps}};
    for (size_t row = 0; row < COUNT_OF(rows); row++)
        if (strcmp(tree->name.text, rows[row].name) == 0 &&
            (rows[row].argument_count == 0 || rows[row].argument_count == tree->arguments.count))
            return rows[row].bind;
    return find_clock(tree) != NULL ? bind_clock : NULL;
}

bool is_time_call(const AstExpr *tree)
{
    return find_binding(tree) != NULL;
}

Status bind_time_call(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    return find_binding(tree)(binder, scope, tree, out);
}
