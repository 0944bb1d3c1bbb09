/* ast_ddl.h: the parts of the statements that define tables, indexes and tablespaces.
 * A name whose text is NULL was left out, and a position of 0 marks a clause that is absent. */
#pragma once
#include "coordinator/sql/ast_names.h"

/* An expression that the catalog keeps, to parse again with parse_expression. */
typedef struct AstStoredExpr {
    AstExpr *expr;    /* NULL if absent */
    const char *text; /* as written */
} AstStoredExpr;

typedef struct AstColumnDefinition {
    AstName name;
    AstType type;     /* a change of a column may leave its name out */
    bool is_required; /* NOT NULL */
    bool is_nullable; /* NULL was written */
    AstStoredExpr default_value;
    bool drops_default;  /* ALTER COLUMN ... DROP DEFAULT */
    AstExpr *conversion; /* ALTER COLUMN ... TYPE ... USING */
} AstColumnDefinition;
typedef LIST(AstColumnDefinition) AstColumnDefinitionList;

typedef enum {
    AST_CONSTRAINT_PRIMARY_KEY,
    AST_CONSTRAINT_UNIQUE,
    AST_CONSTRAINT_CHECK,
    AST_CONSTRAINT_REFERENCES
} AstConstraintKind;

typedef enum {
    AST_ACTION_NONE, /* NO ACTION, or left out */
    AST_ACTION_RESTRICT,
    AST_ACTION_CASCADE,
    AST_ACTION_SET_NULL,
    AST_ACTION_SET_DEFAULT
} AstReferenceAction;

/* One that was written beside a column has that as its `columns`. */
typedef struct AstConstraint {
    AstConstraintKind kind;
    int32_t position;
    AstName name;
    AstNameList columns;
    AstStoredExpr condition;    /* CHECK */
    AstName parent;             /* REFERENCES */
    AstNameList parent_columns; /* none for the parent's primary key */
    AstReferenceAction on_delete, on_update;
} AstConstraint;
typedef LIST(AstConstraint) AstConstraintList;

/* STORAGE (...). What was left out is 0, and UNLIMITED is UINT64_MAX. */
typedef struct AstStorage {
    int32_t position;
    uint64_t initial_bytes, next_bytes, min_extents, max_extents;
} AstStorage;

typedef enum { AST_LOGGING_ABSENT, AST_LOGGING, AST_NOLOGGING } AstLogging;

/* The PARALLEL clause, which is an attribute too, is the statement's `degree`. */
typedef struct AstAttributes {
    AstName tablespace;
    AstLogging logging;
    AstStorage storage;
} AstAttributes;

typedef enum {
    AST_BOUND_NONE,
    AST_BOUND_LESS_THAN, /* a NULL among the values is MAXVALUE */
    AST_BOUND_LIST       /* a NULL among the values is DEFAULT */
} AstBoundKind;

typedef struct AstPartition {
    int32_t position;
    AstName name;
    AstBoundKind bound;
    AstExprList values;
    AstAttributes attributes;
} AstPartition;
typedef LIST(AstPartition) AstPartitionList;

typedef enum {
    AST_PARTITION_NONE,
    AST_PARTITION_RANGE,
    AST_PARTITION_HASH,
    AST_PARTITION_LIST
} AstPartitionMethod;

typedef struct AstPartitioning {
    AstPartitionMethod method;
    int32_t position;
    AstNameList columns;
    AstExpr *interval;
    uint64_t count;          /* PARTITIONS n, or 0 */
    AstNameList tablespaces; /* STORE IN */
    AstPartitionList partitions;
} AstPartitioning;

typedef struct AstIndexKey {
    AstName column;
    bool is_descending;
} AstIndexKey;

typedef struct AstIndex {
    AstName table;
    LIST(AstIndexKey) keys;
    bool is_unique, is_local, is_global;
} AstIndex;

/* Each uses the members of AstAlteration or AstDefinition that its comment names. */
typedef enum {
    AST_ALTER_ADD,             /* columns, constraints */
    AST_ALTER_MODIFY,          /* columns, each with what changes; constraints */
    AST_ALTER_DROP_COLUMNS,    /* names */
    AST_ALTER_DROP_CONSTRAINT, /* names, or none for the primary key */
    AST_ALTER_RENAME,          /* new_name; also of an index */
    AST_ALTER_RENAME_COLUMN,   /* names, new_name */
    AST_ALTER_RENAME_CONSTRAINT,
    AST_ALTER_RENAME_PARTITION,
    AST_ALTER_ATTRIBUTES,     /* the attributes and degree; also of an index */
    AST_ALTER_MOVE,           /* the attributes and degree; names has the partition, if any */
    AST_ALTER_ADD_PARTITION,  /* partitions */
    AST_ALTER_DROP_PARTITION, /* names */
    AST_ALTER_TRUNCATE_PARTITION,
    AST_ALTER_SPLIT_PARTITION,  /* names; two partitions, the first with the AT or VALUES clause */
    AST_ALTER_MERGE_PARTITIONS, /* names; one partition */
    AST_ALTER_EXCHANGE_PARTITION, /* names, other_table, skips_validation */
    AST_ALTER_REBUILD,            /* of an index; as MOVE */
    AST_ALTER_UNUSABLE            /* of an index; names has the partition, if any */
} AstAlterationKind;

typedef struct AstAlteration {
    AstAlterationKind kind;
    int32_t position;
    AstColumnDefinitionList columns;
    AstConstraintList constraints;
    AstNameList names;
    AstName new_name, other_table;
    AstPartitionList partitions;
    bool is_conditional; /* IF [NOT] EXISTS */
    bool cascades;
    bool skips_validation;
    bool invalidates_indexes;
} AstAlteration;

typedef struct AstDatafile {
    const char *path;
    int32_t position;
    uint64_t size_bytes; /* 0 if left out */
    bool extends;        /* AUTOEXTEND ON */
} AstDatafile;

typedef struct AstTablespace {
    LIST(AstDatafile) datafiles;
    uint64_t minimum_extent_bytes; /* DEFAULT STORAGE is among the attributes */
} AstTablespace;

typedef enum {
    AST_PERMANENT,
    AST_TEMPORARY, /* TEMP, TEMPORARY or LOCAL TEMPORARY */
    AST_GLOBAL_TEMPORARY
} AstPersistence;

typedef enum {
    AST_ON_COMMIT_ABSENT,
    AST_ON_COMMIT_PRESERVE,
    AST_ON_COMMIT_DELETE,
    AST_ON_COMMIT_DROP
} AstOnCommit;

typedef struct AstDefinition {
    AstPersistence persistence;
    AstOnCommit on_commit;
    AstConstraintList constraints; /* CREATE TABLE */
    AstAttributes attributes;
    AstPartitioning partitioning; /* of a table, or of a global index */
    bool keeps_rows_in_place;     /* DISABLE ROW MOVEMENT */
    AstIndex index;
    AstTablespace tablespace;
    LIST(AstAlteration)
    alterations;       /* only those of columns and constraints come several at once */
    AstNameList names; /* all that DROP or TRUNCATE names; the statement's `name` is the first */
    bool cascades;     /* CASCADE [CONSTRAINTS], or a tablespace's INCLUDING CONTENTS */
} AstDefinition;
