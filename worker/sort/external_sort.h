/* external_sort.h: what a team does with rows to be sorted once they outgrow its work area. Each
 * server writes its buffer as a run whenever it must, without waiting for the others. See
 * README.md. */
#pragma once
#include "worker/sort/run_merge.h"
#include "worker/spill/work_area.h"

typedef struct ExternalSort ExternalSort;

/* In `prepare`. Only the first `most_rows` of the order will be wanted. */
RETURNS_NONNULL ExternalSort *external_sort_create(Operator *op, SortShape shape, size_t most_rows);
void external_sort_destroy(ExternalSort *sort);

/* What a buffer holds, and what more it will need to be sorted. */
WorkClaim external_sort_weigh(const ExternalSort *sort, const RowBuffer *buffer);
/* Records all that this server holds for the step, and says whether it should spill that. */
bool external_sort_claim(ExternalSort *sort, const Server *server, WorkClaim claim);

/* Writes the server's rows as a run, and leaves it an empty buffer. */
MUST_CHECK Status external_sort_spill(ExternalSort *sort, Server *server, RowBuffer **buffer,
                                      Error *err);
/* For a buffer that is all the server holds: appends to it, and spills it if need be. */
MUST_CHECK Status external_sort_add(ExternalSort *sort, Server *server, RowBuffer **buffer,
                                    const Batch *rows, Error *err);
/* The same answer for all servers, after the barrier that ends their input. */
bool external_sort_has_spilled(const ExternalSort *sort);

typedef struct MergePlan {
    const RunMerge *merge;
    SliceList slices;    /* of all the rows */
    size_t slice_weight; /* of which the work area has room for one more than there are servers */
} MergePlan;

/* Every server calls it, having spilled all its rows. `whole_keys` is as for run_merge_divide. */
MUST_CHECK Status external_sort_plan(ExternalSort *sort, Server *server, size_t whole_keys,
                                     const MergePlan **out, Error *err);
/* Every server calls it when it is done with the rows. The last frees the runs, and gets true. */
bool external_sort_leave(ExternalSort *sort);
