/* context.h: the state that the optimizer's passes share. It lasts for one statement. */
#pragma once
#include "coordinator/sql/hints.h"
#include "storage/table.h"

typedef struct ColumnEstimate {
    /* How many values it is drawn from. Only conditions on the column itself lower this, so
     * distinct / domain is the chance that a given value is present. */
    double domain, distinct;
    double table_rows; /* of where it comes from, before any condition */
    double null_fraction;
    double min, max; /* as held: a decimal's digits, a date's days */
    bool has_range;
    bool is_range_guessed; /* values may well lie outside it */
    bool is_sorted;        /* rows arrive in its order */
} ColumnEstimate;

typedef struct ColumnFacts {
    const ColumnStatistics *statistics; /* of a scan's column, else NULL */
    ColumnEstimate estimate;            /* at the node that defines it */
} ColumnFacts;

typedef struct Optimizer {
    Plan *plan;
    Arena *arena;
    bool rewrites; /* whether the optional rewrites are on */
    HintList hints;
    LIST(ColumnFacts) facts;
} Optimizer;

/* Valid until the next call. */
static inline ColumnFacts *column_facts(Optimizer *optimizer, ColumnId column)
{
    while (optimizer->facts.count <= column)
        LIST_APPEND(optimizer->arena, &optimizer->facts, (ColumnFacts){0});
    return &optimizer->facts.items[column];
}
