/* binder.h: resolves a syntax tree's names and types, and gives a plan with no subquery left in it.
 * It changes nothing: the session carries out the statement. */
#pragma once
#include "common/error.h"
#include "coordinator/bind/expressions/arguments.h"
#include "coordinator/result.h"
#include "coordinator/sql/ast.h"
#include "storage/table.h"

/* A system view's contents at this moment. */
typedef struct ViewRows {
    NameList column_names; /* in lower case */
    LIST(Type) column_types;
    size_t row_count;
    Value *values; /* row by row */
} ViewRows;

typedef enum { NAMES_OF_RELATIONS, NAMES_OF_FUNCTIONS } CatalogNames;

typedef struct FoundName {
    AstName written;
    const char *schema;
} FoundName;
typedef LIST(FoundName) FoundNameList;

typedef struct Binder Binder;
typedef struct BoundStatement BoundStatement;
/* Binds a plan that no statement spells out: it sets the plan's root, and *out. */
typedef Status CustomBinder(Binder *binder, const void *context, BoundStatement *out);

/* What the binder asks of the session. Names are stored ones: see catalog/names.h. */
typedef struct BindCatalog {
    void *context;
    /* NULL if there is no such table. It must outlive the plan. */
    const Table *(*find_table)(void *context, const char *name);
    /* Likewise, as transaction_outline_table gives it. */
    const Table *(*outline_table)(void *context, Arena *arena, const char *name);
    const Table *(*find_index_owner)(void *context, const char *index_name); /* likewise */
    /* Fills the zeroed *out from the arena. It is left without columns if there is no such view. */
    Status (*expand_view)(void *context, Arena *arena, const char *name, ViewRows *out, Error *err);
    /* The definition of a view that has a query, or NULL. It must outlive the plan. */
    const char *(*find_view)(void *context, const char *name);
    /* Likewise for the statement that made a function. This and the next may be NULL. */
    const char *(*find_function)(void *context, const char *name);
    /* Appends those that exist, for suggestions. */
    void (*list_names)(void *context, Arena *arena, CatalogNames kind, NameList *out);
    /* Appends the lines of a call of a function of DBMS_XPLAN or DBMS_SQL_MONITOR. */
    Status (*write_report)(void *context, Arena *arena, const AstStatement *call, NameList *out,
                           Error *err);
    /* As command_run_inner, whose context is `query`. It may be NULL. */
    Status (*run_inner)(void *context, Arena *arena, CustomBinder *bind,
                        Status (*consume)(void *, const Batch *, bool *, Error *), void *query,
                        Error *err);
    bool (*has_schema)(void *context, const char *name); /* one of CREATE SCHEMA; may be NULL */
    const char *search_path, *user;                      /* likewise */
    bool has_temporary;         /* a bare name is first sought in the temporary schema */
    FoundNameList *found_names; /* if given, it gets each name that leads to an object */
    int64_t transaction_start;  /* a TIMESTAMP */
    int64_t statement_start;    /* likewise, so that binding again gives the same; 0 for now */
    ZoneId zone;                /* the session's */
    Arguments arguments;        /* of the statement, if it has parameters */
    /* One mention of a table, or NULL, and those of its rows that it stands for. */
    const AstTable *narrowed;
    const Table *narrowed_rows;
    /* If set, an UPDATE or MERGE changes nothing and gives what it would do to these columns: a
     * value that is NULL unless it deletes the row, their old values, and their new ones. */
    const OrdinalList *previewed_key;
    struct CsvSources *csv_sources;
} BindCatalog;

typedef enum {
    BOUND_EMPTY,
    BOUND_QUERY,
    BOUND_CREATE_TABLE,
    BOUND_CREATE_TABLE_AS,
    BOUND_DROP_TABLE,
    BOUND_CREATE_VIEW,
    BOUND_DROP_VIEW,
    BOUND_INSERT,
    BOUND_UPDATE,
    BOUND_DELETE,
    BOUND_MERGE,
    BOUND_UPSERT, /* INSERT ... ON CONFLICT */
    BOUND_TRUNCATE,
    BOUND_COPY_FROM,
    BOUND_ALTER_TABLE,
    BOUND_PARTITION_OPERATION,
    BOUND_CREATE_INDEX,
    BOUND_ALTER_INDEX,
    BOUND_DROP_INDEX,
    BOUND_CREATE_TABLESPACE,
    BOUND_DROP_TABLESPACE,
    BOUND_ALTER_ATTRIBUTES,
    BOUND_COPY_TO,
    BOUND_REWRITE /* of no statement: see rewrite.h */
} BoundKind;

typedef struct IndexStatement IndexStatement;
typedef struct PartitionOperation PartitionOperation;

typedef struct BoundStatement {
    BoundKind kind;
    ExplainMode explain; /* only where there is a plan */
    HintList hints;

    /* QUERY, and COPY_TO the client: a PLAN_RESULT with an output for each of `column_names`.
     * Another COPY_TO: a PLAN_RESULT over a PLAN_EXPORT.
     * CREATE_TABLE_AS, INSERT and COPY_FROM: a PLAN_RESULT over a PLAN_LOAD, whose first_file_id
     * the session fills. Otherwise NULL. */
    Plan *plan;
    NameList column_names;
    const ColumnOrigin *origins; /* of those columns */

    /* CREATE, DROP, INSERT and COPY_FROM. `table` is the one that has the name now, or NULL. The
     * binder has refused a table that is missing, or one that is in the way. */
    const char *table_name;
    const Table *table;   /* of an INSERT, only its outline */
    NameList table_names; /* DROP TABLE and TRUNCATE: those of its tables that exist, once each */
    TableDefinition definition; /* of the table to create */
    uint32_t degree;            /* declared for the table that is made or changed; 0 for none */
    AstOnCommit on_commit;
    const char *view_definition; /* to store under `table_name`; NULL for DROP VIEW */
    /* IF [NOT] EXISTS leaves nothing to do. A CREATE that has a `table` and is not skipped
     * replaces it. */
    bool is_skipped;
    bool cascades; /* DROP and TRUNCATE */

    const AstStatement *alter_table; /* with its names resolved */
    const IndexStatement *index_statement;
    const PartitionOperation *partition_operation;
    uint32_t operation_degree; /* of a PARALLEL clause that beats auto DOP; 0 for none */

    const char *path; /* COPY, as written; NULL for the client, whose data the session adds */
    CsvOptions csv;   /* COPY */
} BoundStatement;

/* *out lives in the arena, and points into the tree. */
MUST_CHECK Status bind_statement(Arena *arena, const BindCatalog *catalog, const AstStatement *tree,
                                 BoundStatement *out, Error *err);
/* Binds a statement for its columns and not to run it, with a NULL for each parameter. *arguments
 * gets as many types as the statement needs, those that the catalog's arguments lack being
 * inferred. The columns have the types that bind_statement gives them with any values. */
MUST_CHECK Status describe_statement(Arena *arena, const BindCatalog *catalog,
                                     const AstStatement *tree, Arguments *arguments,
                                     BoundStatement *out, Error *err);

MUST_CHECK Status bind_custom(Arena *arena, const BindCatalog *catalog, CustomBinder *bind,
                              const void *context, BoundStatement *out, Error *err);
