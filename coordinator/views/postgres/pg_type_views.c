/* pg_type_views.c: pg_catalog's views of types. */
#include "common/types/type_rules.h"
#include "coordinator/pgwire/values/pg_types.h"
#include "coordinator/views/catalog_view.h"

static const char *category_of(const PgType *type)
{
    if (type_is_about_time(type_of(type->id)))
        return type->id == TYPE_INTERVAL ? "T" : "D";
    if (type->id == TYPE_BINARY)
        return "U";
    if (type->id == TYPE_TEXT)
        return "S";
    return type->id == TYPE_BOOLEAN ? "B" : "N";
}

static void put_type(RowWriter *writer, const PgType *type, bool is_array)
{
    put_exact(writer, is_array ? type->array_oid : type->oid);
    put_text(writer, is_array ? arena_format(writer->arena, "_%s", type->name) : type->name);
    put_exact(writer, is_array ? PG_VARIABLE_SIZE : type->size);
    put_text(writer, is_array ? "A" : category_of(type));
    put_exact(writer, is_array ? type->oid : 0);
    put_exact(writer, is_array ? 0 : type->array_oid);
    /* Drivers know an array by its input function. */
    put_text(writer, is_array ? "array_in" : arena_format(writer->arena, "%sin", type->name));
    put_exact(writer, type->id == TYPE_TEXT ? OID_DEFAULT_COLLATION : 0);
}

static void put_type_names(RowWriter *writer, const PgType *type, bool is_array)
{
    const char *brackets = is_array ? "[]" : "";
    put_exact(writer, is_array ? type->array_oid : type->oid);
    put_text(writer, arena_format(writer->arena, "%s%s", type->sql_name, brackets));
    put_text(writer, arena_format(writer->arena, "pg_catalog.%s%s", type->name, brackets));
    put_text(writer, type->sql_name);
    put_text(writer, brackets);
}

static void put_each_type(RowWriter *writer, void (*put_row)(RowWriter *, const PgType *, bool))
{
    for (size_t index = 0; index < pg_type_count; index++) {
        put_row(writer, &pg_types[index], false);
        put_row(writer, &pg_types[index], true);
    }
}

static void scan_types(const CatalogScan *scan)
{
    put_each_type(scan->writer, put_type);
}

static void scan_type_names(const CatalogScan *scan)
{
    static const PgType synonyms[] = {
        {OID_INT4, .name = "int", .sql_name = "int"},
        {OID_NUMERIC, .name = "decimal", .sql_name = "decimal"},
        {OID_FLOAT8, .name = "float", .sql_name = "float"},
    };
    put_each_type(scan->writer, put_type_names);
    for (size_t index = 0; index < COUNT_OF(synonyms); index++)
        put_type_names(scan->writer, &synonyms[index], false);
}

static void scan_collations(const CatalogScan *scan)
{
    put_exact(scan->writer, OID_DEFAULT_COLLATION);
}

static const CatalogView views[] = {
    {"pg_type", 1247,
     "oid:oid typname:text typnamespace:oid=11 typowner:oid=10 typlen:int2 typbyval:bool=null "
     "typtype:text=b typcategory:text typispreferred:bool=f typisdefined:bool=t typdelim:text=, "
     "typrelid:oid=0 typsubscript:text=- typelem:oid typarray:oid typinput:text typoutput:text=- "
     "typreceive:text=- typsend:text=- typmodin:text=- typmodout:text=- typanalyze:text=- "
     "typalign:text=null typstorage:text=p typnotnull:bool=f typbasetype:oid=0 typtypmod:int4=-1 "
     "typndims:int4=0 typcollation:oid typdefaultbin:text=null typdefault:text=null "
     "typacl:text[]=null",
     scan_types, "Each type, and its array."},
    {"pg_collation", 3456,
     "oid:oid collname:text=default collnamespace:oid=11 collowner:oid=10 collprovider:text=d "
     "collisdeterministic:bool=t collencoding:int4=-1 collcollate:text=null collctype:text=null "
     "colliculocale:text=null collversion:text=null",
     scan_collations, "The one collation."},
    {"$types", 0, "oid:oid name:text full_name:text element:text brackets:text", scan_type_names,
     "The names of each type."},
};

const CatalogFamily pg_type_views = {views, COUNT_OF(views)};
