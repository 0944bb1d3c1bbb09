/* statement_queue.h: the rules by which statements get servers, without threads or clocks.
 *
 * A claim's target and busy servers are sums over the active nodes that it may use, and its need is
 * its DOP times its sets.
 * 1. A claim that queues starts when it is first in line, and either busy + need <= target with
 *    room for its whole DOP, or nothing is busy. Only then may it be reduced, to fit the maximum.
 * 2. Any other claim starts at once, with as much of its DOP as there is room for.
 * 3. No claim takes a node past its maximum, or uses one that is not active.
 * 4. A DOP reduced to less than 2 becomes 0: the statement runs without servers. */
#pragma once
#include "common/compiler.h"

typedef struct QueueNode {
    uint32_t cpus; /* at least 1 */
    uint32_t target, max, busy;
    bool is_active;
    bool is_lost; /* and so never active again */
} QueueNode;

typedef enum { CLAIM_IDLE, CLAIM_WAITING, CLAIM_RUNNING } ClaimState;

typedef struct Demand {
    uint32_t dop, set_count; /* at least 1 */
    bool is_queued;
    const uint32_t *shares; /* by node: how the planner would spread the DOP */
} Demand;

/* The caller zeroes it, provides the two arrays, and owns it. */
typedef struct Claim Claim;
struct Claim {
    const bool *may_use; /* by node */
    uint32_t *shares;    /* by node: its servers in each set, while it runs */
    ClaimState state;
    Demand demand;
    uint32_t granted_dop;
    Claim *previous, *next;
};

/* The owner may change any field of a node but `busy`. */
typedef struct StatementQueue {
    QueueNode *nodes;
    size_t node_count;
    Claim *head, *tail;
    size_t waiting_count;
} StatementQueue;

/* A claim that is running gives up its servers, and if it queues it goes first in line. */
void queue_submit(StatementQueue *queue, Claim *claim, Demand demand);
/* Starts and returns the head, or returns NULL if it must wait. After any change to the queue or
 * its nodes, call it until it does. */
Claim *queue_start_head(StatementQueue *queue);
/* Starts a waiting claim as if it did not queue. */
void queue_force(StatementQueue *queue, Claim *claim);
/* Gives back the sets of a running claim beyond the first `set_count`. */
void queue_shrink(StatementQueue *queue, Claim *claim, uint32_t set_count);
/* Makes a claim idle, whatever its state. */
void queue_remove(StatementQueue *queue, Claim *claim);

typedef struct QueueLoad {
    uint64_t cpus, target, busy;
} QueueLoad;

/* Summed over the active nodes among those marked. */
QueueLoad queue_load(const StatementQueue *queue, const bool *may_use);
