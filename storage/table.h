/* table.h: one version of a table, which never changes. */
#pragma once
#include "common/vectors/vector.h"
#include "proto/plan.h"

/* Deleted and overwritten values still count. */
typedef struct ColumnStatistics {
    ValueBounds bounds;    /* certain, not estimated */
    uint64_t null_count;   /* 0 only if no row is NULL */
    double distinct_count; /* estimated from a sketch */
    double stored_bytes;   /* per row, in the cache */
    /* Certain, for exact classes without NULLs: values never fall (or always rise, which makes
     * them unique) through the extents in order. */
    bool is_sorted, is_unique;
    bool seems_sorted; /* for costs alone */
} ColumnStatistics;

typedef struct TableColumn {
    const char *name;
    Type type;
    bool is_required;            /* NOT NULL */
    const char *default_value;   /* the text of an expression, or NULL */
    ColumnStatistics statistics; /* not in a definition */
} TableColumn;
typedef LIST(TableColumn) TableColumnList;

/* Where the ordinal stands in the list, or SIZE_MAX. */
static inline size_t ordinal_position(const OrdinalList *ordinals, uint32_t ordinal)
{
    FOR_EACH (known, ordinals)
        if (*known == ordinal)
            return (size_t)(known - ordinals->items);
    return SIZE_MAX;
}

static inline bool ordinals_overlap(const OrdinalList *left, const OrdinalList *right)
{
    FOR_EACH (ordinal, left)
        if (ordinal_position(right, *ordinal) != SIZE_MAX)
            return true;
    return false;
}

#define TABLE_DEGREE_DEFAULT UINT32_MAX /* PARALLEL without a number */

/* What STORAGE (...) said, which is only shown. 0 is unsaid, and UINT64_MAX unlimited. */
typedef struct StorageClause {
    uint64_t initial_bytes, next_bytes, min_extents, max_extents;
} StorageClause;

typedef struct SegmentAttributes {
    const char *tablespace; /* where new files go; NULL for the default */
    bool says_nologging;    /* only shown */
    StorageClause storage;
} SegmentAttributes;

typedef struct IndexDefinition {
    const char *name;
    uint32_t id;     /* from transaction_new_id. Under a new id, an index starts with no entries */
    uint32_t degree; /* as a table's */
    OrdinalList columns;
    bool is_unique;
    bool is_local;                       /* its entries have their rows' partition tags */
    bool is_unusable;                    /* it has no entries, and changes pass it by */
    const PartitionScheme *partitioning; /* of a global one, or NULL; by places among its keys */
    SegmentAttributes attributes;
} IndexDefinition;
typedef LIST(IndexDefinition) IndexDefinitionList;

/* The numbers of these two are stored. */
typedef enum {
    CONSTRAINT_PRIMARY_KEY,
    CONSTRAINT_UNIQUE,
    CONSTRAINT_CHECK,
    CONSTRAINT_REFERENCES
} ConstraintKind;

typedef enum {
    ACTION_NONE,
    ACTION_RESTRICT,
    ACTION_CASCADE,
    ACTION_SET_NULL,
    ACTION_SET_DEFAULT
} ReferenceAction;

/* A primary or unique key has a unique index of the same name. */
typedef struct ConstraintDefinition {
    const char *name;
    ConstraintKind kind;
    OrdinalList columns;   /* of a CHECK, those that it reads */
    const char *condition; /* the text of a CHECK, else NULL */
    uint32_t parent_id;    /* the rest is for REFERENCES */
    OrdinalList parent_columns;
    ReferenceAction on_delete, on_update;
} ConstraintDefinition;
typedef LIST(ConstraintDefinition) ConstraintList;

static inline bool constraint_is_key(const ConstraintDefinition *constraint)
{
    return constraint->kind == CONSTRAINT_PRIMARY_KEY || constraint->kind == CONSTRAINT_UNIQUE;
}

/* All that DDL says of a table. storage/catalog/definition.c stores it. */
typedef struct TableDefinition {
    const char *name;
    TableColumnList columns;
    Text missing_values; /* packed: what each added column is in the rows from before it */
    IndexDefinitionList indexes;
    ConstraintList constraints;
    OrdinalList child_ids; /* of the tables that have a reference to this one, once each */
    const PartitionScheme *partitioning; /* or NULL. Its keys are ordinals of `columns` */
    SegmentAttributes attributes;
} TableDefinition;

typedef LIST(const Table *) TableList;

struct Table {
    const char *name;
    uint32_t id;     /* from 16384 up; it lasts as long as the table, and no other table gets it */
    uint32_t degree; /* of parallelism: 1 unless declared */
    uint64_t disk_bytes;             /* of its extents */
    int64_t changed_at, analyzed_at; /* microseconds since 1970 UTC; analyzed_at is 0 if never */
    TableColumnList columns;
    ExtentList extents; /* in the order of the input, and the loose rows last */
    RowStore store;
    const RowSet *only_rows; /* NULL unless it has been restricted to them */
    uint64_t row_count;      /* without the deleted */
    /* Uniformly drawn rows, with every column; all the rows of a small table. For estimates alone:
     * long texts are cut short, and it may have rows that have since changed. */
    Batch sample;
    const struct Summary *summary; /* for storage/ */

    const TableDefinition *definition; /* for an index too, that of its table */
    TableList indexes;                 /* one for each of the definition's: its keys, as a table */
    const IndexDefinition *index;      /* NULL unless this is one of those */
};

/* How a table's rows are partitioned. NULL for an index, and for a table that is not. */
static inline const PartitionScheme *table_partitioning(const Table *table)
{
    return table->definition != NULL && table->index == NULL ? table->definition->partitioning
                                                             : NULL;
}

/* Any column that a scan takes, ORDINAL_ROW_ID and ORDINAL_ADDRESS included. */
RETURNS_NONNULL const TableColumn *table_column(const Table *table, uint32_t ordinal);

/* Those that may have one of the rows. */
ExtentList extents_with_any(Arena *arena, const ExtentList *extents, const RowSet *ids);

/* These two have no indexes, and their row counts are only upper bounds.
 * The table without the rows that `ids` lacks, for scanning. It lives in the arena. */
RETURNS_NONNULL const Table *table_restrict_to_rows(Arena *arena, const Table *table,
                                                    const RowSet *ids);
/* Likewise, with only some of its extents, given in their order. */
RETURNS_NONNULL const Table *table_restrict_to_extents(Arena *arena, const Table *table,
                                                       ExtentList extents);
