/* information_schema.c: the standard's views of schemas, tables, views and columns. */
#include "common/types/type_rules.h"
#include "coordinator/pgwire/values/pg_types.h"
#include "coordinator/views/relations.h"

static void put_relation_name(RowWriter *writer, const CatalogRelation *relation)
{
    put_text(writer, relation->schema.name);
    put_text(writer, relation->name);
}

static void scan_schemata(const CatalogScan *scan)
{
    const CatalogSchemaList schemas = list_schemas(scan);
    FOR_EACH (schema, &schemas) {
        put_text(scan->writer, schema->name);
        put_text(scan->writer, scan->session->identity.user);
    }
}

static void scan_tables(const CatalogScan *scan)
{
    const CatalogRelationList relations = list_relations(scan);
    FOR_EACH (relation, &relations) {
        put_relation_name(scan->writer, relation);
        put_text(scan->writer, relation->table == NULL                        ? "VIEW"
                               : relation->schema.oid == OID_TEMPORARY_SCHEMA ? "LOCAL TEMPORARY"
                                                                              : "BASE TABLE");
        put_text(scan->writer, relation->table != NULL ? "YES" : "NO");
    }
}

static void scan_views(const CatalogScan *scan)
{
    const CatalogRelationList relations = list_relations(scan);
    FOR_EACH (relation, &relations) {
        if (relation->table != NULL)
            continue;
        put_relation_name(scan->writer, relation);
        put_text(scan->writer, relation_query(scan, relation));
    }
}

/* From character_maximum_length to datetime_precision. */
static void put_sizes(RowWriter *writer, Type type)
{
    enum { MAX_CHARACTER_BYTES = 4, MICROSECOND_DIGITS = 6 };
    static const int bits[TYPE_ID_COUNT] = {[TYPE_SMALLINT] = 16,
                                            [TYPE_INTEGER] = 32,
                                            [TYPE_BIGINT] = 64,
                                            [TYPE_DOUBLE] = 53,
                                            [TYPE_REAL] = 24};
    const bool has_length = type.id == TYPE_TEXT && type.max_length > 0;
    const bool is_binary = bits[type.id] > 0;
    const bool has_digits = type.id == TYPE_DECIMAL && !type.trims_zeros;
    put_exact_if(writer, has_length, type.max_length);
    put_exact_if(writer, has_length, (Int128)type.max_length * MAX_CHARACTER_BYTES);
    put_exact_if(writer, is_binary || has_digits, is_binary ? bits[type.id] : type.precision);
    put_exact_if(writer, is_binary || type.id == TYPE_DECIMAL, is_binary ? 2 : 10);
    put_exact_if(writer, has_digits || (is_binary && type_is_integer(type)), type.scale);
    put_exact_if(writer, type_is_about_time(type), type.id == TYPE_DATE ? 0 : MICROSECOND_DIGITS);
}

static void scan_columns(const CatalogScan *scan)
{
    RowWriter *writer = scan->writer;
    const CatalogRelationList relations = list_relations(scan);
    FOR_EACH (relation, &relations) {
        const TableColumnList columns = relation_columns(scan, relation);
        FOR_EACH (column, &columns) {
            const PgType *type = pg_type_of(column->type);
            const bool is_array = column->type.id == TYPE_ARRAY;
            put_relation_name(writer, relation);
            put_text(writer, column->name);
            put_exact(writer, column - columns.items + 1);
            put_text(writer, column->default_value);
            put_text(writer, column->is_required ? "NO" : "YES");
            put_text(writer, is_array ? "ARRAY" : type->sql_name);
            put_sizes(writer, column->type);
            put_text(writer, arena_format(writer->arena, "%s%s", is_array ? "_" : "", type->name));
        }
    }
}

#define TABLE_NAME "table_catalog:text=" CATALOG_DATABASE_NAME " table_schema:text table_name:text "

static const CatalogView views[] = {
    {"information_schema.schemata", 0,
     "catalog_name:text=" CATALOG_DATABASE_NAME " schema_name:text schema_owner:text "
     "default_character_set_catalog:text=null default_character_set_schema:text=null "
     "default_character_set_name:text=null sql_path:text=null",
     scan_schemata, "Each schema."},
    {"information_schema.tables", 0,
     TABLE_NAME "table_type:text self_referencing_column_name:text=null "
                "reference_generation:text=null user_defined_type_catalog:text=null "
                "user_defined_type_schema:text=null user_defined_type_name:text=null "
                "is_insertable_into:text is_typed:text=NO commit_action:text=null",
     scan_tables, "Each table and view."},
    {"information_schema.views", 0,
     TABLE_NAME "view_definition:text check_option:text=NONE is_updatable:text=NO "
                "is_insertable_into:text=NO is_trigger_updatable:text=NO "
                "is_trigger_deletable:text=NO is_trigger_insertable_into:text=NO",
     scan_views, "Each view."},
    {"information_schema.columns", 0,
     TABLE_NAME "column_name:text ordinal_position:int4 column_default:text "
                "is_nullable:text data_type:text character_maximum_length:int4 "
                "character_octet_length:int8 numeric_precision:int4 numeric_precision_radix:int4 "
                "numeric_scale:int4 datetime_precision:int4 collation_name:text=null "
                "domain_name:text=null udt_catalog:text=" CATALOG_DATABASE_NAME " "
                "udt_schema:text=pg_catalog udt_name:text is_identity:text=NO "
                "is_generated:text=NEVER generation_expression:text=null",
     scan_columns, "Each column of a table or view."},
};

const CatalogFamily information_schema_views = {views, COUNT_OF(views)};
