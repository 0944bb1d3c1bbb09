/* neighbours.h: one partition that lies across the workers, each having a part (see parts.h). One
 * server of every worker calls both steps in turn, with or without rows. */
#pragma once
#include "worker/window/compute.h"

/* Gives a part for each worker, in the crew's arena, with its ends and its count of rows. */
MUST_CHECK Status neighbours_share_ends(const Crew *crew, uint64_t row_count, const Batch *ends,
                                        PartList *out, Error *err);

/* Fills in the rest of each part's own totals. */
MUST_CHECK Status neighbours_share_totals(const Crew *crew, const Totals *own, PartList *parts,
                                          Error *err);

/* As compute_states with both steps, for a crew whose sheet is all its worker's rows and a view of
 * `buffer`. *merger is for compute_rows. */
MUST_CHECK Status neighbours_compute_states(Crew *crew, const WindowShape *shape, RowBuffer *buffer,
                                            Sheet *sheet, CallState **states, Evaluator **merger,
                                            Error *err);
