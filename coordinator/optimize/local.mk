libcoordinator_a_SOURCES += coordinator/optimize/conditions.c coordinator/optimize/conditions.h
libcoordinator_a_SOURCES += coordinator/optimize/context.h
libcoordinator_a_SOURCES += coordinator/optimize/hazards.c coordinator/optimize/hazards.h
libcoordinator_a_SOURCES += coordinator/optimize/nodes.c coordinator/optimize/nodes.h
libcoordinator_a_SOURCES += coordinator/optimize/optimizer.c coordinator/optimize/optimizer.h
libcoordinator_a_SOURCES += coordinator/optimize/passes.h
libcoordinator_a_SOURCES += coordinator/optimize/plan_columns.c coordinator/optimize/plan_columns.h
libcoordinator_a_SOURCES += coordinator/optimize/plan_copy.c coordinator/optimize/plan_copy.h
libcoordinator_a_SOURCES += coordinator/optimize/projections.c
libcoordinator_a_SOURCES += coordinator/optimize/properties.c coordinator/optimize/properties.h
libcoordinator_a_SOURCES += coordinator/optimize/prune.c
libcoordinator_a_SOURCES += coordinator/optimize/pushdown.c
libcoordinator_a_SOURCES += coordinator/optimize/recursions.c
libcoordinator_a_SOURCES += coordinator/optimize/shared_conditions.c
libcoordinator_a_SOURCES += coordinator/optimize/shared_plans.c
libcoordinator_a_SOURCES += coordinator/optimize/sorts.c
libcoordinator_a_SOURCES += coordinator/optimize/windows.c

libcoordinator_a_SOURCES += coordinator/optimize/aggregates/aggregate_search.c coordinator/optimize/aggregates/aggregate_search.h
libcoordinator_a_SOURCES += coordinator/optimize/aggregates/aggregates.c coordinator/optimize/aggregates/aggregates.h
libcoordinator_a_SOURCES += coordinator/optimize/aggregates/distinct_aggregates.c
libcoordinator_a_SOURCES += coordinator/optimize/aggregates/first_groups.c
libcoordinator_a_SOURCES += coordinator/optimize/aggregates/modes.c coordinator/optimize/aggregates/modes.h
libcoordinator_a_SOURCES += coordinator/optimize/aggregates/shifted_sums.c

libcoordinator_a_SOURCES += coordinator/optimize/joins/early_aggregate.c coordinator/optimize/joins/early_aggregate.h
libcoordinator_a_SOURCES += coordinator/optimize/joins/implied_conditions.c
libcoordinator_a_SOURCES += coordinator/optimize/joins/join_filters.c coordinator/optimize/joins/join_filters.h
libcoordinator_a_SOURCES += coordinator/optimize/joins/join_graph.c coordinator/optimize/joins/join_graph.h
libcoordinator_a_SOURCES += coordinator/optimize/joins/join_graph_estimates.c
libcoordinator_a_SOURCES += coordinator/optimize/joins/join_hints.c coordinator/optimize/joins/join_hints.h
libcoordinator_a_SOURCES += coordinator/optimize/joins/join_kinds.c coordinator/optimize/joins/join_kinds.h
libcoordinator_a_SOURCES += coordinator/optimize/joins/join_order.c
libcoordinator_a_SOURCES += coordinator/optimize/joins/join_search.c coordinator/optimize/joins/join_search.h
libcoordinator_a_SOURCES += coordinator/optimize/joins/join_tree.c coordinator/optimize/joins/join_tree.h
libcoordinator_a_SOURCES += coordinator/optimize/joins/one_sided_conditions.c
libcoordinator_a_SOURCES += coordinator/optimize/joins/semi_join_reduction.c

libcoordinator_a_SOURCES += coordinator/optimize/scans/csv_scans.c coordinator/optimize/scans/csv_scans.h
libcoordinator_a_SOURCES += coordinator/optimize/scans/file_pruning.c coordinator/optimize/scans/file_pruning.h
libcoordinator_a_SOURCES += coordinator/optimize/scans/file_scans.c
libcoordinator_a_SOURCES += coordinator/optimize/scans/index_ranges.c coordinator/optimize/scans/index_ranges.h
libcoordinator_a_SOURCES += coordinator/optimize/scans/indexes.c
libcoordinator_a_SOURCES += coordinator/optimize/scans/partitions.c

libcoordinator_a_SOURCES += coordinator/optimize/statistics/costs.c coordinator/optimize/statistics/costs.h
libcoordinator_a_SOURCES += coordinator/optimize/statistics/estimates.c coordinator/optimize/statistics/estimates.h
libcoordinator_a_SOURCES += coordinator/optimize/statistics/file_statistics.c coordinator/optimize/statistics/file_statistics.h
libcoordinator_a_SOURCES += coordinator/optimize/statistics/scan_estimates.c
libcoordinator_a_SOURCES += coordinator/optimize/statistics/selectivity.c coordinator/optimize/statistics/selectivity.h

EXTRA_DIST += coordinator/optimize/README.md
