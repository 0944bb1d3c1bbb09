/* profile.h: one execution's counters, added up by step and by node, for reports and advice. */
#pragma once
#include "coordinator/monitor/monitored.h"

/* A node that has servers in the statement. */
typedef struct ProfileNode {
    uint32_t instance;
    const char *host_name;
    ServerStatisticsList servers; /* by set and number */
    uint64_t lent_granules;
} ProfileNode;

/* It refers to the execution's record, and otherwise lives in the arena. */
typedef struct Profile {
    Arena *arena;
    Monitored execution;
    const Outline *outline;
    bool is_complete;        /* it ran to its end, so shares of the work can be compared */
    PlanTable table;         /* measured */
    StepStatistics *steps;   /* by node id */
    size_t *line_ids;        /* by node id: the line that has its time */
    LIST(ProfileNode) nodes; /* by instance */
} Profile;

/* `execution` has its threads, and `table` describes its plan. */
Profile profile_of(Arena *arena, const Cluster *cluster, const Monitored *execution,
                   const PlanTable *table);

/* The time that the thread was not waiting. */
uint64_t thread_busy_ns(const ServerStatistics *thread);
/* Summed over the node's servers. */
StepProgress node_progress(const ProfileNode *node, uint32_t step_id);

/* One of the threads that a report lists. */
typedef struct ProfileThread {
    const ServerStatistics *statistics;
    const char *name;        /* "P007", or "QC" */
    const ProfileNode *node; /* NULL for the coordinator */
} ProfileThread;
typedef LIST(ProfileThread) ProfileThreadList;

/* The coordinator's executor if it has started, and then each node's servers. */
ProfileThreadList profile_threads(const Profile *profile);
