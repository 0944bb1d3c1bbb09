/* neighbours.h: one partition that lies across the workers, each having a range of its order.
 * Peers are on one worker. The workers first lend each other the rows at the ends of their ranges,
 * for frames and offsets that reach over. Then they tell each other their totals, for unbounded
 * frames. One crew of every worker calls both steps in turn, with or without rows. */
#pragma once
#include "common/expressions/evaluator.h"
#include "worker/window/calls.h"

/* Extends the sheet, which is sorted and a view of `buffer`, and says where its own rows stand. */
MUST_CHECK Status neighbours_borrow_rows(Crew *crew, RowBuffer *buffer, Sheet *sheet, Error *err);

/* *merger takes the results of the calls over this worker's rows to those over everybody's.
 * `states` is NULL if the sheet has no rows. */
MUST_CHECK Status neighbours_share_totals(Crew *crew, Sheet *sheet, CallState *states,
                                          Evaluator **merger, Error *err);
