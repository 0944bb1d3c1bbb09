/* condition.c: AND, OR and NOT, and the clauses that filter rows. They tell each subquery how
 * little of its truth value is needed. */
#include "common/expressions/evaluator.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/expressions/parameters.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/grouping.h"
#include "coordinator/bind/row_values/row_list.h"
#include "coordinator/bind/subqueries/subquery.h"

static Status bind_signed(Binder *binder, Scope *scope, const AstExpr *tree, Test test,
                          const char *construct, const Expr **out);

/* A negation moves onto the terms, by De Morgan's laws. */
static Status bind_connective(Binder *binder, Scope *scope, const AstExpr *tree, Test test,
                              const Expr **out)
{
    const ExprKind kind = (tree->kind == AST_AND) != test.is_negated ? EXPR_AND : EXPR_OR;
    if (kind == EXPR_OR && test.use == USE_FILTER)
        test.use = USE_CONDITION;
    ExprList terms = {0};
    FOR_EACH (term, &tree->arguments) {
        TRY(bind_signed(binder, scope, *term, test, tree->kind == AST_AND ? "AND" : "OR", out));
        LIST_APPEND(binder->arena, &terms, *out);
    }
    *out = expr_connect(binder->arena, kind, &terms);
    return STATUS_OK;
}

static Status bind_logic(Binder *binder, Scope *scope, const AstExpr *tree, Test test,
                         const Expr **out)
{
    switch (tree->kind) {
    case AST_NOT:
        test.is_negated = !test.is_negated;
        return bind_signed(binder, scope, tree->arguments.items[0], test, "NOT", out);
    case AST_EXISTS:
        return bind_exists(binder, scope, tree, test, out);
    case AST_ANY:
        return bind_any(binder, scope, tree, test, out);
    default:
        return bind_connective(binder, scope, tree, test, out);
    }
}

static bool is_logic(AstExprKind kind)
{
    return kind == AST_AND || kind == AST_OR || kind == AST_NOT || kind == AST_EXISTS ||
           kind == AST_ANY;
}

static Status bind_signed(Binder *binder, Scope *scope, const AstExpr *tree, Test test,
                          const char *construct, const Expr **out)
{
    tree = row_list_as_subquery(binder, scope, tree);
    if (is_logic(tree->kind) && grouping_find_tree(binder, scope, tree) == NULL) {
        TRY(limit_depth(binder, ++binder->expression_depth, tree->position));
        TRY(bind_logic(binder, scope, tree, test, out));
        binder->expression_depth--;
        return STATUS_OK;
    }
    TRY(bind_expr(binder, scope, tree, out));
    infer_type(binder, *out, type_of(TYPE_BOOLEAN));
    TRY(build_condition(binder->arena, *out, construct, tree->position, out, binder->err));
    if (test.is_negated)
        *out = expr_not(binder->arena, *out);
    return STATUS_OK;
}

Status bind_truth(Binder *binder, Scope *scope, const AstExpr *tree, TruthUse use,
                  const char *construct, const Expr **out)
{
    return bind_signed(binder, scope, tree, (Test){.use = use}, construct, out);
}

static bool has_subquery(const AstExpr *tree)
{
    FOR_EACH (argument, &tree->arguments)
        if (has_subquery(*argument))
            return true;
    return tree->query != NULL;
}

typedef struct Terms {
    bool with_subqueries;
    ExprList *conditions;
    ExprList *guarded; /* if set, takes the plain terms that can fail and follow a subquery */
    bool has_passed_subquery;
} Terms;

/* Binds those terms of an AND that have subqueries, or those that have none. */
static Status bind_terms(Binder *binder, Scope *scope, const AstExpr *tree, Terms *terms)
{
    if (tree->kind == AST_AND && grouping_find_tree(binder, scope, tree) == NULL) {
        FOR_EACH (term, &tree->arguments)
            TRY(bind_terms(binder, scope, *term, terms));
    } else if (has_subquery(tree) == terms->with_subqueries) {
        const Expr *condition;
        TRY(bind_truth(binder, scope, tree, USE_FILTER, scope->clause, &condition));
        const bool is_guarded =
            terms->guarded != NULL && terms->has_passed_subquery && expr_can_fail(condition);
        expr_split_conjuncts(binder->arena, condition,
                             is_guarded ? terms->guarded : terms->conditions);
    } else if (!terms->with_subqueries) {
        terms->has_passed_subquery = true;
    }
    return STATUS_OK;
}

static void filter_rows(Binder *binder, Rows *rows, const ExprList *conditions)
{
    rows->node = make_filter(binder, rows->node, expr_connect(binder->arena, EXPR_AND, conditions));
}

/* The plain terms go first, so that subqueries meet fewer rows and have smaller domains. */
Status bind_filter(Binder *binder, Scope *scope, const AstExpr *tree, PlanNode *join)
{
    Rows *rows = scope->rows;
    ExprList plain = {0};
    ExprList guarded = {0};
    Terms terms = join != NULL ? (Terms){.conditions = &join->conditions}
                               : (Terms){.conditions = &plain, .guarded = &guarded};
    TRY(bind_terms(binder, scope, tree, &terms));
    filter_rows(binder, rows, &plain);
    if (!rows->is_base_open)
        rows->base = rows->node;
    ExprList rest = {0};
    TRY(bind_terms(binder, scope, tree, &(Terms){.with_subqueries = true, .conditions = &rest}));
    LIST_EXTEND(binder->arena, &rest, &guarded);
    filter_rows(binder, rows, &rest);
    return STATUS_OK;
}
