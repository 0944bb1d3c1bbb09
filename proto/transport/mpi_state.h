/* mpi_state.h: the inside of an MpiLink, for mpi_link.c and mpi_startup.c. */
#pragma once
#include "proto/transport/mpi_link.h"

#include <mpi.h>

/* Transfers under way, oldest first. */
typedef struct Transfers {
    Buffer requests; /* MPI_Request */
    Buffer entries;  /* Transfer */
} Transfers;

struct MpiLink {
    /* Constant once it is open. */
    Arena arena;
    JobLayout layout;
    MPI_Comm host;
    char *shared_memory;    /* the doorbells of this host */
    uint32_t *signal_words; /* each holds its own index, for a send to point at */

    atomic_bool *is_lost; /* by rank */
    atomic_uint loss_count;

    pthread_mutex_t lock; /* over MPI and the rest */
    Transfers sends, receives;
    Buffer completed_indices, completed_statuses;
    uint64_t pass;         /* of those over the receives */
    uint64_t *held_up_in;  /* by rank: the last pass that found a receive from it unfinished */
    uint64_t *sent_counts; /* by rank */
    uint64_t received_count;
};

/* For a job whose MPI has started. The layout has only its rank and size. */
RETURNS_NONNULL MpiLink *mpi_link_create(void);
void mpi_link_destroy(MpiLink *link);
