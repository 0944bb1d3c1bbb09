/* statement.h: one node's part in a running statement, as its operators see it.
 * All of it is thread-safe. */
#pragma once
#include "common/error.h"
#include "proto/plan.h"
#include "storage/extents/extent_reader.h"

typedef struct Statement Statement;

/* What a node knows when a statement starts. It does not change. */
typedef struct StatementInfo {
    uint64_t id;
    const Plan *plan;
    uint32_t rank;
    size_t worker_index;           /* in plan->workers, or SIZE_MAX */
    size_t team_sizes[TEAM_COUNT]; /* threads on this node; 0 for a team that is elsewhere */
    const char *directory;         /* of the database */
    const char *temp_directory;    /* as the parameter has it */
    bool is_durable;               /* false for a temporary database, which needs no syncs */
    ExtentCache *cache;
} StatementInfo;

const StatementInfo *statement_info(const Statement *statement);

/* Call between batches: moves messages along, and fails once the statement has been cancelled or
 * has failed anywhere. */
MUST_CHECK Status statement_check(Statement *statement, Error *err);

/* To wait for a condition: take the epoch, test the condition, then sleep on that epoch. Whoever
 * makes a condition true calls statement_signal afterwards, as arriving messages do. Sleeping may
 * end early, and fails as statement_check does. */
uint64_t statement_epoch(const Statement *statement);
MUST_CHECK Status statement_sleep(Statement *statement, uint64_t epoch, Error *err);
void statement_signal(Statement *statement);
