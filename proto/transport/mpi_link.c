/* A message is one MPI message of bytes, header first, on one tag. It is probed for and then
 * received into a block of its own size, so no size is special. Each sender's receives are handed
 * on in the order of their probes.
 *
 * A transfer with a lost rank may never end and cannot be cancelled. MPI may still touch its block,
 * so the block is given up and never freed. */
#include "common/clock.h"
#include "common/memory.h"
#include "proto/transport/mpi_state.h"

#if OMPI_MAJOR_VERSION >= 5
#include <mpi-ext.h>
#endif

enum {
    MESSAGE_TAG = 1,
    SIGNAL_TAG = 2,
    /* A probe looks first and makes progress afterwards, so one miss proves nothing. */
    PROBE_MISSES = 2
};

typedef struct Transfer {
    Message *message;
    uint32_t peer;
} Transfer;

MpiLink *mpi_link_create(void)
{
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MpiLink *link = memory_allocate_zeroed(sizeof(MpiLink));
    pthread_mutex_init(&link->lock, NULL);
    link->layout = (JobLayout){.rank = (uint32_t)rank, .size = (uint32_t)size};
    link->is_lost = ARENA_ZEROED(&link->arena, atomic_bool, link->layout.size);
    link->held_up_in = ARENA_ZEROED(&link->arena, uint64_t, link->layout.size);
    link->sent_counts = ARENA_ZEROED(&link->arena, uint64_t, link->layout.size);
    const uint32_t word_count = link->layout.size + SIGNAL_KIND_COUNT;
    link->signal_words = ARENA_ARRAY(&link->arena, uint32_t, word_count);
    for (uint32_t word = 0; word < word_count; word++)
        link->signal_words[word] = word;
    return link;
}

static void transfers_destroy(Transfers *transfers)
{
    buffer_destroy(&transfers->requests);
    buffer_destroy(&transfers->entries);
}

void mpi_link_destroy(MpiLink *link)
{
    transfers_destroy(&link->sends);
    transfers_destroy(&link->receives);
    buffer_destroy(&link->completed_indices);
    buffer_destroy(&link->completed_statuses);
    arena_destroy(&link->arena);
    pthread_mutex_destroy(&link->lock);
    memory_free(link, sizeof(MpiLink));
}

void mpi_link_lose(MpiLink *link, uint32_t rank)
{
    if (!atomic_exchange(&link->is_lost[rank], true))
        atomic_fetch_add(&link->loss_count, 1);
}

bool mpi_link_has_lost(const MpiLink *link, uint32_t rank)
{
    return atomic_load(&link->is_lost[rank]);
}

uint32_t mpi_link_loss_count(const MpiLink *link)
{
    return atomic_load(&link->loss_count);
}

static bool check_outcome(MpiLink *link, uint32_t peer, int outcome)
{
    if (outcome != MPI_SUCCESS)
        mpi_link_lose(link, peer);
    return outcome == MPI_SUCCESS;
}

static size_t transfers_count(const Transfers *transfers)
{
    return transfers->entries.length / sizeof(Transfer);
}

static MPI_Request *transfers_add(Transfers *transfers, Message *message, uint32_t peer)
{
    buffer_append(&transfers->entries, &(Transfer){message, peer}, sizeof(Transfer));
    MPI_Request *request = (MPI_Request *)buffer_extend(&transfers->requests, sizeof(MPI_Request));
    *request = MPI_REQUEST_NULL;
    return request;
}

/* The request of each one that has ended becomes MPI_REQUEST_NULL. */
static void transfers_test(MpiLink *link, Transfers *transfers)
{
    const size_t count = transfers_count(transfers);
    const Transfer *entries = (const Transfer *)transfers->entries.bytes;
    int *indices = buffer_reserve(&link->completed_indices, count * sizeof(int));
    MPI_Status *statuses = buffer_reserve(&link->completed_statuses, count * sizeof(MPI_Status));
    int completed_count = 0;
    if (MPI_Testsome((int)count, (MPI_Request *)transfers->requests.bytes, &completed_count,
                     indices, statuses) == MPI_SUCCESS)
        return;
    for (int index = 0; index < completed_count; index++)
        check_outcome(link, entries[indices[index]].peer, statuses[index].MPI_ERROR);
}

/* Moves finished receives to `arrived`. For sends, which are only released, that is NULL. */
static void transfers_collect(MpiLink *link, Transfers *transfers, MessageQueue *arrived)
{
    const size_t count = transfers_count(transfers);
    if (count == 0)
        return;
    transfers_test(link, transfers);
    MPI_Request *requests = (MPI_Request *)transfers->requests.bytes;
    Transfer *entries = (Transfer *)transfers->entries.bytes;
    const uint64_t pass = ++link->pass;
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        const Transfer entry = entries[index];
        if (mpi_link_has_lost(link, entry.peer))
            continue;
        if (requests[index] != MPI_REQUEST_NULL ||
            (arrived != NULL && link->held_up_in[entry.peer] == pass)) {
            link->held_up_in[entry.peer] = pass;
            requests[kept] = requests[index];
            entries[kept++] = entry;
        } else if (arrived != NULL) {
            message_queue_push(arrived, entry.message);
        } else {
            message_release(entry.message);
        }
    }
    transfers->requests.length = kept * sizeof(MPI_Request);
    transfers->entries.length = kept * sizeof(Transfer);
}

void mpi_link_send(MpiLink *link, uint32_t rank, Message *message)
{
    assert(message->length <= MESSAGE_MAX_BYTES);
    if (mpi_link_has_lost(link, rank)) {
        message_release(message);
        return;
    }
    pthread_mutex_lock(&link->lock);
    check_outcome(link, rank,
                  MPI_Isend(&message->header, (int)(sizeof(MessageHeader) + message->length),
                            MPI_BYTE, (int)rank, MESSAGE_TAG, MPI_COMM_WORLD,
                            transfers_add(&link->sends, message, rank)));
    link->sent_counts[rank]++;
    pthread_mutex_unlock(&link->lock);
}

/* Once Open MPI 5 knows of a dead rank, it fails probes of any source until it is told that the
 * program knows too. */
static void acknowledge_failures(const MpiLink *link)
{
#ifdef OMPI_HAVE_MPI_EXT_FTMPI
    int acknowledged_count = 0;
    MPIX_Comm_ack_failed(MPI_COMM_WORLD, (int)link->layout.size, &acknowledged_count);
#else
    (void)link;
#endif
}

/* What a lost rank has sent is passed over. */
static bool probe(MpiLink *link, int tag, MPI_Message *probed, MPI_Status *status)
{
    for (int misses = 0; misses < PROBE_MISSES;) {
        int is_found = 0;
        if (MPI_Improbe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &is_found, probed, status) !=
            MPI_SUCCESS) {
            acknowledge_failures(link);
            is_found = 0;
        }
        if (is_found && !mpi_link_has_lost(link, (uint32_t)status->MPI_SOURCE))
            return true;
        misses += !is_found;
    }
    return false;
}

static void start_receives(MpiLink *link)
{
    MPI_Message probed;
    MPI_Status status;
    while (probe(link, MESSAGE_TAG, &probed, &status)) {
        const uint32_t peer = (uint32_t)status.MPI_SOURCE;
        int bytes = 0;
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        Message *message =
            message_create((MessageHeader){0}, (size_t)bytes - sizeof(MessageHeader));
        check_outcome(link, peer,
                      MPI_Imrecv(&message->header, bytes, MPI_BYTE, &probed,
                                 transfers_add(&link->receives, message, peer)));
        link->received_count++;
    }
}

bool mpi_link_progress(MpiLink *link, MessageQueue *arrived)
{
    pthread_mutex_lock(&link->lock);
    start_receives(link);
    transfers_collect(link, &link->receives, arrived);
    transfers_collect(link, &link->sends, NULL);
    const bool is_busy = transfers_count(&link->receives) + transfers_count(&link->sends) > 0;
    pthread_mutex_unlock(&link->lock);
    return is_busy;
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only MPI_Wait to end a request. */
static void send_signal(MpiLink *link, Signal signal)
{
    MPI_Request request;
    if (check_outcome(link, signal.peer,
                      MPI_Isend(&link->signal_words[signal.word], 1, MPI_UINT32_T, (int)signal.peer,
                                SIGNAL_TAG, MPI_COMM_WORLD, &request)))
        MPI_Request_free(&request);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

bool mpi_link_exchange_signals(MpiLink *link, Buffer *outgoing, Buffer *incoming,
                               uint64_t patience_ns)
{
    const struct timespec deadline = clock_timespec(clock_now_ns() + patience_ns);
    if (pthread_mutex_clocklock(&link->lock, CLOCK_MONOTONIC, &deadline) != 0)
        return false;
    for (size_t index = 0; index < outgoing->length / sizeof(Signal); index++)
        send_signal(link, ((const Signal *)outgoing->bytes)[index]);
    outgoing->length = 0;
    MPI_Message probed;
    MPI_Status status;
    while (probe(link, SIGNAL_TAG, &probed, &status)) {
        Signal signal = {.peer = (uint32_t)status.MPI_SOURCE};
        /* So short a message is whole by the time that it is probed. */
        if (check_outcome(link, signal.peer,
                          MPI_Mrecv(&signal.word, 1, MPI_UINT32_T, &probed, MPI_STATUS_IGNORE)))
            buffer_append(incoming, &signal, sizeof signal);
    }
    pthread_mutex_unlock(&link->lock);
    return true;
}
