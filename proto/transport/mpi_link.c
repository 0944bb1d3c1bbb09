/* A message is one MPI message of bytes, header first, on one tag. It is probed for and then
 * received into a block of its own size, so no size is special. Receives are handed on in the order
 * of their probes, which keeps each sender's order. */
#include "proto/transport/mpi_link.h"

#include "common/buffer.h"
#include "common/memory.h"
#include "common/thread.h"
#include "proto/transport/launcher.h"

#include <mpi.h>
#include <time.h>

/* Open MPI leaks in start-up and in MPI_Finalize, from modules that it unloads and that no
 * suppression can then name. So the leak check skips the one and runs before the other. */
#if HAS_ADDRESS_SANITIZER
#include <sanitizer/lsan_interface.h>
#define FOR_LEAK_CHECK(call) call

/* PMIx leaks on a thread of its own. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libpmix";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#else
#define FOR_LEAK_CHECK(call)
#endif

enum {
    MESSAGE_TAG = 1,
    /* A probe looks first and makes progress afterwards, so one miss proves nothing. */
    PROBE_MISSES = 2,
    COLLECTIVE_PAUSE_NS = 50000
};

/* Transfers under way, oldest first. */
typedef struct Transfers {
    Buffer requests; /* MPI_Request */
    Buffer messages; /* Message * */
} Transfers;

struct MpiLink {
    pthread_mutex_t lock;
    Arena arena;
    JobLayout layout;
    MPI_Comm host;
    uint32_t *host_ranks;
    MPI_Win window;
    Transfers sends, receives;
    Buffer completed_indices;
    uint64_t *sent_counts; /* by rank */
    uint64_t received_count;
};

static size_t transfers_count(const Transfers *transfers)
{
    return transfers->messages.length / sizeof(Message *);
}

static MPI_Request *transfers_add(Transfers *transfers, Message *message)
{
    buffer_append(&transfers->messages, (const void *)&message, sizeof(Message *));
    return (MPI_Request *)buffer_extend(&transfers->requests, sizeof(MPI_Request));
}

/* Moves finished transfers to `finished`; if `keeps_order`, none passes an unfinished one. */
static void transfers_collect(MpiLink *link, Transfers *transfers, bool keeps_order,
                              MessageQueue *finished)
{
    const size_t count = transfers_count(transfers);
    if (count == 0)
        return;
    MPI_Request *requests = (MPI_Request *)transfers->requests.bytes;
    Message **messages = (Message **)transfers->messages.bytes;
    int completed_count = 0;
    MPI_Testsome((int)count, requests, &completed_count,
                 buffer_reserve(&link->completed_indices, count * sizeof(int)),
                 MPI_STATUSES_IGNORE);
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        if (requests[index] != MPI_REQUEST_NULL || (keeps_order && kept > 0)) {
            requests[kept] = requests[index];
            messages[kept++] = messages[index];
        } else if (finished != NULL) {
            message_queue_push(finished, messages[index]);
        } else {
            message_release(messages[index]);
        }
    }
    transfers->requests.length = kept * sizeof(MPI_Request);
    transfers->messages.length = kept * sizeof(Message *);
}

static void transfers_destroy(Transfers *transfers)
{
    buffer_destroy(&transfers->requests);
    buffer_destroy(&transfers->messages);
}

void mpi_link_send(MpiLink *link, uint32_t rank, Message *message)
{
    assert(message->length <= MESSAGE_MAX_BYTES);
    pthread_mutex_lock(&link->lock);
    MPI_Isend(&message->header, (int)(sizeof(MessageHeader) + message->length), MPI_BYTE, (int)rank,
              MESSAGE_TAG, MPI_COMM_WORLD, transfers_add(&link->sends, message));
    link->sent_counts[rank]++;
    pthread_mutex_unlock(&link->lock);
}

static bool start_receive(MpiLink *link)
{
    int is_found = 0;
    MPI_Message probed;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, MESSAGE_TAG, MPI_COMM_WORLD, &is_found, &probed, &status);
    if (!is_found)
        return false;
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    Message *message = message_create((MessageHeader){0}, (size_t)bytes - sizeof(MessageHeader));
    MPI_Imrecv(&message->header, bytes, MPI_BYTE, &probed, transfers_add(&link->receives, message));
    link->received_count++;
    return true;
}

bool mpi_link_progress(MpiLink *link, MessageQueue *arrived)
{
    pthread_mutex_lock(&link->lock);
    for (int misses = 0; misses < PROBE_MISSES;)
        misses = start_receive(link) ? 0 : misses + 1;
    transfers_collect(link, &link->receives, true, arrived);
    transfers_collect(link, &link->sends, false, NULL);
    const bool is_busy = transfers_count(&link->receives) + transfers_count(&link->sends) > 0;
    pthread_mutex_unlock(&link->lock);
    return is_busy;
}

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = COLLECTIVE_PAUSE_NS}, NULL);
}

/* MPI_Wait would spin, and keep the core from the rank that it waits for. */
static void wait_politely(MPI_Request *request)
{
    int is_done = 0;
    for (MPI_Test(request, &is_done, MPI_STATUS_IGNORE); !is_done;
         MPI_Test(request, &is_done, MPI_STATUS_IGNORE))
        pause_briefly();
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only MPI_Wait to end a request. */
static void gather_words_on_host(MpiLink *link, uint32_t own, uint32_t *words)
{
    MPI_Request request;
    MPI_Iallgather(&own, 1, MPI_UINT32_T, words, 1, MPI_UINT32_T, link->host, &request);
    wait_politely(&request);
}

HostParts mpi_link_gather_on_host(MpiLink *link, Arena *arena, Text own)
{
    const size_t count = link->layout.host_size;
    uint32_t *lengths = ARENA_ARRAY(arena, uint32_t, count);
    gather_words_on_host(link, (uint32_t)own.length, lengths);
    size_t stride = 0;
    for (size_t index = 0; index < count; index++)
        stride = MAX(stride, lengths[index]);

    char *padded = arena_allocate_zeroed(arena, stride);
    char *all = arena_allocate(arena, stride * count);
    memcpy(padded, own.bytes, own.length);
    MPI_Request request;
    MPI_Iallgather(padded, (int)stride, MPI_BYTE, all, (int)stride, MPI_BYTE, link->host, &request);
    wait_politely(&request);

    Text *parts = ARENA_ARRAY(arena, Text, count);
    for (size_t index = 0; index < count; index++)
        parts[index] = (Text){all + index * stride, lengths[index]};
    return (HostParts){.count = count, .ranks = link->host_ranks, .parts = parts};
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static void share_doorbells(MpiLink *link)
{
    JobLayout *layout = &link->layout;
    int host_size = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &link->host);
    MPI_Comm_size(link->host, &host_size);
    layout->host_size = (uint32_t)host_size;

    Doorbell *own = NULL;
    MPI_Win_allocate_shared(sizeof(Doorbell), 1, MPI_INFO_NULL, link->host, (void *)&own,
                            &link->window);
    doorbell_init(own);
    /* This also keeps every rank from ringing a doorbell that is not ready. */
    link->host_ranks = ARENA_ARRAY(&link->arena, uint32_t, layout->host_size);
    gather_words_on_host(link, layout->rank, link->host_ranks);

    layout->doorbells = ARENA_ZEROED(&link->arena, Doorbell *, layout->size);
    for (int index = 0; index < host_size; index++) {
        MPI_Aint bytes = 0;
        int unit = 0;
        MPI_Win_shared_query(link->window, index, &bytes, &unit,
                             (void *)&layout->doorbells[link->host_ranks[index]]);
    }
}

Status mpi_link_open(MpiLink **out, JobLayout *layout, Error *err)
{
    launcher_configure_mpi();
    int thread_level = 0;
    const sigset_t signals = thread_block_signals();
    FOR_LEAK_CHECK(__lsan_disable());
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &thread_level);
    FOR_LEAK_CHECK(__lsan_enable());
    thread_restore_signals(&signals);
    if (thread_level < MPI_THREAD_SERIALIZED)
        return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "this MPI library does not support MPI_THREAD_SERIALIZED");

    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MpiLink *link = memory_allocate_zeroed(sizeof(MpiLink));
    pthread_mutex_init(&link->lock, NULL);
    link->layout = (JobLayout){.rank = (uint32_t)rank, .size = (uint32_t)size};
    link->sent_counts = ARENA_ZEROED(&link->arena, uint64_t, link->layout.size);
    share_doorbells(link);
    *layout = link->layout;
    *out = link;
    return STATUS_OK;
}

/* MPI_Finalize wants every message received, even those of statements that have ended. */
static void drain(MpiLink *link)
{
    uint64_t expected_count = 0;
    MPI_Request request;
    MPI_Ireduce_scatter_block(link->sent_counts, &expected_count, 1, MPI_UINT64_T, MPI_SUM,
                              MPI_COMM_WORLD, &request);
    wait_politely(&request);
    MessageQueue dropped = {0};
    while (mpi_link_progress(link, &dropped) || link->received_count < expected_count)
        pause_briefly();
    message_queue_clear(&dropped);
}

void mpi_link_close(MpiLink *link)
{
    drain(link);
    FOR_LEAK_CHECK(__lsan_do_leak_check());
    MPI_Win_free(&link->window);
    MPI_Comm_free(&link->host);
    MPI_Finalize();
    transfers_destroy(&link->sends);
    transfers_destroy(&link->receives);
    buffer_destroy(&link->completed_indices);
    arena_destroy(&link->arena);
    pthread_mutex_destroy(&link->lock);
    memory_free(link, sizeof(MpiLink));
}
