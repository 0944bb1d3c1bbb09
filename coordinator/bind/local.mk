libcoordinator_a_SOURCES += coordinator/bind/binder.c coordinator/bind/binder.h
libcoordinator_a_SOURCES += coordinator/bind/binding.h
libcoordinator_a_SOURCES += coordinator/bind/copy_options.c coordinator/bind/copy_options.h
libcoordinator_a_SOURCES += coordinator/bind/limits.c
libcoordinator_a_SOURCES += coordinator/bind/load.c coordinator/bind/load.h
libcoordinator_a_SOURCES += coordinator/bind/plan_build.c coordinator/bind/plan_build.h
libcoordinator_a_SOURCES += coordinator/bind/rewrite.c coordinator/bind/rewrite.h
libcoordinator_a_SOURCES += coordinator/bind/row_id.c coordinator/bind/row_id.h
libcoordinator_a_SOURCES += coordinator/bind/scope.c coordinator/bind/scope.h
libcoordinator_a_SOURCES += coordinator/bind/suggestions.c coordinator/bind/suggestions.h
libcoordinator_a_SOURCES += coordinator/bind/table_statements.c coordinator/bind/table_statements.h
libcoordinator_a_SOURCES += coordinator/bind/unbound.c coordinator/bind/unbound.h

libcoordinator_a_SOURCES += coordinator/bind/aggregates/aggregate_call.c coordinator/bind/aggregates/aggregate_call.h
libcoordinator_a_SOURCES += coordinator/bind/aggregates/lists.c
libcoordinator_a_SOURCES += coordinator/bind/aggregates/quantiles.c
libcoordinator_a_SOURCES += coordinator/bind/aggregates/registry.c

libcoordinator_a_SOURCES += coordinator/bind/catalog/catalog_functions.c coordinator/bind/catalog/catalog_functions.h
libcoordinator_a_SOURCES += coordinator/bind/catalog/catalog_lookup.c coordinator/bind/catalog/catalog_lookup.h
libcoordinator_a_SOURCES += coordinator/bind/catalog/json_object.c coordinator/bind/catalog/json_object.h
libcoordinator_a_SOURCES += coordinator/bind/catalog/names.c coordinator/bind/catalog/names.h
libcoordinator_a_SOURCES += coordinator/bind/catalog/object_references.c coordinator/bind/catalog/object_references.h
libcoordinator_a_SOURCES += coordinator/bind/catalog/origins.c coordinator/bind/catalog/origins.h
libcoordinator_a_SOURCES += coordinator/bind/catalog/reports.c coordinator/bind/catalog/reports.h
libcoordinator_a_SOURCES += coordinator/bind/catalog/statement_names.c
libcoordinator_a_SOURCES += coordinator/bind/catalog/view.c coordinator/bind/catalog/view.h

libcoordinator_a_SOURCES += coordinator/bind/expressions/arguments.h
libcoordinator_a_SOURCES += coordinator/bind/expressions/arrays.c coordinator/bind/expressions/arrays.h
libcoordinator_a_SOURCES += coordinator/bind/expressions/call.c
libcoordinator_a_SOURCES += coordinator/bind/expressions/condition.c
libcoordinator_a_SOURCES += coordinator/bind/expressions/expression.c coordinator/bind/expressions/expression.h
libcoordinator_a_SOURCES += coordinator/bind/expressions/interval_keys.c
libcoordinator_a_SOURCES += coordinator/bind/expressions/parameters.c coordinator/bind/expressions/parameters.h
libcoordinator_a_SOURCES += coordinator/bind/expressions/times.c coordinator/bind/expressions/times.h

libcoordinator_a_SOURCES += coordinator/bind/files/csv.c coordinator/bind/files/csv.h
libcoordinator_a_SOURCES += coordinator/bind/files/csv_options.c coordinator/bind/files/csv_options.h
libcoordinator_a_SOURCES += coordinator/bind/files/csv_sources.c coordinator/bind/files/csv_sources.h
libcoordinator_a_SOURCES += coordinator/bind/files/export.c coordinator/bind/files/export.h
libcoordinator_a_SOURCES += coordinator/bind/files/file_options.c coordinator/bind/files/file_options.h
libcoordinator_a_SOURCES += coordinator/bind/files/formats.c coordinator/bind/files/formats.h
libcoordinator_a_SOURCES += coordinator/bind/files/parquet.c coordinator/bind/files/parquet.h
libcoordinator_a_SOURCES += coordinator/bind/files/parquet_columns.c coordinator/bind/files/parquet_columns.h
libcoordinator_a_SOURCES += coordinator/bind/files/parquet_digests.c coordinator/bind/files/parquet_digests.h
libcoordinator_a_SOURCES += coordinator/bind/files/path_columns.c coordinator/bind/files/path_columns.h
libcoordinator_a_SOURCES += coordinator/bind/files/sources.c coordinator/bind/files/sources.h
libcoordinator_a_SOURCES += coordinator/bind/files/target_matching.c coordinator/bind/files/target_matching.h

libcoordinator_a_SOURCES += coordinator/bind/functions/draws.c coordinator/bind/functions/draws.h
libcoordinator_a_SOURCES += coordinator/bind/functions/function_list.c coordinator/bind/functions/function_list.h
libcoordinator_a_SOURCES += coordinator/bind/functions/macros.c coordinator/bind/functions/macros.h
libcoordinator_a_SOURCES += coordinator/bind/functions/user_functions.c coordinator/bind/functions/user_functions.h

libcoordinator_a_SOURCES += coordinator/bind/grouping_sets/expansion.c
libcoordinator_a_SOURCES += coordinator/bind/grouping_sets/grouping_sets.c coordinator/bind/grouping_sets/grouping_sets.h

libcoordinator_a_SOURCES += coordinator/bind/queries/from.c
libcoordinator_a_SOURCES += coordinator/bind/queries/grouping.c coordinator/bind/queries/grouping.h
libcoordinator_a_SOURCES += coordinator/bind/queries/join.c
libcoordinator_a_SOURCES += coordinator/bind/queries/query.c coordinator/bind/queries/query.h
libcoordinator_a_SOURCES += coordinator/bind/queries/select.c
libcoordinator_a_SOURCES += coordinator/bind/queries/select_list.c coordinator/bind/queries/select_list.h
libcoordinator_a_SOURCES += coordinator/bind/queries/series.c coordinator/bind/queries/series.h
libcoordinator_a_SOURCES += coordinator/bind/queries/set_operation.c
libcoordinator_a_SOURCES += coordinator/bind/queries/sharing.c coordinator/bind/queries/sharing.h
libcoordinator_a_SOURCES += coordinator/bind/queries/values.c

libcoordinator_a_SOURCES += coordinator/bind/recursion/recursion.c coordinator/bind/recursion/recursion.h

libcoordinator_a_SOURCES += coordinator/bind/row_values/comparison.c
libcoordinator_a_SOURCES += coordinator/bind/row_values/row_list.c coordinator/bind/row_values/row_list.h

libcoordinator_a_SOURCES += coordinator/bind/subqueries/decorrelate.c coordinator/bind/subqueries/decorrelate.h
libcoordinator_a_SOURCES += coordinator/bind/subqueries/limited_rows.c
libcoordinator_a_SOURCES += coordinator/bind/subqueries/nullability.c coordinator/bind/subqueries/nullability.h
libcoordinator_a_SOURCES += coordinator/bind/subqueries/pull_up.c
libcoordinator_a_SOURCES += coordinator/bind/subqueries/push_down.c
libcoordinator_a_SOURCES += coordinator/bind/subqueries/quantified.c
libcoordinator_a_SOURCES += coordinator/bind/subqueries/subquery.c coordinator/bind/subqueries/subquery.h

libcoordinator_a_SOURCES += coordinator/bind/tables/describe.c coordinator/bind/tables/describe.h
libcoordinator_a_SOURCES += coordinator/bind/tables/lateral.c coordinator/bind/tables/lateral.h
libcoordinator_a_SOURCES += coordinator/bind/tables/outer_marks.c coordinator/bind/tables/outer_marks.h
libcoordinator_a_SOURCES += coordinator/bind/tables/sample.c coordinator/bind/tables/sample.h

libcoordinator_a_SOURCES += coordinator/bind/windows/aggregates.c
libcoordinator_a_SOURCES += coordinator/bind/windows/frame.c coordinator/bind/windows/frame.h
libcoordinator_a_SOURCES += coordinator/bind/windows/over.h
libcoordinator_a_SOURCES += coordinator/bind/windows/row_limits.c coordinator/bind/windows/row_limits.h
libcoordinator_a_SOURCES += coordinator/bind/windows/rownum.c coordinator/bind/windows/rownum.h
libcoordinator_a_SOURCES += coordinator/bind/windows/steps.c coordinator/bind/windows/steps.h
libcoordinator_a_SOURCES += coordinator/bind/windows/window.c coordinator/bind/windows/window.h
