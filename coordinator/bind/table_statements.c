#include "coordinator/bind/table_statements.h"

#include "common/hash.h"
#include "coordinator/bind/catalog/view.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/load.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/ddl/constraints/declare.h"
#include "coordinator/ddl/constraints/expressions.h"
#include "coordinator/ddl/partitions/schemes.h"
#include "coordinator/ddl/tablespaces/statements.h"
#include "coordinator/px/declared_degree.h"

static uint64_t hash_column_name(const void *column)
{
    const char *name = ((const TableColumn *)column)->name;
    return hash_bytes(name, strlen(name));
}

static bool have_one_name(const void *left, const void *right)
{
    return strcmp(((const TableColumn *)left)->name, ((const TableColumn *)right)->name) == 0;
}

static Status add_column(Binder *binder, TableColumn column, int32_t position, ListIndex *names,
                         TableDefinition *out)
{
    static const ItemKind by_name = {sizeof(TableColumn), hash_column_name, have_one_name};
    if (column.type.id == TYPE_ARRAY)
        return bind_refuse(binder, position, "an array column in a table");
    if (LIST_INDEX_FIND(binder->arena, names, &by_name, &out->columns, &column) != SIZE_MAX)
        return fail_repeated_column(binder, column.name, position);
    LIST_APPEND(binder->arena, &out->columns, column);
    return limit_columns(binder, out->columns.count, position);
}

Status bind_column_definition(Binder *binder, const AstColumnDefinition *tree, ListIndex *names,
                              TableDefinition *definition)
{
    TableColumn column = {.name = tree->name.text, .is_required = tree->is_required};
    TRY(bind_type(binder, &tree->type, &column.type));
    TRY(declare_default(binder, &tree->default_value, &column));
    return add_column(binder, column, tree->name.position, names, definition);
}

static Status bind_create_as(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    Relation source;
    TRY(bind_query(binder, NULL, tree->query, &source));
    TRY(apply_alias(binder, &(AstAlias){tree->name, tree->columns}, &source));
    const ExprList values = relation_exprs(binder, &source);
    ListIndex names = {0};
    for (size_t index = 0; index < values.count; index++) {
        const Expr **value = &values.items[index];
        if ((*value)->type.id == TYPE_NULL)
            *value = expr_null(binder->arena, type_of(TYPE_TEXT));
        const TableColumn column = {.name = source.columns.items[index].name,
                                    .type = (*value)->type};
        TRY(add_column(binder, column, tree->query->position, &names, &out->definition));
    }
    TRY(bind_partition_scheme(binder, &tree->ddl.partitioning, &out->definition));
    make_load(binder, out->table_name, &out->definition.columns, source.node, &values)
        ->partitioning = out->definition.partitioning;
    return STATUS_OK;
}

Status bind_create_table(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    out->kind = tree->query != NULL ? BOUND_CREATE_TABLE_AS : BOUND_CREATE_TABLE;
    if (tree->replaces && tree->is_conditional)
        return bind_error(binder, tree->name.position, SYNTAX_ERROR,
                          "OR REPLACE and IF NOT EXISTS cannot be used together");
    bind_find_table(binder, &tree->name, out);
    out->is_skipped = tree->is_conditional && is_name_taken(binder, tree->name.text);
    if (out->is_skipped)
        return STATUS_OK;
    TRY(tree->replaces ? refuse_view(binder, &tree->name) : refuse_taken_name(binder, &tree->name));
    out->definition.name = out->table_name;
    apply_attributes(&tree->ddl.attributes, &out->definition.attributes);
    out->on_commit = tree->ddl.on_commit;
    if (tree->degree != NULL)
        TRY(declared_degree_read(tree->degree, &out->degree, binder->err));
    if (tree->query != NULL)
        return bind_create_as(binder, tree, out);
    ListIndex names = {0};
    FOR_EACH (column, &tree->definitions)
        TRY(bind_column_definition(binder, column, &names, &out->definition));
    TRY(bind_constraints(binder, &tree->ddl.constraints, &out->definition));
    return bind_partition_scheme(binder, &tree->ddl.partitioning, &out->definition);
}

Status bind_table_names(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    out->cascades = tree->ddl.cascades;
    FOR_EACH (name, &tree->ddl.names) {
        bind_find_table(binder, name, out);
        if (out->table == NULL)
            TRY(tree->is_conditional ? refuse_view(binder, name)
                                     : require_table(binder, name, out));
        else if (!names_have(&out->table_names, name->text))
            LIST_APPEND(binder->arena, &out->table_names, name->text);
    }
    return STATUS_OK;
}

Status bind_drop_table(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    out->kind = BOUND_DROP_TABLE;
    return bind_table_names(binder, tree, out);
}
