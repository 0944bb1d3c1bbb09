/* pg_server.c: pg_catalog's views of the database, the user and the parameters. */
#include "coordinator/views/catalog_view.h"

#include "common/types/array.h"
#include "coordinator/bind/catalog/names.h"
#include "coordinator/session/bind_catalog.h"
#include "coordinator/sql/qualified_names.h"

static void scan_access_methods(const CatalogScan *scan)
{
    put_exact(scan->writer, OID_ACCESS_METHOD);
    put_text(scan->writer, "columnar");
    put_text(scan->writer, "t");
    put_exact(scan->writer, OID_INDEX_METHOD);
    put_text(scan->writer, "btree"); /* what clients call any sorted index */
    put_text(scan->writer, "i");
}

static void scan_databases(const CatalogScan *scan)
{
    put_text(scan->writer, CATALOG_DATABASE_NAME);
}

static void scan_user(const CatalogScan *scan)
{
    put_text(scan->writer, scan->session->identity.user);
}

static const char *context_of(const Parameter *parameter)
{
    if (parameter->scope == SCOPE_START)
        return "postmaster";
    return parameter->scope == SCOPE_SYSTEM ? "sighup" : "user";
}

static const char *kind_of(const Parameter *parameter)
{
    if (parameter->unit == UNIT_CHOICE)
        return "enum";
    return parameter->unit == UNIT_COUNT && parameter->keyword == NULL ? "integer" : "string";
}

static void scan_settings(const CatalogScan *scan)
{
    RowWriter *writer = scan->writer;
    const Settings defaults = settings_defaults();
    for (size_t index = 0; index < parameter_count; index++) {
        const Parameter *parameter = &parameters[index];
        put_text(writer, parameter->name);
        put_text(writer, parameter_show(parameter, &scan->session->settings, writer->arena));
        put_text(writer, parameter->summary);
        put_text(writer, context_of(parameter));
        put_text(writer, kind_of(parameter));
        put_text(writer, parameter_show(parameter, &defaults, writer->arena));
        put_text(writer, parameter_show(parameter, &scan->session->reset_settings, writer->arena));
    }
}

static void put_search_path(RowWriter *writer, const BindCatalog *catalog, bool has_implicit)
{
    Arena *arena = writer->arena;
    ElementList names = {0};
    if (has_implicit && catalog->has_temporary)
        LIST_APPEND(arena, &names, (Value){.text = text_of(TEMPORARY_SCHEMA)});
    if (has_implicit)
        LIST_APPEND(arena, &names, (Value){.text = text_of(SYSTEM_SCHEMA)});
    const NameList schemas = search_path_schemas(arena, catalog);
    FOR_EACH (schema, &schemas)
        LIST_APPEND(arena, &names, (Value){.text = text_of(*schema)});
    LIST_APPEND(arena, &writer->values,
                (Value){.text = array_write(arena, type_of(TYPE_TEXT), names.items, names.count)});
}

static void scan_session(const CatalogScan *scan)
{
    put_text(scan->writer, scan->session->identity.user);
    put_exact(scan->writer, scan->session->id);
    const BindCatalog catalog = session_bind_catalog(scan->session);
    put_text(scan->writer, current_schema(scan->writer->arena, &catalog));
    put_search_path(scan->writer, &catalog, false);
    put_search_path(scan->writer, &catalog, true);
}

static const CatalogView views[] = {
    {"pg_am", 2601, "oid:oid amname:text amhandler:text=- amtype:text", scan_access_methods,
     "One access method for tables, and one for indexes."},
    {"pg_database", 1262,
     "oid:oid=5 datname:text datdba:oid=10 encoding:int4=6 datlocprovider:text=c "
     "datistemplate:bool=f datallowconn:bool=t datconnlimit:int4=-1 datfrozenxid:oid=0 "
     "datminmxid:oid=0 dattablespace:oid=0 datcollate:text=C datctype:text=C.UTF-8 "
     "daticulocale:text=null datcollversion:text=null datacl:text[]=null",
     scan_databases, "The database."},
    {"pg_roles", 0,
     "rolname:text rolsuper:bool=t rolinherit:bool=t rolcreaterole:bool=f rolcreatedb:bool=f "
     "rolcanlogin:bool=t rolreplication:bool=f rolconnlimit:int4=-1 rolpassword:text=******** "
     "rolvaliduntil:timestamp=null rolbypassrls:bool=f rolconfig:text[]=null oid:oid=10",
     scan_user, "The session's user."},
    {"pg_settings", 0,
     "name:text setting:text unit:text=null category:text=null short_desc:text "
     "extra_desc:text=null context:text vartype:text source:text=null min_val:text=null "
     "max_val:text=null enumvals:text[]=null boot_val:text reset_val:text sourcefile:text=null "
     "sourceline:int4=null pending_restart:bool=f",
     scan_settings, "Each parameter."},
    {"$session", 0,
     "key:int4=1 database:text=" CATALOG_DATABASE_NAME " user:text id:int4 schema:text "
     "path:text[] whole_path:text[]",
     scan_session, "The session's user, id and search path."},
};

const CatalogFamily pg_server_views = {views, COUNT_OF(views)};
