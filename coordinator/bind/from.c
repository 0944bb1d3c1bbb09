/* from.c: the things that FROM can name. */
#include "coordinator/bind/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/query.h"
#include "coordinator/bind/sharing.h"
#include "coordinator/bind/view.h"

static ColumnId define_column(Binder *binder, Relation *relation, const char *table,
                              const char *name, Type type)
{
    const ColumnId column = plan_add_column(binder->plan, name, type);
    LIST_APPEND(binder->arena, &relation->columns, (NamedColumn){table, name, column, false});
    return column;
}

static Relation scan_table(Binder *binder, const Table *table, const char *alias)
{
    Relation relation = {.node = plan_node_new(binder->plan, PLAN_SCAN, NULL, NULL)};
    ScanNode *scan = &relation.node->scan;
    *scan = (ScanNode){.table = table, .table_name = table->name, .alias = alias};
    LIST_EXTEND(binder->arena, &scan->extents, &table->extents);
    FOR_EACH (column, &table->columns) {
        LIST_APPEND(binder->arena, &scan->ordinals, (uint32_t)scan->columns.count);
        LIST_APPEND(binder->arena, &scan->columns,
                    define_column(binder, &relation, table->name, column->name, column->type));
    }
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
    TRY(duplicate_rows(binder, &original, position, &map, &out->node));
    FOR_EACH (column, &table->relation.columns)
        LIST_APPEND(
            binder->arena, &out->columns,
            (NamedColumn){table->name, column->name, column_map_find(&map, column->column), false});
    return STATUS_OK;
}

static Status bind_named_table(Binder *binder, Scope *parent, const AstTable *tree, Relation *out)
{
    const char *name = tree->name.text;
    const CommonTable *common = scope_find_common_table(parent, &tree->name);
    if (common != NULL)
        return copy_common_table(binder, common, tree->position, out);
    const Table *table = binder->catalog->find_table(binder->catalog->context, name);
    const char *definition = table == NULL ? find_view_definition(binder, name) : NULL;
    if (definition != NULL)
        return bind_view(binder, name, definition, tree->position, out);
    ViewRows view = {0};
    if (table == NULL)
        TRY(expand_view(binder, name, &view));
    if (table != NULL)
        *out = scan_table(binder, table, tree->alias.name.text ? tree->alias.name.text : name);
    else if (view.column_names.count > 0)
        *out = scan_view(binder, name, &view);
    else
        return bind_error(binder, tree->position, UNDEFINED_TABLE, "table \"%s\" does not exist",
                          name);
    return STATUS_OK;
}

static Status bind_series_bounds(Binder *binder, Scope *parent, const AstExpr *call,
                                 SeriesNode *series)
{
    enum { START, STOP, STEP, BOUND_COUNT };
    Value bounds[BOUND_COUNT] = {[STEP] = {.exact = 1}};
    if (call->arguments.count <= STOP || call->arguments.count > BOUND_COUNT ||
        call->call.is_distinct)
        return bind_error(binder, call->position, UNDEFINED_FUNCTION,
                          "generate_series takes a start, a stop and optionally a step");
    for (size_t index = 0; index < call->arguments.count; index++)
        TRY(bind_constant_integer(binder, parent, call->arguments.items[index], "generate_series",
                                  &bounds[index]));
    *series = (SeriesNode){.step = 1};
    if (bounds[START].is_null || bounds[STOP].is_null || bounds[STEP].is_null)
        return STATUS_OK;
    const Int128 step = bounds[STEP].exact;
    if (step == 0)
        return bind_error(binder, call->position, INVALID_PARAMETER_VALUE,
                          "the step of generate_series must not be zero");
    const Int128 span = bounds[STOP].exact - bounds[START].exact;
    const Int128 row_count = span != 0 && (span < 0) != (step < 0) ? 0 : span / step + 1;
    if (row_count > INT64_MAX)
        return bind_error(binder, call->position, PROGRAM_LIMIT_EXCEEDED,
                          "generate_series would give more rows than a BIGINT can count");
    *series = (SeriesNode){.start = (int64_t)bounds[START].exact,
                           .step = (int64_t)step,
                           .row_count = (uint64_t)row_count};
    return STATUS_OK;
}

static Status bind_table_function(Binder *binder, Scope *parent, const AstTable *tree,
                                  Relation *out)
{
    const char *name = tree->function->name.text;
    if (strcmp(name, "generate_series") != 0)
        return bind_error(binder, tree->position, FEATURE_NOT_SUPPORTED,
                          "table function %s is not supported", name);
    *out = (Relation){.node = plan_node_new(binder->plan, PLAN_SERIES, NULL, NULL)};
    TRY(bind_series_bounds(binder, parent, tree->function, &out->node->series));
    if (tree->alias.name.text != NULL)
        name = tree->alias.name.text;
    out->node->series.column = define_column(binder, out, name, name, type_of(TYPE_BIGINT));
    return STATUS_OK;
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
    return apply_alias(binder, &tree->alias, out);
}
