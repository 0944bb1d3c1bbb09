/* scan_summary.h: lets a scan answer for rows without reading them, where all that the step above
 * takes from it is counts and extremes. The rows are then given as copies of the extent's least
 * and greatest values, which have the same counts and extremes. */
#pragma once
#include "worker/execution.h"

typedef enum {
    SUMMARY_USELESS,
    SUMMARY_WITHOUT_NULLS, /* some column's values are counted */
    SUMMARY_SUFFICES
} SummaryUse;

SummaryUse scan_summary_use(const Operator *scan);

/* Whether the bounds of the scan's columns can stand for `row_count` rows of their extent, all of
 * whose rows the scan must give. `positions` are those of its outputs among the bounds. */
bool scan_summary_covers(const Operator *scan, SummaryUse use, const ValueBounds *bounds,
                         const size_t *positions, size_t row_count);
MUST_CHECK Status scan_summary_emit(Operator *scan, Server *server, const ValueBounds *bounds,
                                    const size_t *positions, size_t row_count, Flow *flow,
                                    Error *err);
