/* mpi_link.h: the MPI calls. Thread-safe: one mutex serialises them, and none of them blocks
 * between start-up and close. An MPI error ends the job, which is MPI's default. */
#pragma once
#include "proto/transport/doorbell.h"
#include "proto/transport/transport.h"

typedef struct MpiLink MpiLink;

typedef struct JobLayout {
    uint32_t rank, size;
    uint32_t host_size;   /* ranks on this host */
    Doorbell **doorbells; /* by rank; NULL for a rank on another host */
} JobLayout;

/* The layout lasts as long as the link. */
MUST_CHECK Status mpi_link_open(MpiLink **out, JobLayout *layout, Error *err);
/* Waits for every rank, and drops the messages still on their way. */
void mpi_link_close(MpiLink *link);

HostParts mpi_link_gather_on_host(MpiLink *link, Arena *arena, Text own);

/* Takes one reference to the message. */
void mpi_link_send(MpiLink *link, uint32_t rank, Message *message);
/* Drives sends and receives, and adds the messages that are now whole. Returns whether any
 * transfer is still under way. */
bool mpi_link_progress(MpiLink *link, MessageQueue *arrived);
