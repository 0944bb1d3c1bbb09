/* report_merge.h: puts together what the servers of one statement did to a segment. */
#pragma once
#include "common/error.h"
#include "storage/catalog/change.h"

typedef LIST(LoadReport) LoadReportList;

/* Of the reports about a table's own rows. */
typedef struct ReportTotals {
    RowSet patched;
    uint64_t target_count, row_count;
} ReportTotals;

/* Adds to *change, which has its column count. Extents come in the order of the input. */
MUST_CHECK Status reports_merge(Arena *arena, const LoadReportList *reports, SegmentChange *change,
                                ReportTotals *totals, Error *err);
