/* catalog_view.h: the views of pg_catalog and information_schema. They have many columns, most of
 * them the same in every row, so each view declares its columns in one string. */
#pragma once
#include "coordinator/bind/binder.h"
#include "coordinator/views/view.h"

/* The OIDs that PostgreSQL gives the like objects, where it fixes them. */
enum {
    OID_ACCESS_METHOD = 2,
    OID_OWNER = 10,
    OID_CATALOG_SCHEMA = 11,
    OID_DEFAULT_COLLATION = 100,
    OID_INDEX_METHOD = 403,
    OID_PUBLIC_SCHEMA = 2200,
    OID_INFORMATION_SCHEMA = 11000,
    OID_TEMPORARY_SCHEMA = 11001,
    OID_FIRST_SYSTEM_VIEW = 12000
};

#define CATALOG_DATABASE_NAME "pxq"

typedef struct CatalogScan {
    Session *session;
    RowWriter *writer;
    /* It is for a view's query that another scan is describing, so it describes no such query. */
    bool is_nested;
} CatalogScan;

typedef struct CatalogView {
    /* That of a view in information_schema starts with the schema's. One that starts with $ serves
     * the catalog's functions, and is in no schema. */
    const char *name;
    uint32_t oid; /* 0 unless PostgreSQL fixes it */
    /* Words of the form name:type or name:type=constant, where the constant may be null. */
    const char *columns;
    /* Puts the values of the columns that have no constant. NULL for a view without rows. */
    void (*scan)(const CatalogScan *scan);
    const char *summary; /* for DICTIONARY, and so the manual */
} CatalogView;

typedef struct CatalogFamily {
    const CatalogView *rows;
    size_t count;
} CatalogFamily;

/* NULL past the last. */
const CatalogView *catalog_view_at(size_t index);
TableColumnList catalog_view_columns(const CatalogView *view, Arena *arena);
/* As BindCatalog's expand_view, for every system view. */
MUST_CHECK Status catalog_expand(Session *session, bool is_nested, Arena *arena, const char *name,
                                 ViewRows *out, Error *err);
