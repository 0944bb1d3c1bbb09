#include "coordinator/bind/functions/draws.h"

#include "common/expressions/construct.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/series.h"

/* The other places have no rows of their own, or pairs of rows, and keep the call as it is. */
static bool has_own_rows(const Scope *scope)
{
    static const char *const clauses[] = {
        "SELECT", "WHERE", "GROUP BY", "HAVING", "ORDER BY", "the argument of another aggregate"};
    for (size_t index = 0; scope->rows != NULL && index < COUNT_OF(clauses); index++)
        if (strcmp(scope->clause, clauses[index]) == 0)
            return true;
    return false;
}

static bool is_visible(Binder *binder, const Scope *scope, ColumnId drawn)
{
    if (scope->series != NULL)
        FOR_EACH (assignment, &scope->series->draws)
            if (assignment->column == drawn)
                return true;
    const ColumnList column = {.items = &drawn, .count = 1};
    return columns_given_by(binder, scope->rows->node, &column).count > 0;
}

/* Where a value is computed once for each of the scope's rows. */
static AssignmentList *draws_of_rows(Binder *binder, Scope *scope)
{
    if (scope->series != NULL)
        return &scope->series->draws;
    PlanNode **top = &scope->rows->node;
    if ((*top)->kind != PLAN_PROJECT || !plan_node_is_volatile(*top) || *top == scope->rows->base)
        *top = plan_node_new(binder->plan, PLAN_PROJECT, *top, NULL);
    return &(*top)->project;
}

void name_draw(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **call)
{
    if (!expr_is_volatile_call(*call) || (*call)->arguments.count > 0 || !has_own_rows(scope))
        return;
    /* An alias binds its expression again. */
    FOR_EACH (draw, &binder->draws) {
        if (draw->tree == tree && is_visible(binder, scope, draw->column)) {
            *call = plan_column_expr(binder->plan, draw->column);
            return;
        }
    }
    const ColumnId column = add_assignment(binder, draws_of_rows(binder, scope), *call);
    LIST_APPEND(binder->arena, &binder->draws, (Draw){tree, column});
    *call = plan_column_expr(binder->plan, column);
}
