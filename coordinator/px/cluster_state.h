/* cluster_state.h: the inside of a Cluster, for cluster.c and dispatch.c. */
#pragma once
#include "coordinator/px/dispatch.h"
#include "coordinator/px/mailbox.h"
#include "proto/control.h"

struct Cluster {
    Transport *transport;
    Arena arena;
    ClusterWorkerList workers;

    pthread_mutex_t order_lock; /* every rank gets the coordinator's orders in one order */
    uint64_t last_statement_id;
    _Atomic uint64_t question_count;

    Mailroom mailroom;

    pthread_mutex_t loss_lock; /* over the rest */
    bool *is_lost;             /* by rank */
    LossObserver *loss_observer;
    void *loss_context;
};

static inline MessageHeader order_header(MessageKind kind, uint64_t statement_id)
{
    return control_header(kind, COORDINATOR_RANK, statement_id);
}
