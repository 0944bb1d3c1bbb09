/* relations.h: every table and view, as PostgreSQL's catalog would list them. */
#pragma once
#include "common/text_set.h"
#include "coordinator/views/catalog_view.h"

typedef struct CatalogSchema {
    uint32_t oid;
    const char *name;
} CatalogSchema;
typedef LIST(CatalogSchema) CatalogSchemaList;

typedef struct CatalogRelation {
    uint32_t oid;
    CatalogSchema schema;
    const char *name;
    bool is_visible;                       /* its name alone reaches it */
    const struct CatalogRelation *indexed; /* NULL unless this is an index, of that table */
    /* One of these is set. */
    const Table *table;
    const char *definition;
    const CatalogView *catalog_view;
    const SystemView *system_view;
} CatalogRelation;
typedef LIST(CatalogRelation) CatalogRelationList;

/* These are in the arena of the scan's writer. */
CatalogSchemaList list_schemas(const CatalogScan *scan);
CatalogRelationList list_relations(const CatalogScan *scan);
CatalogRelationList list_indexes(const CatalogScan *scan);
/* A view whose query no longer binds has none. */
TableColumnList relation_columns(const CatalogScan *scan, const CatalogRelation *relation);
/* NULL unless a query defines it. */
const char *relation_query(const CatalogScan *scan, const CatalogRelation *relation);
/* Quoted where SQL needs that. */
RETURNS_NONNULL const char *relation_sql_name(Arena *arena, const CatalogRelation *relation,
                                              bool has_schema);

/* For what has no stored number, an OID comes from its name. The older wins a tie. */
uint32_t claim_oid(TextSet *claimed, const char *name);
