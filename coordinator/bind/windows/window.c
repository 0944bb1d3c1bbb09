#include "coordinator/bind/windows/window.h"

#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/expressions/parameters.h"
#include "coordinator/bind/functions/function_list.h"
#include "coordinator/bind/queries/grouping.h"
#include "coordinator/bind/subqueries/nullability.h"
#include "coordinator/bind/windows/over.h"

struct WindowFunction {
    const char *name;
    size_t min_arguments, max_arguments;
    Status (*bind)(Over *over, const Expr **out);
    WindowKind kind;
    const char *parameters, *summary;
};

WindowCall over_make_call(const Over *over, WindowStep *step, WindowKind kind, const Expr *argument,
                          const Expr *number)
{
    WindowCall call = {.kind = kind, .ignores_nulls = over->call.call.ignores_nulls};
    call.operands[OPERAND_ARGUMENT] = window_step_operand(over->binder, step, argument, false);
    call.operands[OPERAND_NUMBER] = window_step_operand(over->binder, step, number, true);
    if (kind < WINDOW_NTH_VALUE)
        return call;
    call.frame = over->window.frame;
    for (size_t role = OPERAND_START; role < OPERAND_COUNT; role++)
        call.operands[role] = window_step_operand(over->binder, step, over->window.operands[role],
                                                  call.frame.unit != FRAME_RANGE);
    return call;
}

static Status add_call(Over *over, const Expr *argument, const Expr *number, Type type,
                       const Expr **out)
{
    WindowStep *step;
    TRY(window_step_for(over->binder, over->scope, &over->window.keys, false, over->call.position,
                        &step));
    *out =
        add_window_call(over->binder, step->window,
                        over_make_call(over, step, over->function->kind, argument, number), type);
    return STATUS_OK;
}

static Status bind_argument(Over *over, size_t index, const Expr **out)
{
    return bind_expr(over->binder, &over->operand_scope, over->call.arguments.items[index], out);
}

/* It is 1 if left out. */
static Status bind_number(Over *over, size_t index, const Expr **out)
{
    *out = expr_integer(over->binder->arena, 1);
    if (index >= over->call.arguments.count)
        return STATUS_OK;
    return bind_integer(over->binder, &over->operand_scope, over->call.arguments.items[index], out);
}

static Status bind_ranking(Over *over, const Expr **out)
{
    const WindowKind kind = over->function->kind;
    const Expr *number = NULL;
    if (kind == WINDOW_NTILE)
        TRY(bind_number(over, 0, &number));
    const bool is_fraction = kind == WINDOW_PERCENT_RANK || kind == WINDOW_CUME_DIST;
    return add_call(over, NULL, number, type_of(is_fraction ? TYPE_DOUBLE : TYPE_BIGINT), out);
}

static Status bind_value(Over *over, const Expr **out)
{
    const Expr *argument;
    const Expr *number;
    TRY(bind_argument(over, 0, &argument));
    TRY(bind_number(over, 1, &number));
    return add_call(over, argument, number, argument->type, out);
}

/* The default stands in for a missing row, not for a NULL: the same call on a constant tells the
 * two apart. */
static Status bind_offset(Over *over, const Expr **out)
{
    if (over->call.arguments.count < 3)
        return bind_value(over, out);
    Binder *binder = over->binder;
    Arena *arena = binder->arena;
    const Expr *values[2];
    const Expr *number;
    TRY(bind_argument(over, 0, &values[0]));
    TRY(bind_number(over, 1, &number));
    TRY(bind_argument(over, 2, &values[1]));
    infer_among(binder, values, COUNT_OF(values));
    TRY(build_common_type(arena, values, COUNT_OF(values), over->function->name,
                          over->call.position, binder->err));
    const bool gives_nulls =
        !over->call.call.ignores_nulls && may_be_null(binder, over->scope->rows->node, values[0]);
    TRY(add_call(over, values[0], number, values[0]->type, out));
    const Expr *found = *out;
    if (gives_nulls)
        TRY(add_call(over, expr_boolean(arena, true), number, type_of(TYPE_BOOLEAN), &found));
    const Expr *is_missing =
        expr_and(arena, expr_is_null(arena, found), expr_not(arena, expr_is_null(arena, number)));
    *out = expr_if(arena, is_missing, values[1], *out);
    return STATUS_OK;
}

/* As in Oracle, a total of 0 gives NULL. */
static Status bind_ratio(Over *over, const Expr **out)
{
    Arena *arena = over->binder->arena;
    if (!window_is_whole_partition(&over->window))
        return bind_error(over->binder, over->call.position, WINDOWING_ERROR,
                          "ratio_to_report takes no ORDER BY or frame");
    const Expr *value;
    const Expr *total;
    over->call.name.text = "sum";
    TRY(bind_argument(over, 0, &value));
    TRY(bind_aggregate_over(over, &total));
    const Expr *is_zero = expr_compare(arena, COMPARE_EQUAL, total, expr_integer(arena, 0));
    const Expr *operands[] = {value, expr_if(arena, is_zero, expr_null(arena, total->type), total)};
    return build_call(arena, "/", &(ExprList){.items = operands, .count = COUNT_OF(operands)},
                      over->call.position, out, over->binder->err);
}

static const WindowFunction window_functions[] = {
    {"cume_dist", 0, 0, bind_ranking, WINDOW_CUME_DIST, "()",
     "The share of the rows that come before this one or tie with it."},
    {"dense_rank", 0, 0, bind_ranking, WINDOW_DENSE_RANK, "()",
     "The rank, without gaps after ties."},
    {"first_value", 1, 1, bind_value, WINDOW_NTH_VALUE, "(x)", "`x` in the frame's first row."},
    {"lag", 1, 3, bind_offset, WINDOW_LAG, "(x [, n [, default]])", "`x`, `n` rows earlier."},
    {"last_value", 1, 1, bind_value, WINDOW_NTH_LAST_VALUE, "(x)", "`x` in the frame's last row."},
    {"lead", 1, 3, bind_offset, WINDOW_LEAD, "(x [, n [, default]])", "`x`, `n` rows later."},
    {"nth_value", 2, 2, bind_value, WINDOW_NTH_VALUE, "(x, n)", "`x` in the frame's row `n`."},
    {"ntile", 1, 1, bind_ranking, WINDOW_NTILE, "(n)",
     "Which of `n` nearly equal parts holds the row."},
    {"percent_rank", 0, 0, bind_ranking, WINDOW_PERCENT_RANK, "()",
     "The rank, scaled to run from 0 to 1."},
    {"rank", 0, 0, bind_ranking, WINDOW_RANK, "()",
     "1 more than the rows that come before this one and do not tie with it."},
    {"ratio_to_report", 1, 1, bind_ratio, WINDOW_SUM, "(x)", "`x` divided by its partition's sum."},
    {"row_number", 0, 0, bind_ranking, WINDOW_ROW_NUMBER, "()",
     "The place in the partition, from 1."},
};

void list_window_functions(Arena *arena, FunctionEntryList *out)
{
    for (size_t index = 0; index < COUNT_OF(window_functions); index++) {
        const WindowFunction *row = &window_functions[index];
        LIST_APPEND(arena, out,
                    (FunctionEntry){"Windows", row->name, row->parameters, row->summary});
    }
}

static const WindowFunction *find_window_function(const AstExpr *tree)
{
    const char *name = tree->name.text;
    /* These are aggregates where they have an order of their own. */
    if (tree->call.window != NULL && tree->call.order_by.count == 0 &&
        (strcmp(name, "first") == 0 || strcmp(name, "last") == 0))
        name = name[0] == 'f' ? "first_value" : "last_value";
    for (size_t index = 0; index < COUNT_OF(window_functions); index++)
        if (strcmp(name, window_functions[index].name) == 0)
            return &window_functions[index];
    return NULL;
}

bool is_window_call(const AstExpr *tree)
{
    return tree->call.window != NULL || tree->call.ignores_nulls ||
           find_window_function(tree) != NULL;
}

static Status check_function(const Over *over)
{
    const AstExpr *call = &over->call;
    const WindowFunction *function = over->function;
    const bool gives_values =
        function != NULL && (function->bind == bind_value || function->bind == bind_offset);
    if (call->call.ignores_nulls && !gives_values)
        return bind_error(over->binder, call->position, WINDOWING_ERROR,
                          "function %s does not take IGNORE NULLS", call->name.text);
    if (function == NULL) {
        AstExpr plain = *call;
        plain.call.window = NULL;
        if (is_aggregate_call(&plain))
            return STATUS_OK;
        return bind_error(over->binder, call->position, WRONG_OBJECT_TYPE,
                          "OVER is for window and aggregate functions, and \"%s\" is neither",
                          call->name.text);
    }
    if (call->call.is_distinct || call->call.filter != NULL || call->call.order_by.count > 0)
        return bind_error(over->binder, call->position, FEATURE_NOT_SUPPORTED,
                          "DISTINCT, FILTER and ORDER BY are not supported in a call of %s",
                          call->name.text);
    const size_t count = call->arguments.count;
    if (count >= function->min_arguments && count <= function->max_arguments)
        return STATUS_OK;
    return bind_error(over->binder, call->position, UNDEFINED_FUNCTION,
                      "function %s does not take %zu argument%s", call->name.text, count,
                      count == 1 ? "" : "s");
}

Status bind_window_call(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    Over over = {binder, scope, *scope, *tree, .function = find_window_function(tree)};
    const AstWindow *window = tree->call.window;
    if (window != NULL)
        over.call.arguments.count = window->argument_count;
    TRY(check_function(&over));
    if (window == NULL)
        return bind_error(binder, tree->position, WRONG_OBJECT_TYPE,
                          "window function %s needs an OVER clause", tree->name.text);
    if (scope->windows == NULL)
        return bind_error(binder, tree->position, WINDOWING_ERROR,
                          "a window function is not allowed in %s", scope->clause);
    over.operand_scope.windows = NULL;
    over.operand_scope.clause = "the call of a window function";
    TRY(bind_window(binder, &over.operand_scope, scope->windows->definitions, window,
                    &over.window));
    return over.function != NULL ? over.function->bind(&over, out)
                                 : bind_aggregate_over(&over, out);
}
