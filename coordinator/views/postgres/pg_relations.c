/* pg_relations.c: pg_catalog's views of tables, views and columns. A session's user owns all. */
#include "coordinator/pgwire/values/pg_types.h"
#include "coordinator/sql/identifiers.h"
#include "coordinator/views/relations.h"

enum { PAGE_BYTES = 8192 };

static CatalogRelationList list_classes(const CatalogScan *scan)
{
    CatalogRelationList classes = list_relations(scan);
    const CatalogRelationList indexes = list_indexes(scan);
    LIST_EXTEND(scan->writer->arena, &classes, &indexes);
    return classes;
}

/* From relkind to relreplident. psql shows foreign keys only where relhastriggers is true. */
static void put_class_features(const CatalogScan *scan, const CatalogRelation *relation)
{
    const bool is_table = relation->table != NULL && relation->indexed == NULL;
    const TableDefinition *definition =
        is_table ? relation->table->definition : &(TableDefinition){0};
    size_t counts[CONSTRAINT_REFERENCES + 1] = {0};
    FOR_EACH (constraint, &definition->constraints)
        counts[constraint->kind]++;
    put_text(scan->writer, is_table ? "r" : relation->indexed != NULL ? "i" : "v");
    put_exact(scan->writer, relation_columns(scan, relation).count);
    put_exact(scan->writer, counts[CONSTRAINT_CHECK]);
    put_exact(scan->writer, counts[CONSTRAINT_REFERENCES] + definition->child_ids.count > 0);
    put_text(scan->writer, is_table ? "d" : "n");
}

static void scan_classes(const CatalogScan *scan)
{
    RowWriter *writer = scan->writer;
    const CatalogRelationList relations = list_classes(scan);
    FOR_EACH (relation, &relations) {
        const Table *table = relation->table;
        put_exact(writer, relation->oid);
        put_text(writer, relation->name);
        put_exact(writer, relation->schema.oid);
        put_exact(writer, relation->indexed != NULL ? OID_INDEX_METHOD
                          : table != NULL           ? OID_ACCESS_METHOD
                                                    : 0);
        put_exact(writer, table != NULL ? (table->disk_bytes + PAGE_BYTES - 1) / PAGE_BYTES : 0);
        put_real(writer, table != NULL ? (double)table->row_count : -1);
        put_exact(writer, table != NULL && table->indexes.count > 0);
        put_text(writer, relation->schema.oid == OID_TEMPORARY_SCHEMA ? "t" : "p");
        put_class_features(scan, relation);
    }
}

static void scan_attributes(const CatalogScan *scan)
{
    RowWriter *writer = scan->writer;
    const CatalogRelationList relations = list_classes(scan);
    FOR_EACH (relation, &relations) {
        const TableColumnList columns = relation_columns(scan, relation);
        FOR_EACH (column, &columns) {
            put_exact(writer, relation->oid);
            put_text(writer, column->name);
            put_exact(writer, pg_type_oid(column->type));
            put_exact(writer, pg_type_size(column->type));
            put_exact(writer, column - columns.items + 1);
            put_exact(writer, column->type.id == TYPE_ARRAY);
            put_exact(writer, pg_type_modifier(column->type));
            put_exact(writer, column->is_required);
            put_exact(writer, column->default_value != NULL && relation->indexed == NULL);
            put_exact(writer,
                      pg_type_of(column->type)->id == TYPE_TEXT ? OID_DEFAULT_COLLATION : 0);
        }
    }
}

static void scan_tables(const CatalogScan *scan)
{
    const CatalogRelationList relations = list_relations(scan);
    FOR_EACH (relation, &relations) {
        if (relation->table == NULL)
            continue;
        put_text(scan->writer, relation->schema.name);
        put_text(scan->writer, relation->name);
        put_text(scan->writer, scan->session->identity.user);
        put_exact(scan->writer, relation->table->indexes.count > 0);
    }
}

static void scan_views(const CatalogScan *scan)
{
    const CatalogRelationList relations = list_relations(scan);
    FOR_EACH (relation, &relations) {
        if (relation->table != NULL)
            continue;
        put_text(scan->writer, relation->schema.name);
        put_text(scan->writer, relation->name);
        put_text(scan->writer, scan->session->identity.user);
        put_text(scan->writer, relation_query(scan, relation));
    }
}

static void scan_namespaces(const CatalogScan *scan)
{
    const CatalogSchemaList schemas = list_schemas(scan);
    FOR_EACH (schema, &schemas) {
        put_exact(scan->writer, schema->oid);
        put_text(scan->writer, schema->name);
    }
}

static void scan_schema_facts(const CatalogScan *scan)
{
    const CatalogSchemaList schemas = list_schemas(scan);
    FOR_EACH (schema, &schemas) {
        put_exact(scan->writer, schema->oid);
        put_text(scan->writer, identifier_quote_if_needed(scan->writer->arena, schema->name));
    }
}

static void scan_relation_facts(const CatalogScan *scan)
{
    RowWriter *writer = scan->writer;
    const CatalogRelationList relations = list_classes(scan);
    FOR_EACH (relation, &relations) {
        put_exact(writer, relation->oid);
        put_text(writer, relation_sql_name(writer->arena, relation, !relation->is_visible));
        put_text(writer, relation_sql_name(writer->arena, relation, true));
        put_exact(writer, relation->is_visible);
        put_exact(writer, relation->table != NULL ? relation->table->disk_bytes : 0);
        put_text(writer, relation_query(scan, relation));
    }
}

static const CatalogView views[] = {
    {"pg_class", 1259,
     "oid:oid relname:text relnamespace:oid reltype:oid=0 reloftype:oid=0 relowner:oid=10 "
     "relam:oid relfilenode:oid=0 reltablespace:oid=0 relpages:int8 reltuples:real "
     "relallvisible:int4=0 reltoastrelid:oid=0 relhasindex:bool relisshared:bool=f "
     "relpersistence:text relkind:text relnatts:int2 relchecks:int2 relhasrules:bool=f "
     "relhastriggers:bool relhassubclass:bool=f relrowsecurity:bool=f "
     "relforcerowsecurity:bool=f relispopulated:bool=t relreplident:text relispartition:bool=f "
     "relrewrite:oid=0 relfrozenxid:oid=0 relminmxid:oid=0 relacl:text[]=null "
     "reloptions:text[]=null relpartbound:text=null",
     scan_classes, "Each table, view and index."},
    {"pg_attribute", 1249,
     "attrelid:oid attname:text atttypid:oid attstattarget:int4=-1 attlen:int2 attnum:int2 "
     "attndims:int4 attcacheoff:int4=-1 atttypmod:int4 attbyval:bool=null attalign:text=null "
     "attstorage:text=p attcompression:text= attnotnull:bool atthasdef:bool "
     "atthasmissing:bool=f attidentity:text= attgenerated:text= attisdropped:bool=f "
     "attislocal:bool=t attinhcount:int4=0 attcollation:oid attacl:text[]=null "
     "attoptions:text[]=null attfdwoptions:text[]=null attmissingval:text[]=null",
     scan_attributes, "Each column."},
    {"pg_namespace", 2615, "oid:oid nspname:text nspowner:oid=10 nspacl:text[]=null",
     scan_namespaces, "Each schema."},
    {"pg_tables", 0,
     "schemaname:text tablename:text tableowner:text tablespace:text=null "
     "hasindexes:bool hasrules:bool=f hastriggers:bool=f rowsecurity:bool=f",
     scan_tables, "Each table."},
    {"pg_views", 0, "schemaname:text viewname:text viewowner:text definition:text", scan_views,
     "Each view."},
    {"$relations", 0, "oid:oid name:text full_name:text is_visible:bool bytes:int8 query:text",
     scan_relation_facts, "The names, size and query of each relation."},
    {"$schemas", 0, "oid:oid name:text full_name:text=null", scan_schema_facts,
     "The names of each schema."},
};

const CatalogFamily pg_relation_views = {views, COUNT_OF(views)};
