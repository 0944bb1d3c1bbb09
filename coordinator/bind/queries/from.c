/* from.c: the things that FROM can name. */
#include "coordinator/bind/catalog/names.h"
#include "coordinator/bind/catalog/reports.h"
#include "coordinator/bind/catalog/view.h"
#include "coordinator/bind/files/sources.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/bind/queries/series.h"
#include "coordinator/bind/queries/sharing.h"
#include "coordinator/bind/recursion/recursion.h"
#include "coordinator/bind/row_id.h"
#include "coordinator/bind/suggestions.h"
#include "coordinator/bind/tables/sample.h"
#include "coordinator/ddl/partitions/schemes.h"
#include "coordinator/sql/qualified_names.h"

static ColumnId define_column(Binder *binder, Relation *relation, const char *table,
                              const char *name, Type type)
{
    const ColumnId column = plan_add_column(binder->plan, name, type);
    LIST_APPEND(binder->arena, &relation->columns, (NamedColumn){table, name, .column = column});
    return column;
}

ColumnId scan_add_column(Binder *binder, PlanNode *node, uint32_t ordinal)
{
    const TableColumn *stored = table_column(node->scan.table, ordinal);
    const ColumnId column = plan_add_column(binder->plan, stored->name, stored->type);
    LIST_APPEND(binder->arena, &node->scan.ordinals, ordinal);
    LIST_APPEND(binder->arena, &node->scan.columns, column);
    return column;
}

Relation scan_table(Binder *binder, const Table *table, const char *alias)
{
    Relation relation = {.node = plan_node_new(binder->plan, PLAN_SCAN, NULL, NULL)};
    relation.node->scan = (ScanNode){.table = table,
                                     .table_name = table->name,
                                     .alias = alias,
                                     .extents = table->extents,
                                     .partitions = {table_partitioning(table), table->extents},
                                     .store = table->store,
                                     .only_rows = table->only_rows};
    for (uint32_t ordinal = 0; ordinal < table->columns.count; ordinal++)
        LIST_APPEND(binder->arena, &relation.columns,
                    (NamedColumn){.table = table->name,
                                  .name = table->columns.items[ordinal].name,
                                  .column = scan_add_column(binder, relation.node, ordinal)});
    return relation;
}

static Relation scan_view(Binder *binder, const char *name, const ViewRows *view)
{
    Relation relation = {.node = plan_node_new(binder->plan, PLAN_VALUES, NULL, NULL)};
    ValuesNode *values = &relation.node->values;
    *values = (ValuesNode){.name = name, .row_count = view->row_count, .values = view->values};
    for (size_t index = 0; index < view->column_names.count; index++)
        LIST_APPEND(binder->arena, &values->columns,
                    define_column(binder, &relation, name, view->column_names.items[index],
                                  view->column_types.items[index]));
    return relation;
}

static Status expand_view(Binder *binder, const char *name, ViewRows *out)
{
    *out = (ViewRows){0};
    if (strcmp(name, "dual") != 0)
        return binder->catalog->expand_view(binder->catalog->context, binder->arena, name, out,
                                            binder->err);
    LIST_APPEND(binder->arena, &out->column_names, "dummy");
    LIST_APPEND(binder->arena, &out->column_types, type_of(TYPE_TEXT));
    out->row_count = 1;
    out->values = ARENA_NEW(binder->arena, Value);
    out->values->text = text_copy(binder->arena, text_of("X"));
    return STATUS_OK;
}

static Status copy_common_table(Binder *binder, const CommonTable *table, int32_t position,
                                Relation *out)
{
    const Rows original = rows_of(table->relation.node);
    ColumnMap map;
    *out = (Relation){0};
    if (table->working != NULL)
        table->working->reader_count++;
    TRY(duplicate_rows(binder, &original, position, &map, &out->node));
    FOR_EACH (column, &table->relation.columns)
        LIST_APPEND(binder->arena, &out->columns,
                    (NamedColumn){table->name, column->name,
                                  .column = column_map_find(&map, column->column)});
    return STATUS_OK;
}

static Status scan_report(Binder *binder, Scope *parent, AstName name, const AstExprList *arguments,
                          Relation *out)
{
    ViewRows rows;
    TRY(bind_report(binder, parent, name, arguments, &rows));
    *out = scan_view(binder, name.text, &rows);
    return STATUS_OK;
}

static Status bind_named_table(Binder *binder, Scope *parent, const AstTable *tree, Relation *out)
{
    const char *name = tree->name.text;
    if (is_report_function(name))
        return scan_report(binder, parent, tree->name, NULL, out);
    const char *schema = tree->name.schema;
    const bool may_be_systems = schema == NULL ? name[0] != '$' : is_system_schema(schema);
    const CommonTable *common =
        tree->is_target ? NULL : scope_find_common_table(parent, &tree->name);
    if (common != NULL)
        return copy_common_table(binder, common, tree->position, out);
    TRY(check_written_schema(binder->catalog, &tree->name, binder->err));
    const char *stored =
        resolve_name(binder->arena, binder->catalog, NAMES_OF_RELATIONS, tree->name).text;
    const Table *table = binder->catalog->find_table(binder->catalog->context, stored);
    if (tree == binder->catalog->narrowed)
        table = binder->catalog->narrowed_rows;
    const char *definition = table == NULL ? find_view_definition(binder, stored) : NULL;
    if (definition != NULL)
        return bind_view(binder, stored, definition, tree->position, out);
    ViewRows view = {0};
    if (table == NULL && may_be_systems)
        TRY(expand_view(binder, name, &view));
    if (table != NULL)
        *out = scan_table(binder, table, tree->alias.name.text ? tree->alias.name.text : stored);
    else if (view.column_names.count > 0)
        *out = scan_view(binder, name, &view);
    else
        return refuse_unknown_table(binder, parent, name, tree->position);
    return STATUS_OK;
}

/* No relation has ancestors, since a partition is not a relation here. */
static Relation scan_no_ancestors(Binder *binder, const AstTable *tree)
{
    static const char *const names[] = {"relid", "ordinality"};
    ViewRows none = {0};
    for (size_t column = 0; column < 1U + tree->has_ordinality; column++) {
        LIST_APPEND(binder->arena, &none.column_names, names[column]);
        LIST_APPEND(binder->arena, &none.column_types, type_of(TYPE_BIGINT));
    }
    return scan_view(binder, tree->function->name.text, &none);
}

static Status bind_table_function(Binder *binder, Scope *parent, const AstTable *tree,
                                  Relation *out)
{
    const char *name = tree->function->name.text;
    if (strcmp(name, "pg_partition_ancestors") == 0) {
        *out = scan_no_ancestors(binder, tree);
        return STATUS_OK;
    }
    if (is_file_call(tree->function))
        return bind_file_call(binder, tree, out);
    if (is_report_function(name))
        return scan_report(binder, parent, tree->function->name, &tree->function->arguments, out);
    if (is_series_call(tree->function) || strcmp(name, "range") == 0)
        return bind_series(binder, parent, tree, out);
    return bind_error(binder, tree->position, FEATURE_NOT_SUPPORTED,
                      "table function %s is not supported", name);
}

Status bind_table(Binder *binder, Scope *parent, const AstTable *tree, Relation *out)
{
    if (tree->kind == AST_TABLE_NAMED)
        TRY(bind_named_table(binder, parent, tree, out));
    else if (tree->kind == AST_TABLE_FUNCTION)
        TRY(bind_table_function(binder, parent, tree, out));
    else if (tree->kind == AST_TABLE_QUERY)
        TRY(bind_query(binder, parent, tree->query, out));
    else
        TRY(bind_join(binder, parent, tree, out));
    if (tree->kind == AST_TABLE_NAMED && out->node->kind == PLAN_SCAN)
        row_ids_note_scan(binder, tree, out->node);
    if (tree->partition.text != NULL)
        TRY(restrict_to_partition(binder, &tree->partition, out->node));
    TRY(apply_sample(binder, tree->sample, out));
    return apply_alias(binder, &tree->alias, out);
}
