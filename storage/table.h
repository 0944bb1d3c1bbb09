/* table.h: one version of a table, which never changes. */
#pragma once
#include "common/vectors/vector.h"
#include "proto/plan.h"

typedef struct ColumnStatistics {
    ValueBounds bounds; /* certain, not estimated */
    uint64_t null_count;
    double distinct_count; /* estimated from a sketch */
    double stored_bytes;   /* per row, in the cache */
    /* Certain, for exact classes without NULLs: values never fall (or always rise, which makes
     * them unique) through the extents in order. */
    bool is_sorted, is_unique;
} ColumnStatistics;

typedef struct TableColumn {
    const char *name;
    Type type;
    bool is_required; /* NOT NULL */
    ColumnStatistics statistics;
} TableColumn;
typedef LIST(TableColumn) TableColumnList;

#define TABLE_DEGREE_DEFAULT UINT32_MAX /* PARALLEL without a number */

struct Table {
    const char *name;
    uint32_t id;     /* from 16384 up; it lasts as long as the table, and no other table gets it */
    uint32_t degree; /* of parallelism: 1 unless declared */
    uint64_t disk_bytes;             /* of its data files */
    int64_t changed_at, analyzed_at; /* microseconds since 1970 UTC; analyzed_at is 0 if never */
    TableColumnList columns;
    ExtentList extents; /* in the order of the input */
    uint64_t row_count;
    /* Uniformly drawn rows, with every column; all the rows of a small table. For estimates alone:
     * long texts are cut short. */
    Batch sample;
};
