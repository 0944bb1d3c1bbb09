#include "coordinator/dml/assignments.h"

#include "coordinator/bind/load.h"
#include "coordinator/bind/subqueries/subquery.h"

typedef struct Assigner {
    Binder *binder;
    Scope *scope;
    const Target *target;
    const Expr **values;
    Scope assignable; /* the target's columns */
} Assigner;

static Assigner start_assigning(Binder *binder, Scope *scope, const Target *target)
{
    Assigner assigner = {binder,
                         scope,
                         target,
                         ARENA_ZEROED(binder->arena, const Expr *, target->columns.count),
                         {.columns = target->columns}};
    scope_index_columns(binder->arena, &assigner.assignable);
    return assigner;
}

static Status find_ordinal(const Assigner *assigner, const AstExpr *reference, size_t *ordinal)
{
    const Target *target = assigner->target;
    const AstName *qualifier = &reference->qualifier;
    if (qualifier->text != NULL && !columns_have_table(&target->columns, qualifier))
        return bind_error(assigner->binder, reference->position, UNDEFINED_TABLE,
                          "\"%s\" is not the table that the statement changes", qualifier->text);
    const NamedColumn *found = scope_find_own(&assigner->assignable, NULL, &reference->name).column;
    if (found == NULL)
        return bind_error(assigner->binder, reference->name.position, UNDEFINED_COLUMN,
                          "table \"%s\" has no column \"%s\"", target->table->name,
                          reference->name.text);
    *ordinal = (size_t)(found - target->columns.items);
    if (assigner->values[*ordinal] != NULL)
        return bind_error(assigner->binder, reference->position, DUPLICATE_COLUMN,
                          "column \"%s\" is given more than one value", found->name);
    return STATUS_OK;
}

static Status assign_tree(const Assigner *assigner, size_t ordinal, const AstExpr *tree)
{
    return bind_column_value(assigner->binder, assigner->scope,
                             &assigner->target->table->columns.items[ordinal], tree,
                             &assigner->values[ordinal]);
}

static Status check_count(Binder *binder, size_t columns, size_t values, int32_t position)
{
    if (columns == values)
        return STATUS_OK;
    return bind_error(binder, position, SYNTAX_ERROR, "there are %zu values for %zu columns",
                      values, columns);
}

static Status assign_trees(const Assigner *assigner, const AstExprList *columns,
                           const AstExprList *trees)
{
    TRY(check_count(assigner->binder, columns->count, trees->count, trees->items[0]->position));
    for (size_t index = 0; index < columns->count; index++) {
        size_t ordinal;
        TRY(find_ordinal(assigner, columns->items[index], &ordinal));
        TRY(assign_tree(assigner, ordinal, trees->items[index]));
    }
    return STATUS_OK;
}

static Status assign_subquery(const Assigner *assigner, const AstAssignment *assignment)
{
    Binder *binder = assigner->binder;
    const int32_t position = assignment->value->position;
    Subquery subquery;
    TRY(subquery_bind(binder, assigner->scope, assignment->value, &(ExprList){0}, &subquery));
    TRY(check_count(binder, assignment->columns.count, subquery.values.count, position));
    TRY(subquery_join_row(binder, &subquery));
    for (size_t index = 0; index < subquery.values.count; index++) {
        size_t ordinal;
        TRY(find_ordinal(assigner, assignment->columns.items[index], &ordinal));
        assigner->values[ordinal] = subquery.values.items[index];
        TRY(cast_for_column(binder, &assigner->target->table->columns.items[ordinal], position,
                            &assigner->values[ordinal]));
    }
    return STATUS_OK;
}

static Status assign(const Assigner *assigner, const AstAssignment *assignment)
{
    AstExpr *value = assignment->value;
    if (value->kind == AST_SUBQUERY && assignment->columns.count > 1)
        return assign_subquery(assigner, assignment);
    const AstExprList alone = {.items = &value, .count = 1};
    return assign_trees(assigner, &assignment->columns,
                        value->kind == AST_ROW ? &value->arguments : &alone);
}

Status bind_assignments(Binder *binder, Scope *scope, const Target *target,
                        const AstAssignmentList *assignments, const Expr ***out)
{
    const Assigner assigner = start_assigning(binder, scope, target);
    scope->clause = "SET";
    FOR_EACH (assignment, assignments)
        TRY(assign(&assigner, assignment));
    *out = assigner.values;
    return STATUS_OK;
}

static Status assign_in_order(const Assigner *assigner, const AstExprList *trees)
{
    TRY(check_count(assigner->binder, assigner->target->columns.count, trees->count,
                    trees->items[0]->position));
    for (size_t ordinal = 0; ordinal < trees->count; ordinal++)
        TRY(assign_tree(assigner, ordinal, trees->items[ordinal]));
    return STATUS_OK;
}

Status bind_inserted_values(Binder *binder, Scope *scope, const Target *target,
                            const AstMergeClause *clause, const Expr ***out)
{
    const Assigner assigner = start_assigning(binder, scope, target);
    scope->clause = "VALUES";
    if (clause->columns.count > 0)
        TRY(assign_trees(&assigner, &clause->columns, &clause->values));
    else if (clause->values.count > 0)
        TRY(assign_in_order(&assigner, &clause->values));
    for (size_t ordinal = 0; ordinal < target->columns.count; ordinal++)
        if (assigner.values[ordinal] == NULL)
            TRY(bind_column_default(binder, &target->table->columns.items[ordinal],
                                    &assigner.values[ordinal]));
    *out = assigner.values;
    return STATUS_OK;
}
