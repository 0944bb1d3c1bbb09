/* csv_scans.h: what the optimizer knows of CSV files. */
#pragma once
#include "coordinator/optimize/context.h"

/* A pass, for once the conditions have moved down: drops the files whose names fail them. */
PlanNode *prune_csv_files(Optimizer *optimizer, PlanNode *node);

/* Also defines the estimates of its columns. */
double estimate_csv_rows(Optimizer *optimizer, const CsvNode *csv);
double csv_scan_cost_ns(const PlanNode *node);
