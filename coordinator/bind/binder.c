#include "coordinator/bind/binder.h"

#include "common/clock.h"
#include "coordinator/bind/catalog/names.h"
#include "coordinator/bind/catalog/origins.h"
#include "coordinator/bind/catalog/view.h"
#include "coordinator/bind/copy_options.h"
#include "coordinator/bind/expressions/parameters.h"
#include "coordinator/bind/expressions/times.h"
#include "coordinator/bind/files/export.h"
#include "coordinator/bind/load.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/bind/queries/sharing.h"
#include "coordinator/bind/table_statements.h"
#include "coordinator/bind/unbound.h"
#include "coordinator/ddl/alter/statement.h"
#include "coordinator/ddl/indexes/statements.h"
#include "coordinator/ddl/partitions/operations.h"
#include "coordinator/ddl/tablespaces/statements.h"
#include "coordinator/dml/merge.h"
#include "coordinator/dml/update.h"
#include "coordinator/dml/upsert.h"

/* A constant's value can narrow the type of what is computed from it, and a client has been told
 * the types already. */
static Status keep_described_types(Binder *binder, int32_t position, Relation *relation)
{
    const ExprList values = relation_exprs(binder, relation);
    for (size_t index = 0; index < values.count; index++) {
        const Expr **value = &values.items[index];
        const Type described = type_in_zone(binder->result_types[index], binder->plan->zone);
        if (type_is_exact_number(described) &&
            described.scale < MIN((*value)->type.scale, QUOTIENT_SCALE))
            return bind_error(
                binder, position, DATATYPE_MISMATCH,
                "a parameter has a fraction where its type was taken to be an integer");
        TRY(build_cast(binder->arena, *value, described, CAST_ASSIGNMENT, position, value,
                       binder->err));
    }
    const ColumnList columns = project_columns(binder, &relation->node, &values);
    relation_set_columns(relation, &columns);
    return STATUS_OK;
}

static Status bind_result(Binder *binder, const AstQuery *query, BoundStatement *out)
{
    Relation relation;
    TRY(bind_query(binder, NULL, query, &relation));
    if (binder->result_types != NULL)
        TRY(keep_described_types(binder, query->position, &relation));
    PlanNode *root = plan_node_new(binder->plan, PLAN_RESULT, relation.node, NULL);
    FOR_EACH (column, &relation.columns) {
        LIST_APPEND(binder->arena, &root->outputs, column->column);
        LIST_APPEND(binder->arena, &out->column_names, column->name);
    }
    out->origins = find_origins(binder->arena, root);
    binder->plan->root = root;
    return STATUS_OK;
}

static Status bind_by_kind(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    if (is_space_statement(tree))
        return bind_space_statement(binder, tree, out);
    TRY(refuse_unbound(binder, tree));
    if (is_table_alteration(tree))
        return bind_table_alteration(binder, tree, out);
    if (is_partition_operation(tree))
        return bind_partition_operation(binder, tree, out);
    switch (tree->kind) {
    case AST_STATEMENT_QUERY:
        out->kind = BOUND_QUERY;
        return bind_result(binder, tree->query, out);
    case AST_STATEMENT_COPY_TO:
        out->kind = BOUND_COPY_TO;
        out->path = tree->text;
        if (out->path != NULL)
            return bind_export(binder, tree);
        TRY(bind_client_copy_options(binder, tree, &out->csv));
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
        return (tree->dml.clauses.count > 0 ? bind_upsert : bind_insert)(binder, tree, out);
    case AST_STATEMENT_CREATE_INDEX:
    case AST_STATEMENT_ALTER_INDEX:
    case AST_STATEMENT_DROP_INDEX:
        return bind_index_statement(binder, tree, out);
    case AST_STATEMENT_UPDATE:
        return bind_update(binder, tree, out);
    case AST_STATEMENT_DELETE:
        return bind_delete(binder, tree, out);
    case AST_STATEMENT_MERGE:
        return bind_merge(binder, NULL, tree, out);
    case AST_STATEMENT_TRUNCATE:
        out->kind = BOUND_TRUNCATE;
        return bind_table_names(binder, tree, out);
    case AST_STATEMENT_COPY_FROM:
        return bind_copy_from(binder, tree, out);
    default:
        return STATUS_OK;
    }
}

Binder new_binder(Arena *arena, const BindCatalog *catalog, Arguments arguments, Error *err)
{
    Plan *plan = ARENA_NEW(arena, Plan);
    plan->arena = arena;
    plan->zone = catalog->zone;
    return (Binder){.arena = arena,
                    .err = err,
                    .catalog = catalog,
                    .plan = plan,
                    .arguments = arguments,
                    .start_time =
                        catalog->statement_start != 0 ? catalog->statement_start : clock_wall_us()};
}

static Status run_binder(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    *out = (BoundStatement){.kind = BOUND_EMPTY};
    TRY(resolve_statement_names(binder, &tree));
    TRY(bind_by_kind(binder, tree, out));
    if (binder->plan->root == NULL)
        return STATUS_OK;
    out->plan = binder->plan;
    LIST_EXTEND(binder->arena, &out->hints, &tree->hints);
    LIST_EXTEND(binder->arena, &out->hints, &binder->view_hints);
    out->explain = tree->explain;
    key_intervals_by_span(binder);
    return finish_plan(binder);
}

static bool lacks_types(const Arguments *arguments)
{
    for (size_t index = 0; index < arguments->count; index++)
        if (arguments->types[index].id == TYPE_NULL)
            return true;
    return false;
}

Status describe_statement(Arena *arena, const BindCatalog *catalog, const AstStatement *tree,
                          Arguments *arguments, BoundStatement *out, Error *err)
{
    const Arguments given = catalog->arguments;
    const size_t count = MAX(given.count, tree->parameter_count);
    *arguments = (Arguments){.count = count, .types = ARENA_ZEROED(arena, Type, count)};
    for (size_t index = 0; index < given.count; index++)
        arguments->types[index] = given.types[index];
    if (lacks_types(arguments)) {
        Binder trial = new_binder(arena, catalog, *arguments, err);
        parameters_start_inferring(&trial);
        TRY(run_binder(&trial, tree, out));
    }
    for (size_t index = 0; index < count; index++)
        if (arguments->types[index].id == TYPE_NULL)
            arguments->types[index] = type_of(TYPE_TEXT);
    Binder binder = new_binder(arena, catalog, *arguments, err);
    return run_binder(&binder, tree, out);
}

Status bind_statement(Arena *arena, const BindCatalog *catalog, const AstStatement *tree,
                      BoundStatement *out, Error *err)
{
    Binder binder = new_binder(arena, catalog, catalog->arguments, err);
    /* A query that needs its values to bind has not been described to anybody. */
    if (tree->kind == AST_STATEMENT_QUERY && catalog->arguments.count > 0 &&
        describe_statement(arena, catalog, tree, &(Arguments){0}, out, err) == STATUS_OK) {
        const ColumnList *outputs = &out->plan->root->outputs;
        Type *types = ARENA_ARRAY(arena, Type, outputs->count);
        for (size_t index = 0; index < outputs->count; index++)
            types[index] = plan_column_type(out->plan, outputs->items[index]);
        binder.result_types = types;
    }
    return run_binder(&binder, tree, out);
}

Status bind_custom(Arena *arena, const BindCatalog *catalog, CustomBinder *bind,
                   const void *context, BoundStatement *out, Error *err)
{
    Binder binder = new_binder(arena, catalog, catalog->arguments, err);
    *out = (BoundStatement){.plan = binder.plan};
    TRY(bind(&binder, context, out));
    return finish_plan(&binder);
}
