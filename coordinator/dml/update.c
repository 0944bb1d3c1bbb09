#include "coordinator/dml/update.h"

#include "coordinator/bind/queries/query.h"
#include "coordinator/bind/windows/rownum.h"
#include "coordinator/dml/assignments.h"

/* The target's rows that the statement chooses, joined to its other tables. */
typedef struct Chosen {
    Target target;
    Rows rows;
    Scope scope;
} Chosen;

static Status choose_rows(Binder *binder, const AstStatement *tree, Chosen *chosen,
                          BoundStatement *out)
{
    Target *target = &chosen->target;
    TRY(target_open(binder, tree, target, out));
    AstTableList tables = {0};
    LIST_APPEND(binder->arena, &tables, target->tree);
    LIST_EXTEND(binder->arena, &tables, &tree->dml.sources);
    Relation from;
    TRY(bind_from(binder, &target->with, &tables, &from));
    target_attach(target, &from);
    chosen->rows = rows_of(from.node);
    chosen->scope = (Scope){
        .parent = &target->with, .columns = from.columns, .clause = "WHERE", .rows = &chosen->rows};
    scope_index_columns(binder->arena, &chosen->scope);
    if (tree->dml.condition == NULL)
        return STATUS_OK;
    return bind_where(binder, &chosen->scope, tree->dml.condition);
}

Status bind_update(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    out->kind = BOUND_UPDATE;
    Chosen chosen;
    TRY(choose_rows(binder, tree, &chosen, out));
    AstSelect values = {0};
    FOR_EACH (assignment, &tree->dml.assignments)
        LIST_APPEND(binder->arena, &values.items, (AstSelectItem){.expr = assignment->value});
    add_rownum(binder, &chosen.scope, &values, &(AstOrderList){0});
    RequestedChanges changes = {VERB_UPDATE, .updates = expr_boolean(binder->arena, true)};
    TRY(bind_assignments(binder, &chosen.scope, &chosen.target, &tree->dml.assignments,
                         &changes.updated));
    changes.node = chosen.rows.node;
    return target_change(binder, &chosen.target, changes);
}

Status bind_delete(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    out->kind = BOUND_DELETE;
    Chosen chosen;
    TRY(choose_rows(binder, tree, &chosen, out));
    return target_change(binder, &chosen.target,
                         (RequestedChanges){VERB_DELETE, chosen.rows.node,
                                            .deletes = expr_boolean(binder->arena, true)});
}
