#include "coordinator/optimize/conditions.h"

#include "common/expressions/build.h"
#include "common/expressions/walk.h"
#include "coordinator/optimize/hazards.h"
#include "coordinator/optimize/properties.h"

bool conditions_contain(const ExprList *conditions, const Expr *condition)
{
    FOR_EACH (present, conditions)
        if (expr_equal(*present, condition))
            return true;
    return false;
}

static ExprList conjuncts_of(Optimizer *optimizer, const Expr *condition)
{
    ExprList conjuncts = {0};
    expr_split_conjuncts(optimizer->arena, condition, &conjuncts);
    return conjuncts;
}

static bool is_in_every_branch(const Expr *disjunction, const Expr *term)
{
    FOR_EACH (branch, &disjunction->arguments) {
        const bool is_found = (*branch)->kind == EXPR_AND
                                  ? conditions_contain(&(*branch)->arguments, term)
                                  : expr_equal(*branch, term);
        if (!is_found)
            return false;
    }
    return true;
}

static const Expr *without_terms(Optimizer *optimizer, const Expr *branch, const ExprList *terms)
{
    const ExprList conjuncts = conjuncts_of(optimizer, branch);
    ExprList rest = {0};
    FOR_EACH (conjunct, &conjuncts)
        if (!conditions_contain(terms, *conjunct))
            LIST_APPEND(optimizer->arena, &rest, *conjunct);
    return expr_connect(optimizer->arena, EXPR_AND, &rest);
}

static void add_factored(Optimizer *optimizer, ExprList *conditions, const Expr *disjunction)
{
    const ExprList candidates = conjuncts_of(optimizer, disjunction->arguments.items[0]);
    ExprList common = {0};
    FOR_EACH (term, &candidates)
        if (is_in_every_branch(disjunction, *term) && !is_hazardous(optimizer, *term))
            LIST_APPEND(optimizer->arena, &common, *term);
    if (common.count == 0) {
        LIST_APPEND(optimizer->arena, conditions, disjunction);
        return;
    }
    ExprList branches = {0};
    FOR_EACH (branch, &disjunction->arguments)
        LIST_APPEND(optimizer->arena, &branches, without_terms(optimizer, *branch, &common));
    LIST_EXTEND(optimizer->arena, conditions, &common);
    expr_split_conjuncts(optimizer->arena, expr_connect(optimizer->arena, EXPR_OR, &branches),
                         conditions);
}

void conditions_add(Optimizer *optimizer, ExprList *conditions, const Expr *condition)
{
    const ExprList conjuncts = conjuncts_of(optimizer, condition);
    FOR_EACH (conjunct, &conjuncts) {
        if ((*conjunct)->kind == EXPR_OR)
            add_factored(optimizer, conditions, *conjunct);
        else
            LIST_APPEND(optimizer->arena, conditions, *conjunct);
    }
}

typedef struct NullTests {
    Optimizer *optimizer;
    const PlanNode *node;
} NullTests;

static const Expr *settle_null_test(void *context, const Expr *expr)
{
    const NullTests *tests = context;
    if (expr->kind != EXPR_IS_NULL)
        return NULL;
    const Expr *tested = expr->arguments.items[0];
    if (may_be_null_at(tests->optimizer, tests->node, tested) ||
        is_hazardous(tests->optimizer, tested))
        return NULL;
    return expr_boolean(tests->optimizer->arena, false);
}

const Expr *condition_settle_null_tests(Optimizer *optimizer, const PlanNode *node,
                                        const Expr *condition)
{
    if (!optimizer->rewrites)
        return condition;
    return expr_rewrite(optimizer->arena, condition, settle_null_test,
                        &(NullTests){optimizer, node});
}

const Expr *condition_implied_for(Optimizer *optimizer, const Expr *condition,
                                  const ColumnList *columns)
{
    if (expr_uses_only(condition, columns))
        return is_hazardous(optimizer, condition) ? NULL : condition;
    if (condition->kind != EXPR_AND && condition->kind != EXPR_OR)
        return NULL;
    ExprList parts = {0};
    FOR_EACH (argument, &condition->arguments) {
        const Expr *part = condition_implied_for(optimizer, *argument, columns);
        if (part == NULL && condition->kind == EXPR_OR)
            return NULL;
        if (part != NULL)
            LIST_APPEND(optimizer->arena, &parts, part);
    }
    return parts.count > 0 ? expr_connect(optimizer->arena, condition->kind, &parts) : NULL;
}
