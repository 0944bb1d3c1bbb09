#include "coordinator/views/relations.h"

#include "common/hash.h"
#include "common/text_set.h"
#include "coordinator/bind/catalog/names.h"
#include "coordinator/bind/catalog/view.h"
#include "coordinator/session/bind_catalog.h"
#include "coordinator/sql/identifiers.h"
#include "coordinator/sql/qualified_names.h"
#include "coordinator/views/views.h"
#include "storage/transactions/transaction.h"

/* Above the tables' OIDs, and within what clients hold in a signed integer. */
enum { OID_FIRST_USER_VIEW = 1 << 30 };

static const CatalogSchema system_schema = {OID_CATALOG_SCHEMA, SYSTEM_SCHEMA};
static const CatalogSchema information_schema = {OID_INFORMATION_SCHEMA, "information_schema"};

typedef struct Lister {
    Transaction *transaction;
    Arena *arena;
    BindCatalog catalog;
    CatalogSchemaList schemas;
    CatalogRelationList relations;
} Lister;

uint32_t claim_oid(TextSet *claimed, const char *name)
{
    for (uint64_t hash = hash_bytes(name, strlen(name));; hash++) {
        const uint32_t oid = OID_FIRST_USER_VIEW + (uint32_t)(hash % OID_FIRST_USER_VIEW);
        const size_t count = claimed->count;
        if (text_set_add(claimed, (Text){(const char *)&oid, sizeof oid}) == count)
            return oid;
    }
}

CatalogSchemaList list_schemas(const CatalogScan *scan)
{
    Arena *arena = scan->writer->arena;
    CatalogSchemaList schemas = {0};
    LIST_APPEND(arena, &schemas, system_schema);
    LIST_APPEND(arena, &schemas, (CatalogSchema){OID_PUBLIC_SCHEMA, PUBLIC_SCHEMA});
    LIST_APPEND(arena, &schemas, information_schema);
    if (transaction_has_temporary(scan->session->transaction))
        LIST_APPEND(arena, &schemas, (CatalogSchema){OID_TEMPORARY_SCHEMA, TEMPORARY_SCHEMA});
    NameList names = {0};
    TextSet claimed = {0};
    transaction_list_entries(scan->session->transaction, ENTRY_SCHEMA, arena, &names);
    FOR_EACH (name, &names)
        LIST_APPEND(arena, &schemas, (CatalogSchema){claim_oid(&claimed, *name), *name});
    text_set_destroy(&claimed);
    return schemas;
}

static const char *resolve_bare(const Lister *lister, const char *name)
{
    return resolve_name(lister->arena, &lister->catalog, NAMES_OF_RELATIONS,
                        (AstName){.text = name})
        .text;
}

static CatalogRelation user_relation(const Lister *lister, uint32_t oid, const char *stored)
{
    CatalogRelation relation = {.oid = oid, .name = object_own_name(stored)};
    FOR_EACH (schema, &lister->schemas)
        if (object_is_in(stored, schema->name))
            relation.schema = *schema;
    relation.is_visible = strcmp(resolve_bare(lister, relation.name), stored) == 0;
    return relation;
}

static void add_tables(Lister *lister)
{
    TableList tables = {0};
    transaction_list_tables(lister->transaction, lister->arena, &tables);
    FOR_EACH (table, &tables) {
        CatalogRelation relation = user_relation(lister, (*table)->id, (*table)->name);
        relation.table = *table;
        LIST_APPEND(lister->arena, &lister->relations, relation);
    }
}

static void add_user_views(Lister *lister)
{
    NameList names = {0};
    TextSet claimed = {0};
    transaction_list_entries(lister->transaction, ENTRY_VIEW, lister->arena, &names);
    FOR_EACH (name, &names) {
        CatalogRelation relation = user_relation(lister, claim_oid(&claimed, *name), *name);
        relation.definition = transaction_find_entry(lister->transaction, ENTRY_VIEW, *name);
        LIST_APPEND(lister->arena, &lister->relations, relation);
    }
    text_set_destroy(&claimed);
}

static CatalogRelation system_relation(const Lister *lister, uint32_t oid, const char *name)
{
    const char *dot = strchr(name, '.');
    if (dot != NULL)
        return (CatalogRelation){.oid = oid, .schema = information_schema, .name = dot + 1};
    const char *stored = resolve_bare(lister, name);
    const bool is_hidden = transaction_find_table(lister->transaction, stored) != NULL ||
                           transaction_find_entry(lister->transaction, ENTRY_VIEW, stored) != NULL;
    return (CatalogRelation){oid, system_schema, name, .is_visible = !is_hidden};
}

static void add_system_views(Lister *lister)
{
    uint32_t next_oid = OID_FIRST_SYSTEM_VIEW;
    const CatalogView *declared;
    for (size_t index = 0; (declared = catalog_view_at(index)) != NULL; index++) {
        if (declared->name[0] == '$')
            continue;
        const uint32_t oid = declared->oid != 0 ? declared->oid : next_oid++;
        CatalogRelation relation = system_relation(lister, oid, declared->name);
        relation.catalog_view = declared;
        LIST_APPEND(lister->arena, &lister->relations, relation);
    }
    const SystemView *plain;
    for (size_t index = 0; (plain = view_at(index)) != NULL; index++) {
        CatalogRelation relation = system_relation(lister, next_oid++, plain->name);
        relation.system_view = plain;
        LIST_APPEND(lister->arena, &lister->relations, relation);
    }
}

CatalogRelationList list_relations(const CatalogScan *scan)
{
    Lister lister = {scan->session->transaction, scan->writer->arena,
                     session_bind_catalog(scan->session), .schemas = list_schemas(scan)};
    add_tables(&lister);
    add_user_views(&lister);
    add_system_views(&lister);
    return lister.relations;
}

CatalogRelationList list_indexes(const CatalogScan *scan)
{
    Lister lister = {scan->session->transaction, scan->writer->arena,
                     session_bind_catalog(scan->session), .schemas = list_schemas(scan)};
    add_tables(&lister);
    CatalogRelationList indexes = {0};
    FOR_EACH (owner, &lister.relations) {
        FOR_EACH (entries, &owner->table->indexes) {
            const IndexDefinition *index = (*entries)->index;
            CatalogRelation relation = user_relation(&lister, index->id, index->name);
            relation.table = *entries;
            relation.indexed = owner;
            LIST_APPEND(lister.arena, &indexes, relation);
        }
    }
    return indexes;
}

const char *relation_sql_name(Arena *arena, const CatalogRelation *relation, bool has_schema)
{
    const char *name = identifier_quote_if_needed(arena, relation->name);
    if (!has_schema)
        return name;
    return arena_format(arena, "%s.%s", identifier_quote_if_needed(arena, relation->schema.name),
                        name);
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
    catalog = catalog_within(&scratch, &catalog, PUBLIC_SCHEMA);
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
