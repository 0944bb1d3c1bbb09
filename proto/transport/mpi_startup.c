/* mpi_startup.c: joining and leaving the job, which is where all the collective calls are. */
#include "common/clock.h"
#include "common/thread.h"
#include "proto/transport/build_name.h"
#include "proto/transport/launcher.h"
#include "proto/transport/mpi_state.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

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

enum { COLLECTIVE_PAUSE_NS = 50000 };

/* Ranks of any two versions must agree on this layout, and on sending it first. */
typedef struct Introduction {
    char build[BUILD_NAME_BYTES];
    char host[HOST_NAME_MAX + 1];
} Introduction;

typedef struct Neighbour {
    uint32_t rank;
    char memory_name[44]; /* from the host's first rank */
} Neighbour;

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = COLLECTIVE_PAUSE_NS}, NULL);
}

/* MPI_Wait would spin, and keep the core from the rank that it waits for. The caller holds the
 * lock, which is open during each pause. Returns false if a rank is lost first. */
static bool wait_politely(MpiLink *link, MPI_Request *request)
{
    int is_done = 0;
    while (MPI_Test(request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_done &&
           mpi_link_loss_count(link) == 0) {
        pthread_mutex_unlock(&link->lock);
        pause_briefly();
        pthread_mutex_lock(&link->lock);
    }
    return is_done && mpi_link_loss_count(link) == 0;
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only MPI_Wait to end a request. */
static Status gather(MpiLink *link, MPI_Comm group, const void *own, size_t bytes, void *all,
                     Error *err)
{
    MPI_Request request;
    pthread_mutex_lock(&link->lock);
    MPI_Iallgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, group, &request);
    const bool is_done = wait_politely(link, &request);
    pthread_mutex_unlock(&link->lock);
    if (!is_done)
        return error_set(err, SQLSTATE_CONNECTION_FAILURE, "a rank died as the job was starting");
    return STATUS_OK;
}

/* MPI_Finalize wants every message received, even those of statements that have ended. */
static void drain(MpiLink *link)
{
    uint64_t expected_count = 0;
    MPI_Request request;
    pthread_mutex_lock(&link->lock);
    MPI_Ireduce_scatter_block(link->sent_counts, &expected_count, 1, MPI_UINT64_T, MPI_SUM,
                              MPI_COMM_WORLD, &request);
    wait_politely(link, &request);
    pthread_mutex_unlock(&link->lock);
    MessageQueue dropped = {0};
    while (mpi_link_progress(link, &dropped) || link->received_count < expected_count)
        pause_briefly();
    message_queue_clear(&dropped);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

Status mpi_link_gather_on_host(MpiLink *link, Arena *arena, Text own, HostParts *out, Error *err)
{
    const size_t count = link->layout.host_size;
    size_t *lengths = ARENA_ARRAY(arena, size_t, count);
    TRY(gather(link, link->host, &own.length, sizeof own.length, lengths, err));
    size_t stride = 0;
    for (size_t index = 0; index < count; index++)
        stride = MAX(stride, lengths[index]);

    char *padded = arena_allocate_zeroed(arena, stride);
    char *all = arena_allocate(arena, stride * count);
    memcpy(padded, own.bytes, own.length);
    TRY(gather(link, link->host, padded, stride, all, err));

    Text *parts = ARENA_ARRAY(arena, Text, count);
    for (size_t index = 0; index < count; index++)
        parts[index] = (Text){all + index * stride, lengths[index]};
    *out = (HostParts){.count = count, .ranks = link->layout.host_ranks, .parts = parts};
    return STATUS_OK;
}

/* Messages cross as they lie in memory, so even two builds of one version may not mix. */
static Status compare_builds(MpiLink *link, Error *err)
{
    Introduction own = {0};
    build_name_write(own.build);
    gethostname(own.host, sizeof own.host);
    Introduction *all = ARENA_ARRAY(&link->arena, Introduction, link->layout.size);
    TRY(gather(link, MPI_COMM_WORLD, &own, sizeof own, all, err));
    for (uint32_t rank = 1; rank < link->layout.size; rank++) {
        if (strcmp(all[rank].build, all[0].build) == 0)
            continue;
        error_fill(err, 0, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                   "the ranks run different builds of pxq");
        error_fill_detail(err, "Rank 0 on host %s has %s, and rank %u on host %s has %s.",
                          all[0].host, all[0].build, rank, all[rank].host, all[rank].build);
        return error_hint(err, "Start one copy by its full path on a shared file system, or "
                               "install the same file on every host.");
    }
    return STATUS_OK;
}

/* A doorbell, and then its counts by sender. */
static size_t bytes_per_rank(const JobLayout *layout)
{
    return sizeof(Doorbell) + layout->size * sizeof(atomic_uint_fast64_t);
}

/* Returns 0 or an errno. New memory is zeroed. */
static int map_memory(MpiLink *link, const char *name, int flags)
{
    const size_t bytes = link->layout.host_size * bytes_per_rank(&link->layout);
    const int descriptor = shm_open(name, O_RDWR | flags, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return errno;
    int failure = posix_fallocate(descriptor, 0, (off_t)bytes);
    if (failure == 0) {
        link->shared_memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        failure = link->shared_memory == MAP_FAILED ? errno : 0;
    }
    close(descriptor);
    return failure;
}

static void place_doorbells(MpiLink *link, const Neighbour *neighbours)
{
    JobLayout *layout = &link->layout;
    uint32_t *ranks = ARENA_ARRAY(&link->arena, uint32_t, layout->host_size);
    layout->host_ranks = ranks;
    layout->doorbells = ARENA_ZEROED(&link->arena, Doorbell *, layout->size);
    layout->announced_by = ARENA_ZEROED(&link->arena, atomic_uint_fast64_t *, layout->size);
    for (size_t index = 0; index < layout->host_size; index++) {
        Doorbell *doorbell = (Doorbell *)(link->shared_memory + index * bytes_per_rank(layout));
        ranks[index] = neighbours[index].rank;
        layout->doorbells[ranks[index]] = doorbell;
        layout->announced_by[ranks[index]] = (atomic_uint_fast64_t *)(doorbell + 1);
    }
    doorbell_init(layout->doorbells[layout->rank]);
    pthread_mutex_lock(&layout->doorbells[layout->rank]->life);
}

/* Every rank of the job learns of a failure on any host. This also keeps each from ringing a
 * doorbell that is not ready. */
static Status agree_on_memory(MpiLink *link, int own_failure, Error *err)
{
    int *failures = ARENA_ARRAY(&link->arena, int, link->layout.size);
    TRY(gather(link, MPI_COMM_WORLD, &own_failure, sizeof own_failure, failures, err));
    for (uint32_t rank = 0; rank < link->layout.size; rank++) {
        errno = failures[rank];
        if (errno != 0)
            return error_system(err, "rank %u could not share memory with its host's others", rank);
    }
    return STATUS_OK;
}

/* An MPI window would do, but Open MPI 5 does not vouch for one after a rank has died. */
static Status share_doorbells(MpiLink *link, Error *err)
{
    int host_size = 0;
    int host_index = 0;
    /* Splitting spins, for several time slices where ranks outnumber cores. */
    link->host = MPI_COMM_WORLD;
    if (!launcher_uses_one_host())
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &link->host);
    MPI_Comm_size(link->host, &host_size);
    MPI_Comm_rank(link->host, &host_index);
    link->layout.host_size = (uint32_t)host_size;

    Neighbour own = {.rank = link->layout.rank};
    int failure = 0;
    if (host_index == 0) {
        (void)snprintf(own.memory_name, sizeof own.memory_name, "/pxq-%d-%" PRIx64, getpid(),
                       clock_now_ns());
        failure = map_memory(link, own.memory_name, O_CREAT | O_EXCL);
    }
    Neighbour *neighbours = ARENA_ARRAY(&link->arena, Neighbour, link->layout.host_size);
    TRY(gather(link, link->host, &own, sizeof own, neighbours, err));
    if (host_index != 0)
        failure = map_memory(link, neighbours[0].memory_name, 0);
    if (failure == 0)
        place_doorbells(link, neighbours);
    const Status status = agree_on_memory(link, failure, err);
    if (host_index == 0)
        shm_unlink(own.memory_name);
    return status;
}

/* MPI's own threads inherit the blocked signals. SIGALRM stays open, for the time limit. */
static Status start_mpi(Error *err)
{
    launcher_configure_mpi();
    int thread_level = 0;
    const sigset_t signals = thread_block_signals();
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    pthread_sigmask(SIG_UNBLOCK, &alarm_only, NULL);
    FOR_LEAK_CHECK(__lsan_disable());
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &thread_level);
    FOR_LEAK_CHECK(__lsan_enable());
    thread_restore_signals(&signals);
    if (thread_level < MPI_THREAD_SERIALIZED)
        return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "this MPI library does not support MPI_THREAD_SERIALIZED");
    return STATUS_OK;
}

Status mpi_link_open(MpiLink **out, JobLayout *layout, Error *err)
{
    TRY(start_mpi(err));
    MpiLink *link = mpi_link_create();
    /* Every rank comes to the same verdict, so they can leave together. */
    if (launcher_check_size(link->layout.size, err) != STATUS_OK ||
        compare_builds(link, err) != STATUS_OK) {
        MPI_Finalize();
        mpi_link_destroy(link);
        return STATUS_FAILED;
    }
    TRY(share_doorbells(link, err));
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(link->host, MPI_ERRORS_RETURN);
    *layout = link->layout;
    *out = link;
    return STATUS_OK;
}

void mpi_link_close(MpiLink *link)
{
    drain(link);
    FOR_LEAK_CHECK(__lsan_do_leak_check());
    pthread_mutex_unlock(&link->layout.doorbells[link->layout.rank]->life);
    munmap(link->shared_memory, link->layout.host_size * bytes_per_rank(&link->layout));
    if (link->host != MPI_COMM_WORLD)
        MPI_Comm_free(&link->host);
    MPI_Finalize();
    mpi_link_destroy(link);
}
