#include "coordinator/bind/tables/lateral.h"

#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/bind/subqueries/decorrelate.h"
#include "coordinator/bind/subqueries/subquery.h"

static bool is_lateral(const AstTable *tree)
{
    if (tree->kind == AST_TABLE_JOIN)
        return is_lateral(tree->join.left) || is_lateral(tree->join.right);
    return tree->is_lateral || tree->kind == AST_TABLE_FUNCTION;
}

Status bind_table_beside(Binder *binder, Scope *parent, const Relation *left, const AstTable *tree,
                         Relation *out)
{
    Rows rows = rows_of(left->node);
    Scope scope = {.parent = parent, .columns = left->columns, .clause = "FROM", .rows = &rows};
    return bind_table(binder, is_lateral(tree) ? &scope : parent, tree, out);
}

bool depends_on(Binder *binder, const Relation *right, const Relation *left, const AstTable *tree)
{
    const Rows rows = rows_of(left->node);
    return is_lateral(tree) &&
           correlation_of(binder, &rows, right->node, tree->position).columns.count > 0;
}

Status free_lateral(Binder *binder, const Relation *left, Relation *right, int32_t position,
                    ExprList *conditions)
{
    const Rows rows = rows_of(left->node);
    const Correlation correlation = correlation_of(binder, &rows, right->node, position);
    Decorrelated freed;
    TRY(decorrelate(&correlation, right->node, &freed));
    right->node = freed.node;
    *conditions = freed.conditions;
    return STATUS_OK;
}

/* The empty row under a plan that treats rows one by one, or NULL if the plan is not such. */
static PlanNode **find_starting_row(PlanNode **node)
{
    while (plan_treats_rows_alone(*node))
        node = &(*node)->inputs.items[0];
    const bool is_empty_row = (*node)->kind == PLAN_VALUES && (*node)->values.row_count == 1 &&
                              (*node)->values.columns.count == 0;
    return is_empty_row ? node : NULL;
}

Status join_lateral(Binder *binder, const Relation *left, Relation *right, int32_t position,
                    PlanNode **out)
{
    PlanNode **start = find_starting_row(&right->node);
    if (start != NULL) {
        *start = left->node;
        *out = right->node;
        return STATUS_OK;
    }
    Rows rows = rows_of(left->node);
    Subquery subquery = subquery_of(binder, &(Scope){.rows = &rows}, right, NULL, position);
    if (subquery_has_one_row(&subquery)) {
        const Expr *has_row;
        TRY(subquery_join_one_row(binder, &subquery, &has_row));
        *out = make_filter(binder, rows.node, has_row);
        const ColumnList columns = project_columns(binder, out, &subquery.values);
        relation_set_columns(right, &columns);
        return STATUS_OK;
    }
    ExprList conditions;
    TRY(free_lateral(binder, left, right, position, &conditions));
    *out = make_join(binder, JOIN_INNER, left->node, right->node, &conditions);
    return STATUS_OK;
}
