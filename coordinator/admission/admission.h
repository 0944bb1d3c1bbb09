/* admission.h: which nodes a statement may use, and when it gets its servers. Thread-safe.
 *
 *     admission_begin
 *     plan within ticket.scope and call admission_admit, for as long as it says to plan again
 *     run
 *     admission_end, on every path */
#pragma once
#include "coordinator/session/session_state.h"

/* What the planner may use. */
typedef struct AdmissionScope {
    ClusterWorkerList workers; /* in order of rank; if there is none, the plan is serial */
    uint32_t *home_ranks;      /* of every active node: those that cache extents */
    size_t home_count;
    uint32_t granted_dop;         /* 0 unless admission has fixed the DOP; 1 means serial */
    const char *downgrade_reason; /* a clause for the Note, if that is less than was asked */
} AdmissionScope;

typedef struct AdmissionPlace AdmissionPlace;

typedef struct AdmissionTicket {
    AdmissionScope scope;
    uint32_t requested_dop, requested_servers; /* by the first plan; 0 if that was serial */
    AdmissionPlace *place;                     /* private */
} AdmissionTicket;

RETURNS_NONNULL Admission *admission_create(Cluster *cluster, const Settings *settings);
void admission_destroy(Admission *admission);
/* Takes up the system's parameters, here and on the workers, and retests the queue's head. */
void admission_configure(Admission *admission, const Settings *settings);

/* Fills in the scope from the session's service and parameters. The ticket lives in the arena. */
void admission_begin(Session *session, Arena *arena, AdmissionTicket *ticket);
/* Reserves the plan's servers, after waiting its turn if `is_subject_to_queue`, and may move
 * plan->workers to less busy nodes. If the plan does not suit what was granted, it changes the
 * scope and sets *must_plan_again; the statement keeps its turn. A serial plan passes at once. */
MUST_CHECK Status admission_admit(AdmissionTicket *ticket, Plan *plan, bool is_subject_to_queue,
                                  bool *must_plan_again, Error *err);
/* Gives the servers back. A second call does nothing. */
void admission_end(AdmissionTicket *ticket);

typedef LIST(uint32_t) SessionIdList;

/* The sessions whose statements are in the queue, from its head. */
SessionIdList admission_waiters(Admission *admission, Arena *arena);

typedef struct AdmissionNode {
    bool is_active, is_lost;
    uint32_t servers_target, max_servers, busy_servers;
} AdmissionNode;

/* One for each of cluster_workers, in the arena. */
RETURNS_NONNULL AdmissionNode *admission_nodes(Admission *admission, Arena *arena);
/* `index` is into cluster_workers. Statements that run on a node finish there. It fails for a
 * node that is lost. */
MUST_CHECK Status admission_set_active(Admission *admission, size_t index, bool is_active,
                                       Error *err);
void admission_lose_node(Admission *admission, size_t index);
