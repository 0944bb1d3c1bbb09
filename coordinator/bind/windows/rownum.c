#include "coordinator/bind/windows/rownum.h"

#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/windows/steps.h"

static const AstName rownum_name = {.text = "rownum"};

static bool is_rownum(const AstExpr *tree)
{
    return tree->kind == AST_COLUMN && tree->qualifier.text == NULL && !tree->name.is_quoted &&
           strcmp(tree->name.text, rownum_name.text) == 0;
}

/* Outside its subqueries. `tree` may be NULL. */
static bool has_rownum(const AstExpr *tree)
{
    if (tree == NULL)
        return false;
    FOR_EACH (argument, &tree->arguments)
        if (has_rownum(*argument))
            return true;
    return is_rownum(tree);
}

static bool is_hidden(const Scope *scope)
{
    return columns_find(&scope->columns, NULL, &rownum_name).column != NULL;
}

/* How many of the numbers from 1 on compare so with the bound, before one does not. */
static uint64_t count_passing(Comparison comparison, Value bound)
{
    const Int128 number = bound.exact;
    if (bound.is_null)
        return 0;
    switch (comparison) {
    case COMPARE_LESS_EQUAL:
        return (uint64_t)MAX(number, 0);
    case COMPARE_LESS:
        return (uint64_t)MAX(number - 1, 0);
    case COMPARE_NOT_EQUAL:
        return number >= 1 ? (uint64_t)(number - 1) : NO_LIMIT;
    case COMPARE_GREATER:
        return number < 1 ? NO_LIMIT : 0;
    case COMPARE_GREATER_EQUAL:
        return number <= 1 ? NO_LIMIT : 0;
    default:
        return number == 1;
    }
}

static Status narrow_limit(Binder *binder, Scope *scope, Comparison comparison,
                           const AstExpr *bound, uint64_t *limit)
{
    Value value;
    TRY(bind_constant_integer(binder, scope->parent, bound, "a bound on ROWNUM", &value));
    const uint64_t count = count_passing(comparison, value);
    *limit = MIN(*limit, count);
    return STATUS_OK;
}

static Status bind_rownum_term(Binder *binder, Scope *scope, const AstExpr *term, uint64_t *limit)
{
    AstExpr *const *operands = term->arguments.items;
    if (term->kind == AST_BETWEEN && is_rownum(operands[0])) {
        TRY(narrow_limit(binder, scope, COMPARE_GREATER_EQUAL, operands[1], limit));
        return narrow_limit(binder, scope, COMPARE_LESS_EQUAL, operands[2], limit);
    }
    const bool is_comparison = term->kind == AST_COMPARE && term->comparison < COMPARE_NOT_DISTINCT;
    if (is_comparison && is_rownum(operands[0]))
        return narrow_limit(binder, scope, term->comparison, operands[1], limit);
    if (is_comparison && is_rownum(operands[1]))
        return narrow_limit(binder, scope, comparison_mirror(term->comparison), operands[0], limit);
    return bind_refuse(binder, term->position,
                       "ROWNUM in WHERE, other than compared with a constant,");
}

static Status split_terms(Binder *binder, Scope *scope, AstExpr *tree, AstExprList *others,
                          uint64_t *limit)
{
    if (!has_rownum(tree)) {
        LIST_APPEND(binder->arena, others, tree);
        return STATUS_OK;
    }
    if (tree->kind != AST_AND)
        return bind_rownum_term(binder, scope, tree, limit);
    FOR_EACH (term, &tree->arguments)
        TRY(split_terms(binder, scope, *term, others, limit));
    return STATUS_OK;
}

Status bind_where(Binder *binder, Scope *scope, AstExpr *where)
{
    if (!has_rownum(where) || is_hidden(scope))
        return bind_filter(binder, scope, where, NULL);
    AstExpr others = {.kind = AST_AND, .position = where->position};
    LimitNode window = {.limit = NO_LIMIT};
    TRY(split_terms(binder, scope, where, &others.arguments, &window.limit));
    TRY(bind_filter(binder, scope, &others, NULL));
    if (window.limit != NO_LIMIT)
        *scope->rows = rows_of(make_limit(binder, scope->rows->node, window));
    return STATUS_OK;
}

static bool select_has_rownum(const AstSelect *select, const AstOrderList *order_by)
{
    bool is_alias = false;
    FOR_EACH (item, &select->items) {
        if (has_rownum(item->expr))
            return true;
        is_alias |= item->alias.text != NULL && name_matches(&rownum_name, item->alias.text);
    }
    bool is_found = has_rownum(select->having) || has_rownum(select->qualify);
    FOR_EACH (key, &select->group_by.keys)
        is_found |= has_rownum(*key);
    FOR_EACH (item, order_by)
        is_found |= has_rownum(item->expr);
    return is_found && !is_alias;
}

void add_rownum(Binder *binder, Scope *scope, const AstSelect *select, const AstOrderList *order_by)
{
    if (!select_has_rownum(select, order_by) || is_hidden(scope))
        return;
    PlanNode *window = make_window(binder, scope->rows->node, (SortKeyList){0}, 0);
    const Expr *number = add_rank(binder, window, WINDOW_ROW_NUMBER);
    *scope->rows = rows_of(window);
    NamedColumnList columns = {0};
    LIST_EXTEND(binder->arena, &columns, &scope->columns);
    LIST_APPEND(binder->arena, &columns,
                (NamedColumn){.name = rownum_name.text, .column = number->column});
    scope->columns = columns;
}
