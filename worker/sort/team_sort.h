/* team_sort.h: a sort by all the servers of an operator on one worker. See README.md. */
#pragma once
#include "worker/operator.h"
#include "worker/sort/run_sorter.h"

typedef struct TeamSort TeamSort;

/* The most memory that a row takes while it is sorted, its place in the order included. */
enum { TEAM_SORT_ROW_BYTES = sizeof(uint64_t) + sizeof(uint32_t) + RUN_SORTER_ROW_BYTES / 4 };

/* The job has at least two rows. Its keys need not be filled in until team_sort_run. */
RETURNS_NONNULL TeamSort *team_sort_create(const SortJob *job, size_t team_size);
void team_sort_destroy(TeamSort *team); /* NULL is allowed */

/* Every server calls it, with a sorter of its own. When it returns to any, the job is done. */
MUST_CHECK Status team_sort_run(TeamSort *team, Operator *op, Server *server, RunSorter *sorter,
                                Error *err);
