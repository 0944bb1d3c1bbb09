/* accumulator.h: one aggregate's state for every group, as a column. One thread uses it at a time.
 * Exact states are 64 bits wide until the values' bounds no longer prove that enough. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include "common/vectors/vector.h"
#include "proto/plan.h"

/* The group of each row of a batch. */
typedef struct Grouping {
    const uint32_t *groups;
    size_t row_count;
    size_t group_count; /* so far; any new group has a row in this batch */
    bool is_runs;       /* the groups are all new, and numbered in the order of the rows */
} Grouping;

typedef struct Accumulator {
    AggregateKind kind;
    TypeClass class; /* of the result */
    size_t group_count;
    Buffer states;
    bool is_wide;
    Buffer empties;    /* 1 for a group without a value; absent while there can be none */
    UInt128 sum_bound; /* of the magnitude of any narrow sum */
    bool has_infinite_input;
    Arena text_bytes;
    Buffer best_leads; /* for contests.c */
} Accumulator;

Accumulator accumulator_create(AggregateKind kind, TypeClass class);
/* Forgets the groups. */
void accumulator_clear(Accumulator *accumulator);
void accumulator_destroy(Accumulator *accumulator);
size_t accumulator_memory(const Accumulator *accumulator);

/* Starts with one group that has no rows yet. */
void accumulator_add_empty_group(Accumulator *accumulator);

/* `values` are the aggregate's arguments or, if `is_merge`, its results for other rows. */
MUST_CHECK Status accumulator_add(Accumulator *accumulator, const Vector *values, bool is_merge,
                                  Grouping grouping, Arena *scratch, Error *err);
/* Valid until the accumulator next changes. */
MUST_CHECK Status accumulator_results(const Accumulator *accumulator, size_t first, size_t count,
                                      Arena *arena, Vector *out, Error *err);

/* The result for each row taken as a group of its own. */
Vector aggregate_each_row(AggregateKind kind, const Vector *values, size_t count, Arena *arena);
