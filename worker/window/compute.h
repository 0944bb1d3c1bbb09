/* compute.h: the steps from a buffer of whole partitions, or of a part of one, to emitted rows. */
#pragma once
#include "worker/window/parts.h"

/* What a window step works out from its node. */
typedef struct WindowShape {
    SortKeys keys;
    const ColumnList *layout;
    const size_t *output_positions; /* in the layout followed by the calls */
} WindowShape;

MUST_CHECK Status compute_order(Crew *crew, const WindowShape *shape, const RowBuffer *buffer,
                                Sheet *out, Error *err);
/* Divides the sheet and prepares the calls. *out is NULL if the sheet has no rows of its own. */
MUST_CHECK Status compute_states(Crew *crew, const WindowShape *shape, Sheet *sheet,
                                 CallState **out, Error *err);
/* Emits this member's share. `merger` is NULL for whole partitions. */
MUST_CHECK Status compute_rows(Crew *crew, const WindowShape *shape, const Sheet *sheet,
                               CallState *states, Evaluator *merger, Flow *flow, Error *err);
