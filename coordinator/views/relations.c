#include "coordinator/views/relations.h"

#include "common/hash.h"
#include "common/text_set.h"
#include "coordinator/bind/catalog/view.h"
#include "coordinator/session/run.h"
#include "coordinator/views/views.h"
#include "storage/transaction.h"

/* Above the tables' OIDs, and within what clients hold in a signed integer. */
enum { OID_FIRST_USER_VIEW = 1 << 30 };

const CatalogSchema catalog_schemas[CATALOG_SCHEMA_COUNT] = {
    {OID_CATALOG_SCHEMA, "pg_catalog"},
    {OID_PUBLIC_SCHEMA, "public"},
    {OID_INFORMATION_SCHEMA, "information_schema"},
};

const char *schema_name(uint32_t oid)
{
    const CatalogSchema *schema = catalog_schemas;
    while (schema->oid != oid)
        schema++;
    return schema->name;
}

static void add_tables(Transaction *transaction, Arena *arena, CatalogRelationList *out)
{
    TableList tables = {0};
    transaction_list_tables(transaction, arena, &tables);
    FOR_EACH (entry, &tables) {
        const Table *table = *entry;
        LIST_APPEND(
            arena, out,
            (CatalogRelation){table->id, OID_PUBLIC_SCHEMA, table->name, true, .table = table});
    }
}

/* A view has no stored number, so its OID comes from its name. An older view wins a tie. */
static uint32_t claim_view_oid(TextSet *claimed, const char *name)
{
    for (uint64_t hash = hash_bytes(name, strlen(name));; hash++) {
        const uint32_t oid = OID_FIRST_USER_VIEW + (uint32_t)(hash % OID_FIRST_USER_VIEW);
        const size_t count = claimed->count;
        if (text_set_add(claimed, (Text){(const char *)&oid, sizeof oid}) == count)
            return oid;
    }
}

static void add_user_views(Transaction *transaction, Arena *arena, CatalogRelationList *out)
{
    NameList names = {0};
    TextSet claimed = {0};
    transaction_list_entries(transaction, ENTRY_VIEW, arena, &names);
    FOR_EACH (name, &names) {
        const char *definition = transaction_find_entry(transaction, ENTRY_VIEW, *name);
        LIST_APPEND(arena, out,
                    (CatalogRelation){claim_view_oid(&claimed, *name), OID_PUBLIC_SCHEMA, *name,
                                      true, .definition = definition});
    }
    text_set_destroy(&claimed);
}

static CatalogRelation system_relation(Transaction *transaction, uint32_t oid, const char *name)
{
    const char *dot = strchr(name, '.');
    if (dot != NULL)
        return (CatalogRelation){.oid = oid, .schema = OID_INFORMATION_SCHEMA, .name = dot + 1};
    const bool is_hidden = transaction_find_table(transaction, name) != NULL ||
                           transaction_find_entry(transaction, ENTRY_VIEW, name) != NULL;
    return (CatalogRelation){oid, OID_CATALOG_SCHEMA, name, .is_visible = !is_hidden};
}

static void add_system_views(Transaction *transaction, Arena *arena, CatalogRelationList *out)
{
    uint32_t next_oid = OID_FIRST_SYSTEM_VIEW;
    const CatalogView *declared;
    for (size_t index = 0; (declared = catalog_view_at(index)) != NULL; index++) {
        if (declared->name[0] == '$')
            continue;
        const uint32_t oid = declared->oid != 0 ? declared->oid : next_oid++;
        CatalogRelation relation = system_relation(transaction, oid, declared->name);
        relation.catalog_view = declared;
        LIST_APPEND(arena, out, relation);
    }
    const SystemView *plain;
    for (size_t index = 0; (plain = view_at(index)) != NULL; index++) {
        CatalogRelation relation = system_relation(transaction, next_oid++, plain->name);
        relation.system_view = plain;
        LIST_APPEND(arena, out, relation);
    }
}

CatalogRelationList list_relations(const CatalogScan *scan)
{
    CatalogRelationList relations = {0};
    add_tables(scan->session->transaction, scan->writer->arena, &relations);
    add_user_views(scan->session->transaction, scan->writer->arena, &relations);
    add_system_views(scan->session->transaction, scan->writer->arena, &relations);
    return relations;
}

static Status expand_nested(void *context, Arena *arena, const char *name, ViewRows *out,
                            Error *err)
{
    return catalog_expand(context, true, arena, name, out, err);
}

static TableColumnList query_columns(const CatalogScan *scan, const char *definition)
{
    BindCatalog catalog = session_bind_catalog(scan->session);
    catalog.expand_view = expand_nested;
    Arena scratch = {0};
    Arena *arena = scan->writer->arena;
    AstStatement *tree;
    BoundStatement bound;
    Error unused;
    TableColumnList columns = {0};
    if (parse_statement(&scratch, view_definition_query(definition), &tree, &unused) == STATUS_OK &&
        bind_statement(&scratch, &catalog, tree, &bound, &unused) == STATUS_OK) {
        FOR_EACH (name, &bound.column_names) {
            const Type type =
                plan_column_type(bound.plan, bound.plan->root->outputs.items[columns.count]);
            LIST_APPEND(arena, &columns,
                        (TableColumn){.name = arena_format(arena, "%s", *name), .type = type});
        }
    }
    arena_destroy(&scratch);
    return columns;
}

TableColumnList relation_columns(const CatalogScan *scan, const CatalogRelation *relation)
{
    TableColumnList columns = {0};
    if (relation->table != NULL)
        return relation->table->columns;
    if (relation->catalog_view != NULL)
        return catalog_view_columns(relation->catalog_view, scan->writer->arena);
    if (relation->definition != NULL)
        return scan->is_nested ? columns : query_columns(scan, relation->definition);
    for (size_t index = 0; index < relation->system_view->column_count; index++) {
        const ViewColumn *column = &relation->system_view->columns[index];
        LIST_APPEND(scan->writer->arena, &columns,
                    (TableColumn){.name = column->name, .type = type_of(column->type)});
    }
    return columns;
}

const char *relation_query(const CatalogScan *scan, const CatalogRelation *relation)
{
    if (relation->definition == NULL)
        return NULL;
    const Text query = view_definition_query(relation->definition);
    return arena_string(scan->writer->arena, query.bytes, query.length);
}
