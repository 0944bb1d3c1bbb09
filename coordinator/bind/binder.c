#include "coordinator/bind/binder.h"

#include "common/clock.h"
#include "coordinator/bind/copy_options.h"
#include "coordinator/bind/load.h"
#include "coordinator/bind/query.h"
#include "coordinator/bind/sharing.h"
#include "coordinator/bind/view.h"

static Status bind_result(Binder *binder, const AstQuery *query, BoundStatement *out)
{
    Relation relation;
    TRY(bind_query(binder, NULL, query, &relation));
    PlanNode *root = plan_node_new(binder->plan, PLAN_RESULT, relation.node, NULL);
    FOR_EACH (column, &relation.columns) {
        LIST_APPEND(binder->arena, &root->outputs, column->column);
        LIST_APPEND(binder->arena, &out->column_names, column->name);
    }
    binder->plan->root = root;
    return STATUS_OK;
}

static Status bind_by_kind(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    switch (tree->kind) {
    case AST_STATEMENT_QUERY:
        out->kind = BOUND_QUERY;
        return bind_result(binder, tree->query, out);
    case AST_STATEMENT_COPY_TO:
        out->kind = BOUND_COPY_TO;
        TRY(bind_copy_options(binder, tree, out));
        return bind_result(binder, tree->query, out);
    case AST_STATEMENT_CREATE_TABLE:
        return bind_create_table(binder, tree, out);
    case AST_STATEMENT_DROP_TABLE:
        return bind_drop_table(binder, tree, out);
    case AST_STATEMENT_CREATE_VIEW:
        return bind_create_view(binder, tree, out);
    case AST_STATEMENT_DROP_VIEW:
        return bind_drop_view(binder, tree, out);
    case AST_STATEMENT_INSERT:
        return bind_insert(binder, tree, out);
    case AST_STATEMENT_COPY_FROM:
        return bind_copy_from(binder, tree, out);
    default:
        return STATUS_OK;
    }
}

Status bind_statement(Arena *arena, const BindCatalog *catalog, const AstStatement *tree,
                      BoundStatement *out, Error *err)
{
    Plan *plan = ARENA_NEW(arena, Plan);
    plan->arena = arena;
    Binder binder = {.arena = arena,
                     .err = err,
                     .catalog = catalog,
                     .plan = plan,
                     .start_time = clock_wall_us()};
    *out = (BoundStatement){.kind = BOUND_EMPTY};
    TRY(bind_by_kind(&binder, tree, out));
    if (plan->root == NULL)
        return STATUS_OK;
    out->plan = plan;
    LIST_EXTEND(arena, &out->hints, &tree->hints);
    LIST_EXTEND(arena, &out->hints, &binder.view_hints);
    out->explain = tree->explain;
    return finish_plan(&binder);
}
