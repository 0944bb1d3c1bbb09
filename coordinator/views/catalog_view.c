#include "coordinator/views/catalog_view.h"

#include "common/types/parse.h"
#include "coordinator/views/views.h"

extern const CatalogFamily pg_relation_views;
extern const CatalogFamily pg_type_views;
extern const CatalogFamily pg_server_views;
extern const CatalogFamily pg_empty_views;
extern const CatalogFamily information_schema_views;
extern const CatalogFamily object_views;
extern const CatalogFamily pg_constraint_views;
extern const CatalogFamily constraint_views;

static const CatalogFamily *const families[] = {
    &pg_relation_views,        &pg_type_views, &pg_server_views,     &pg_empty_views,
    &information_schema_views, &object_views,  &pg_constraint_views, &constraint_views,
};

typedef struct DeclaredColumn {
    const char *name;
    Type type;
    bool is_constant;
    Value constant;
} DeclaredColumn;
typedef LIST(DeclaredColumn) DeclaredColumnList;

static Type declared_type(const char *word)
{
    static const ViewColumn types[] = {
        {"bool", TYPE_BOOLEAN}, {"int2", TYPE_SMALLINT},       {"int4", TYPE_INTEGER},
        {"int8", TYPE_BIGINT},  {"oid", TYPE_BIGINT},          {"real", TYPE_DOUBLE},
        {"text", TYPE_TEXT},    {"timestamp", TYPE_TIMESTAMP},
    };
    const ViewColumn *row = types;
    while (!text_starts_with(text_of(word), text_of(row->name))) {
        row++;
        assert(row < types + COUNT_OF(types));
    }
    return strchr(word, '[') != NULL ? type_array_of(type_of(row->type)) : type_of(row->type);
}

static Value declared_constant(const char *word, Type type)
{
    Value value = {.is_null = true};
    Error unused;
    if (strcmp(word, "null") != 0 && parse_value(text_of(word), type, &value, &unused) != STATUS_OK)
        assert(!"a declared constant has its column's type");
    return value;
}

static DeclaredColumnList declared_columns(const CatalogView *view, Arena *arena)
{
    DeclaredColumnList columns = {0};
    char *rest = arena_string(arena, view->columns, strlen(view->columns));
    while (rest != NULL) {
        char *word = strsep(&rest, " ");
        DeclaredColumn column = {.name = strsep(&word, ":")};
        column.type = declared_type(strsep(&word, "="));
        column.is_constant = word != NULL;
        if (column.is_constant)
            column.constant = declared_constant(word, column.type);
        LIST_APPEND(arena, &columns, column);
    }
    return columns;
}

const CatalogView *catalog_view_at(size_t index)
{
    for (size_t family = 0; family < COUNT_OF(families); index -= families[family++]->count)
        if (index < families[family]->count)
            return &families[family]->rows[index];
    return NULL;
}

TableColumnList catalog_view_columns(const CatalogView *view, Arena *arena)
{
    const DeclaredColumnList declared = declared_columns(view, arena);
    TableColumnList columns = {0};
    FOR_EACH (column, &declared)
        LIST_APPEND(arena, &columns, (TableColumn){.name = column->name, .type = column->type});
    return columns;
}

static void expand(const CatalogView *view, const CatalogScan *scan, ViewRows *out)
{
    Arena *arena = scan->writer->arena;
    const DeclaredColumnList columns = declared_columns(view, arena);
    FOR_EACH (column, &columns) {
        LIST_APPEND(arena, &out->column_names, column->name);
        LIST_APPEND(arena, &out->column_types, column->type);
    }
    if (view->scan != NULL)
        view->scan(scan);
    RowWriter whole = {.arena = arena};
    size_t taken = 0;
    for (; taken < scan->writer->values.count; out->row_count++)
        FOR_EACH (column, &columns)
            LIST_APPEND(arena, &whole.values,
                        column->is_constant ? column->constant
                                            : scan->writer->values.items[taken++]);
    assert(taken == scan->writer->values.count);
    out->values = whole.values.items;
}

Status catalog_expand(Session *session, bool is_nested, Arena *arena, const char *name,
                      ViewRows *out, Error *err)
{
    TRY(view_expand_named(name, session, arena, out, err));
    if (out->column_names.count > 0)
        return STATUS_OK;
    RowWriter writer = {.arena = arena};
    const CatalogView *view;
    for (size_t index = 0; (view = catalog_view_at(index)) != NULL; index++)
        if (strcmp(view->name, name) == 0)
            expand(view, &(CatalogScan){session, &writer, is_nested}, out);
    return STATUS_OK;
}
