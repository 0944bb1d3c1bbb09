/* aggregates.c: an aggregate with OVER is bound as if the query were grouped. Each of the simple
 * aggregates that it comes to then becomes a window function. */
#include "common/expressions/construct.h"
#include "common/expressions/function.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/grouping.h"
#include "coordinator/bind/windows/over.h"

/* The arguments of the last step of a quantile or mode. */
enum { STATE, MODEL, IS_DESCENDING, FRACTION };

typedef struct Translation {
    Over *over;
    WindowStep *step;
    const AggregateNode *node;
} Translation;

static bool find_kind(const Aggregate *aggregate, WindowKind *out)
{
    static const struct {
        AggregateKind aggregate;
        WindowKind window;
    } kinds[] = {{AGGREGATE_COUNT_ROWS, WINDOW_COUNT},
                 {AGGREGATE_COUNT, WINDOW_COUNT},
                 {AGGREGATE_SUM, WINDOW_SUM},
                 {AGGREGATE_MIN, WINDOW_MIN},
                 {AGGREGATE_MAX, WINDOW_MAX},
                 {AGGREGATE_PRODUCT, WINDOW_PRODUCT},
                 {AGGREGATE_BIT_AND, WINDOW_BIT_AND},
                 {AGGREGATE_BIT_OR, WINDOW_BIT_OR},
                 {AGGREGATE_BIT_XOR, WINDOW_BIT_XOR},
                 {AGGREGATE_MOMENTS, WINDOW_MOMENTS},
                 {AGGREGATE_COMOMENTS, WINDOW_COMOMENTS},
                 {AGGREGATE_HIGHER_MOMENTS, WINDOW_HIGHER_MOMENTS},
                 {AGGREGATE_CONCATENATE, WINDOW_CONCATENATE},
                 {AGGREGATE_ANY, WINDOW_NTH_VALUE}};
    for (size_t index = 0; index < COUNT_OF(kinds); index++) {
        *out = kinds[index].window;
        if (kinds[index].aggregate == aggregate->kind)
            return !aggregate->is_distinct || *out == WINDOW_COUNT || *out == WINDOW_SUM;
    }
    return false;
}

static const Aggregate *find_aggregate(const Translation *translation, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        FOR_EACH (aggregate, &translation->node->aggregates)
            if (aggregate->column == expr->column)
                return aggregate;
    return NULL;
}

static const Expr *add_framed(const Translation *translation, const Aggregate *aggregate, Type type)
{
    const Over *over = translation->over;
    Arena *arena = over->binder->arena;
    WindowKind kind;
    if (!find_kind(aggregate, &kind)) {
        translation->step->needs_totals = arena_copy(arena, &over->call, sizeof over->call);
        return expr_null(arena, type);
    }
    const bool takes_first = kind == WINDOW_NTH_VALUE;
    WindowCall call = over_make_call(over, translation->step, kind, aggregate->argument,
                                     takes_first ? expr_integer(arena, 1) : NULL);
    call.is_distinct = aggregate->is_distinct;
    call.ignores_nulls = takes_first;
    return add_window_call(over->binder, translation->step->window, call, type);
}

/* The value that is packed into a list, with any FILTER; NULL if it cannot be told. */
static const Expr *unpacked(Arena *arena, const Expr *state)
{
    if (expr_is_call(state, "$packed"))
        return expr_argument(state, 0);
    if (state->kind != EXPR_CASE || state->arguments.count != 3)
        return NULL;
    const Expr *value = unpacked(arena, expr_argument(state, 1));
    return value == NULL
               ? NULL
               : expr_if(arena, expr_argument(state, 0), value, expr_null(arena, value->type));
}

/* The window finds the two values around the quantile, and the last step interpolates them. */
static const Expr *interpolate(const Translation *translation, const Expr *last_step,
                               WindowCall call, const Expr *value)
{
    Binder *binder = translation->over->binder;
    Arena *arena = binder->arena;
    int64_t *fraction = &call.operands[OPERAND_NUMBER].constant;
    if (call.is_descending)
        *fraction = (int64_t)power_of_ten(QUOTIENT_SCALE) - *fraction;
    const Expr *one = expr_integer(arena, 1);
    const Expr *count = add_framed(translation, &(Aggregate){AGGREGATE_COUNT, .argument = value},
                                   type_of(TYPE_BIGINT));
    const Expr *position =
        expr_call(arena, "*", expr_constant(arena, type_number(), (Value){.exact = *fraction}),
                  expr_call(arena, "-", count, one));
    const Expr *arguments[] = {
        [STATE] = add_window_call(binder, translation->step->window, call, type_of(TYPE_TEXT)),
        [MODEL] = expr_argument(last_step, MODEL),
        [IS_DESCENDING] = expr_boolean(arena, false),
        [FRACTION] = expr_cast(arena, expr_call(arena, "%", position, one), type_number())};
    const Expr *result = NULL;
    expect_built(build_call(arena, last_step->function->name,
                            &(ExprList){arguments, .count = COUNT_OF(arguments)}, 0, &result,
                            binder->err),
                 binder->err);
    return result;
}

/* Listing each frame's values for a quantile or mode would take quadratic time. */
static const Expr *add_order_statistic(const Translation *translation, const Expr *last_step,
                                       WindowKind kind)
{
    Binder *binder = translation->over->binder;
    const Aggregate *list = find_aggregate(translation, expr_argument(last_step, STATE));
    const Expr *value =
        list != NULL && !list->is_distinct ? unpacked(binder->arena, list->argument) : NULL;
    if (value == NULL)
        return NULL;
    WindowCall call =
        over_make_call(translation->over, translation->step, kind, value,
                       kind != WINDOW_MODE ? expr_argument(last_step, FRACTION) : NULL);
    call.is_descending = expr_is_true(expr_argument(last_step, IS_DESCENDING));
    if (kind == WINDOW_QUANTILE_PAIR)
        return interpolate(translation, last_step, call, value);
    return add_window_call(binder, translation->step->window, call, value->type);
}

static const Expr *frame_aggregates(void *context, const Expr *expr)
{
    const Translation *translation = context;
    if (expr_is_call(expr, "$quantile_cont"))
        return add_order_statistic(translation, expr, WINDOW_QUANTILE_PAIR);
    if (expr_is_call(expr, "$quantile_disc"))
        return add_order_statistic(translation, expr, WINDOW_QUANTILE);
    if (expr_is_call(expr, "$mode"))
        return add_order_statistic(translation, expr, WINDOW_MODE);
    const Aggregate *aggregate = find_aggregate(translation, expr);
    return aggregate != NULL ? add_framed(translation, aggregate, expr->type) : NULL;
}

static const Expr *total_aggregates(void *context, const Expr *expr)
{
    const Translation *translation = context;
    Binder *binder = translation->over->binder;
    const Aggregate *found = find_aggregate(translation, expr);
    if (found == NULL)
        return NULL;
    Aggregate aggregate = *found;
    if (aggregate.argument != NULL)
        aggregate.argument = plan_column_expr(
            binder->plan,
            window_step_operand(binder, translation->step, aggregate.argument, false).column);
    return add_aggregate(binder, translation->step->totals->inputs.items[0], aggregate);
}

Status bind_aggregate_over(Over *over, const Expr **out)
{
    Binder *binder = over->binder;
    PlanNode *node = plan_node_new(binder->plan, PLAN_AGGREGATE, over->scope->rows->node, NULL);
    Scope grouped = over->operand_scope;
    grouped.grouping = &(Grouping){.node = node, .input = &over->operand_scope};
    const Expr *result;
    TRY(bind_aggregate(binder, &grouped, &over->call, &result));
    Translation translation = {over, .node = &node->aggregate};
    TRY(window_step_for(binder, over->scope, &over->window.keys,
                        window_is_whole_partition(&over->window), over->call.position,
                        &translation.step));
    *out = expr_rewrite(binder->arena, result, frame_aggregates, &translation);
    WindowStep *step = translation.step;
    if (step->totals == NULL)
        return STATUS_OK;
    const ColumnId column = add_assignment(binder, &step->top->project, *out);
    LIST_APPEND(
        binder->arena, &step->totals->project,
        (Assignment){column, expr_rewrite(binder->arena, result, total_aggregates, &translation)});
    *out = plan_column_expr(binder->plan, column);
    return STATUS_OK;
}
