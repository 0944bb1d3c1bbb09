/* dispatch.h: the coordinator's handle on the workers. Thread-safe: any number of statements may
 * run at once, each on its caller's thread. */
#pragma once
#include "common/vectors/vector.h"
#include "proto/node_state.h"
#include "proto/plan.h"
#include "proto/statistics.h"
#include "proto/transport/doorbell.h"
#include "proto/transport/transport.h"

typedef struct Cluster Cluster;
typedef struct NodeOrders NodeOrders;
typedef struct SessionMonitor SessionMonitor;

typedef struct ClusterWorker {
    uint32_t inst_id; /* from 1, in order of rank */
    uint32_t rank;
    const char *host_name;
    uint32_t pid, cpus;
} ClusterWorker;
typedef LIST(ClusterWorker) ClusterWorkerList;

/* On rank 0, after its own service has started. Returns when every rank has answered. */
MUST_CHECK Status cluster_open(Transport *transport, Cluster **out, Error *err);
/* Tells every rank to stop. No statement may be running. */
void cluster_close(Cluster *cluster);

/* There is at least one. Those that are lost stay listed. */
RETURNS_NONNULL const ClusterWorkerList *cluster_workers(const Cluster *cluster);
bool cluster_has_other_hosts(const Cluster *cluster);

/* Is told once of each lost worker, before any statement fails for it. It runs on a thread that is
 * delivering messages, so it must not wait for one. */
typedef void LossObserver(void *context, const ClusterWorker *worker);
/* NULL removes it. It is told of earlier losses at once. */
void cluster_observe_losses(Cluster *cluster, LossObserver *observer, void *context);

/* The INST_ID of a rank. A coordinator that is no worker is instance 0. */
uint32_t cluster_instance_of(const Cluster *cluster, uint32_t rank);

typedef Status AnswerReader(void *context, const Message *answer, Error *err);
/* Takes the question, and reads the answer of every rank that is not lost, until one fails. */
MUST_CHECK Status cluster_ask(Cluster *cluster, Message *question, AnswerReader *read,
                              void *context, Error *err);
/* Asks what they are doing. *out is in order of rank, and lives in the arena. */
MUST_CHECK Status cluster_ask_state(Cluster *cluster, Arena *arena, NodeStateList *out, Error *err);

/* Call it before the first statement, and never while one runs. `directory` is absolute. */
void cluster_use_database(Cluster *cluster, const char *directory, bool is_durable,
                          const char *temp_directory);
/* Drops files that no statement will read again from every node's cache. */
void cluster_forget_files(Cluster *cluster, const uint64_t *file_ids, size_t count);

/* Statements that start later find the orders carried out. */
void cluster_configure(Cluster *cluster, uint32_t rank, const NodeOrders *orders);

/* Takes result rows, in order, on the thread that called cluster_run. The columns are the root's
 * outputs, and the batch is valid during the call. Setting *is_done ends the statement early,
 * without an error. */
typedef Status ResultConsumer(void *context, const Batch *batch, bool *is_done, Error *err);

/* Zeroed, it is not requested. A request stands until the owner clears it. */
typedef struct Cancellation {
    atomic_bool is_requested;
    Doorbell doorbell; /* rung by a request, for an owner that waits outside cluster_run */
} Cancellation;

/* Fails with 57014 if it has been requested. NULL never is. */
MUST_CHECK Status cancellation_check(const Cancellation *cancellation, Error *err);

typedef struct RunRequest {
    const Plan *plan; /* its root is a PLAN_RESULT, and its nodes have their ids */
    ResultConsumer *consume;
    void *context;
    Cancellation *cancellation; /* may be NULL */
    SessionMonitor *monitor;    /* may be NULL */
    bool *has_lost_node;        /* may be NULL; set if that is why the run fails, with 40001 */
    SessionMonitor *watcher;    /* may be NULL; shows the progress, of inner plans too */
} RunRequest;

/* Returns when the statement has ended on every node, and reports the first cause of a failure.
 * On success *statistics, which lives in the arena, has the steps summed over the workers and the
 * queues ordered by queue, role, rank and process. */
MUST_CHECK Status cluster_run(Cluster *cluster, const RunRequest *request, Arena *arena,
                              RunStatistics *statistics, Error *err);

/* Makes the run that has this cancellation fail with 57014. Async-signal-safe. */
void cluster_cancel(Cluster *cluster, Cancellation *cancellation);
