#include "coordinator/bind/windows/steps.h"

#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/sharing.h"
#include "coordinator/bind/subqueries/nullability.h"

static bool keys_equal(const WindowKeys *left, const WindowKeys *right)
{
    if (left->keys.count != right->keys.count || left->partition_count != right->partition_count)
        return false;
    for (size_t index = 0; index < left->keys.count; index++) {
        const SortKey *first = &left->keys.items[index];
        const SortKey *second = &right->keys.items[index];
        if (first->is_descending != second->is_descending ||
            first->nulls_first != second->nulls_first ||
            !expr_equal(left->values.items[index], right->values.items[index]))
            return false;
    }
    return true;
}

PlanNode *make_window(Binder *binder, PlanNode *input, SortKeyList keys, size_t partition_count)
{
    PlanNode *node = plan_node_new(binder->plan, PLAN_WINDOW, input, NULL);
    LIST_EXTEND(binder->arena, &node->window.keys, &keys);
    node->window.partition_count = (uint32_t)partition_count;
    return node;
}

static WindowStep *add_step(Binder *binder, Scope *scope, const WindowKeys *keys, bool takes_totals)
{
    WindowStep *step = ARENA_NEW(binder->arena, WindowStep);
    step->keys = *keys;
    step->project = plan_node_new(binder->plan, PLAN_PROJECT, scope->rows->node, NULL);
    step->window = make_window(binder, step->project, keys->keys, keys->partition_count);
    for (size_t index = 0; index < keys->keys.count; index++)
        step->window->window.keys.items[index].column =
            window_step_operand(binder, step, keys->values.items[index], false).column;
    step->top = step->window;
    if (takes_totals) {
        PlanNode *groups = plan_node_new(binder->plan, PLAN_AGGREGATE, step->project, NULL);
        step->totals = plan_node_new(binder->plan, PLAN_PROJECT, groups, NULL);
        step->top = plan_node_new(binder->plan, PLAN_PROJECT, step->window, NULL);
    }
    scope->rows->node = step->top;
    LIST_APPEND(binder->arena, &scope->windows->steps, step);
    return step;
}

Status window_step_for(Binder *binder, Scope *scope, const WindowKeys *keys, bool takes_totals,
                       int32_t position, WindowStep **out)
{
    Windows *windows = scope->windows;
    const size_t count = windows->steps.count;
    if (count > 0 && windows->steps.items[count - 1]->top != scope->rows->node)
        windows->first_open = count;
    for (size_t index = windows->first_open; index < count; index++) {
        *out = windows->steps.items[index];
        if (((*out)->totals != NULL) == takes_totals && keys_equal(&(*out)->keys, keys))
            return limit_columns(binder, (*out)->window->window.calls.count + 1, position);
    }
    *out = add_step(binder, scope, keys, takes_totals);
    return charge_join(binder, position);
}

WindowOperand window_step_operand(Binder *binder, WindowStep *step, const Expr *value,
                                  bool may_be_constant)
{
    if (value == NULL)
        return (WindowOperand){0};
    if (may_be_constant && value->kind == EXPR_CONSTANT && !value->value.is_null)
        return (WindowOperand){.constant = (int64_t)value->value.exact};
    AssignmentList *assignments = &step->project->project;
    FOR_EACH (assignment, assignments)
        if (expr_equal(assignment->expr, value))
            return (WindowOperand){.is_column = true, .column = assignment->column};
    return (WindowOperand){.is_column = true, .column = add_assignment(binder, assignments, value)};
}

static bool calls_equal(const WindowCall *left, const WindowCall *right)
{
    for (size_t role = 0; role < OPERAND_COUNT; role++) {
        const WindowOperand *first = &left->operands[role];
        const WindowOperand *second = &right->operands[role];
        if (first->is_column != second->is_column || first->column != second->column ||
            first->constant != second->constant)
            return false;
    }
    return left->kind == right->kind && left->ignores_nulls == right->ignores_nulls &&
           left->is_distinct == right->is_distinct && left->is_descending == right->is_descending &&
           memcmp(&left->frame, &right->frame, sizeof left->frame) == 0;
}

const Expr *add_window_call(Binder *binder, PlanNode *window, WindowCall call, Type type)
{
    FOR_EACH (other, &window->window.calls)
        if (calls_equal(other, &call))
            return plan_column_expr(binder->plan, other->column);
    call.column = plan_add_column(binder->plan, window_kind_name(call.kind), type);
    LIST_APPEND(binder->arena, &window->window.calls, call);
    return plan_column_expr(binder->plan, call.column);
}

const Expr *add_rank(Binder *binder, PlanNode *window, WindowKind kind)
{
    return add_window_call(binder, window, (WindowCall){.kind = kind}, type_of(TYPE_BIGINT));
}

/* Groups a second reading of the rows by partition, and joins each row to its group. */
static void join_totals(Binder *binder, const WindowStep *step)
{
    Plan *plan = binder->plan;
    PlanNode *rows = step->project;
    share_subtree(binder, rows, given_columns(binder, rows));
    ColumnMap map;
    PlanNode *groups = step->totals->inputs.items[0];
    groups->inputs.items[0] = plan_copy(plan, rows, &map);
    column_map_node(plan, &map, groups);
    ExprList conditions = {0};
    FOR_EACH (key, &step->window->window.keys) {
        const Expr *own = plan_column_expr(plan, key->column);
        const ColumnId group = add_group_key(binder, groups, column_map_expr(plan, &map, own));
        const Comparison comparison =
            may_be_null(binder, rows, own) ? COMPARE_NOT_DISTINCT : COMPARE_EQUAL;
        LIST_APPEND(binder->arena, &conditions,
                    expr_compare(binder->arena, comparison, own, plan_column_expr(plan, group)));
    }
    *step->top = *make_join(binder, JOIN_INNER, rows, step->totals, &conditions);
}

Status windows_finish(Binder *binder, const Windows *windows)
{
    FOR_EACH (item, &windows->steps) {
        const WindowStep *step = *item;
        if (step->totals != NULL && free_columns(binder, step->top).count == 0)
            join_totals(binder, step);
        else if (step->needs_totals != NULL)
            return bind_error(binder, step->needs_totals->position, FEATURE_NOT_SUPPORTED,
                              "%s(%s...) OVER is not supported %s", step->needs_totals->name.text,
                              step->needs_totals->call.is_distinct ? "DISTINCT " : "",
                              step->totals != NULL ? "in a correlated subquery"
                                                   : "with ORDER BY or a frame");
    }
    return STATUS_OK;
}
