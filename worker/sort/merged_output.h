/* merged_output.h: emits the rows of a sort that has spilled. All the team's servers read and sort
 * slices. Each emits its own, unless the order or a count matters: then the first emits them all,
 * while the others work ahead of it. */
#pragma once
#include "worker/sort/external_sort.h"

/* Some rows of a view, in order. */
typedef struct SortedSpan {
    Batch view;
    const uint32_t *order;
    size_t count;
    size_t sequence; /* among this worker's spans */
} SortedSpan;

/* For any sort. `positions` are as for operator_emit_from. */
MUST_CHECK Status emit_sorted_rows(Operator *op, Server *server, const SortedSpan *span,
                                   const size_t *positions, Flow *flow, Error *err);

typedef struct MergedOutput MergedOutput;

/* In the sort's `prepare`. */
RETURNS_NONNULL MergedOutput *merged_output_create(Operator *op, SortKeys keys,
                                                   const size_t *positions);
/* May be called twice. */
void merged_output_destroy(MergedOutput *output);

/* Every server calls it. */
MUST_CHECK Status merged_output_run(MergedOutput *output, Server *server, const MergePlan *plan,
                                    Error *err);
