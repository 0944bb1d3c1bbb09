/* mpi_link.h: the MPI calls. Thread-safe: one mutex serialises them, and none of them blocks
 * between start-up and close. A rank with which a transfer fails counts as lost. */
#pragma once
#include "common/buffer.h"
#include "proto/transport/doorbell.h"
#include "proto/transport/transport.h"

typedef struct MpiLink MpiLink;

typedef struct JobLayout {
    uint32_t rank, size;
    uint32_t host_size;         /* ranks on this host */
    const uint32_t *host_ranks; /* in rising order */
    Doorbell **doorbells;       /* by rank; NULL for a rank on another host */
    /* By rank, like the doorbells: each one's `announced`, split up by the sender's rank. */
    atomic_uint_fast64_t **announced_by;
} JobLayout;

/* The layout lasts as long as the link. The calling thread holds this rank's `life`, so it must be
 * the one that closes the link. */
MUST_CHECK Status mpi_link_open(MpiLink **out, JobLayout *layout, Error *err);
/* Only if no rank is lost. Waits for every rank, and drops the messages still on their way. */
void mpi_link_close(MpiLink *link);

/* Fails if a rank is lost meanwhile. */
MUST_CHECK Status mpi_link_gather_on_host(MpiLink *link, Arena *arena, Text own, HostParts *out,
                                          Error *err);

/* Takes one reference to the message. */
void mpi_link_send(MpiLink *link, uint32_t rank, Message *message);
/* Drives sends and receives, and adds the messages that are now whole. Returns whether any
 * transfer is still under way. */
bool mpi_link_progress(MpiLink *link, MessageQueue *arrived);

/* A word that passes beside the messages, and so waits for no handler. */
typedef struct Signal {
    uint32_t peer; /* the rank that it goes to, or came from */
    uint32_t word; /* a rank that is lost, or the job's size plus a SignalKind */
} Signal;

typedef enum { SIGNAL_ALIVE, SIGNAL_DONE, SIGNAL_KIND_COUNT } SignalKind;

/* Sends and removes the Signals in `outgoing`, and appends those that have come. Returns false,
 * having done neither, if another thread stays inside MPI for all of `patience_ns`. */
bool mpi_link_exchange_signals(MpiLink *link, Buffer *outgoing, Buffer *incoming,
                               uint64_t patience_ns);

/* Nothing goes to the rank or comes from it any more. These three take no lock. */
void mpi_link_lose(MpiLink *link, uint32_t rank);
bool mpi_link_has_lost(const MpiLink *link, uint32_t rank);
uint32_t mpi_link_loss_count(const MpiLink *link);
