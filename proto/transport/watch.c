#include "proto/transport/watch.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/thread.h"
#include "proto/transport/segments.h"

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROUND_NS = 100000000,
    LONGEST_ROUND_NS = 2 * ROUND_NS, /* beyond this, it was the watcher that stood still */
    FINISHING_ROUND_NS = 50000,
    BEATS_PER_TIMEOUT = 10,
    LONGEST_BEAT_NS = 500000000,
    TIMEOUTS_INSIDE_MPI = 6
};

/* Until the options have been read. */
static const uint64_t first_timeout_ns = 60000000000;

typedef struct Peer {
    uint64_t silent_ns;
    bool is_done;
    bool is_mourned; /* its loss has been passed on */
} Peer;

struct Watch {
    MpiLink *link;
    JobLayout job;
    _Atomic uint64_t timeout_ns;
    pthread_t thread;
    sem_t must_stop;

    /* The thread's, and after its end watch_finish's. */
    Peer *peers; /* by rank */
    Buffer outgoing, incoming;
    uint64_t looked_at_ns, beat_at_ns;
    uint64_t shut_out_ns; /* for which another thread has stayed inside MPI */
    bool is_finishing;
};

static _Noreturn void stop_rank(const Watch *watch, const char *reason)
{
    (void)fprintf(stderr, "pxq: rank %u stops because %s\n", watch->job.rank, reason);
    segments_remove();
    _Exit(EXIT_FAILURE);
}

/* Signals pass only between rank 0 and the others. */
static bool is_partner(const Watch *watch, uint32_t rank)
{
    return (watch->job.rank == 0) != (rank == 0) && !mpi_link_has_lost(watch->link, rank);
}

static bool is_remote_partner(const Watch *watch, uint32_t rank)
{
    return watch->job.doorbells[rank] == NULL && is_partner(watch, rank);
}

static void queue_signal(Watch *watch, uint32_t rank, uint32_t word)
{
    buffer_append(&watch->outgoing, &(Signal){rank, word}, sizeof(Signal));
}

static void tell_partners(Watch *watch, uint32_t word)
{
    for (uint32_t rank = 0; rank < watch->job.size; rank++)
        if (is_partner(watch, rank))
            queue_signal(watch, rank, word);
}

static void look_at_host(const Watch *watch)
{
    for (uint32_t index = 0; index < watch->job.host_size; index++) {
        const uint32_t rank = watch->job.host_ranks[index];
        if (rank != watch->job.rank && doorbell_is_abandoned(watch->job.doorbells[rank]))
            mpi_link_lose(watch->link, rank);
    }
}

static void mourn(Watch *watch, uint32_t rank)
{
    if (rank == watch->job.rank)
        stop_rank(watch, "the job has given it up");
    if (rank == 0 && !watch->is_finishing)
        stop_rank(watch, "the coordinator has died or cannot be reached");
    watch->peers[rank].is_mourned = true;
    tell_partners(watch, rank);
    /* A rank that lives on another host notices the silence, but one on this host would not. */
    Doorbell *doorbell = watch->job.doorbells[rank];
    if (watch->job.rank == 0 && doorbell != NULL && !doorbell_is_abandoned(doorbell))
        queue_signal(watch, rank, rank);
    doorbell_wake_all(watch->job.doorbells[watch->job.rank]);
}

static void mourn_new_losses(Watch *watch)
{
    if (mpi_link_loss_count(watch->link) == 0)
        return;
    for (uint32_t rank = 0; rank < watch->job.size; rank++)
        if (mpi_link_has_lost(watch->link, rank) && !watch->peers[rank].is_mourned)
            mourn(watch, rank);
}

static void beat_if_due(Watch *watch, uint64_t now_ns)
{
    if (now_ns < watch->beat_at_ns)
        return;
    watch->beat_at_ns = now_ns + MIN(watch->timeout_ns / BEATS_PER_TIMEOUT, LONGEST_BEAT_NS);
    for (uint32_t rank = 0; rank < watch->job.size; rank++)
        if (is_remote_partner(watch, rank))
            queue_signal(watch, rank, watch->job.size + SIGNAL_ALIVE);
}

static void read_signals(Watch *watch)
{
    const Signal *signals = (const Signal *)watch->incoming.bytes;
    for (size_t index = 0; index < watch->incoming.length / sizeof(Signal); index++) {
        Peer *sender = &watch->peers[signals[index].peer];
        sender->silent_ns = 0;
        sender->is_done |= signals[index].word == watch->job.size + SIGNAL_DONE;
        if (signals[index].word < watch->job.size)
            mpi_link_lose(watch->link, signals[index].word);
    }
    watch->incoming.length = 0;
}

static void count_silence(Watch *watch, uint64_t passed_ns)
{
    for (uint32_t rank = 0; rank < watch->job.size; rank++) {
        if (!is_remote_partner(watch, rank))
            continue;
        watch->peers[rank].silent_ns += passed_ns;
        if (watch->peers[rank].silent_ns > watch->timeout_ns)
            mpi_link_lose(watch->link, rank);
    }
}

static bool exchange_signals(Watch *watch)
{
    return mpi_link_exchange_signals(watch->link, &watch->outgoing, &watch->incoming, ROUND_NS);
}

static void make_round(Watch *watch)
{
    const uint64_t now_ns = clock_now_ns();
    const uint64_t passed_ns = MIN(now_ns - watch->looked_at_ns, LONGEST_ROUND_NS);
    watch->looked_at_ns = now_ns;
    look_at_host(watch);
    mourn_new_losses(watch);
    beat_if_due(watch, now_ns);
    if (exchange_signals(watch)) {
        watch->shut_out_ns = 0;
        read_signals(watch);
        count_silence(watch, passed_ns);
        mourn_new_losses(watch);
        return;
    }
    /* Open MPI spins for ever on a queue in shared memory that a dying rank left half written. */
    watch->shut_out_ns += passed_ns;
    if (watch->shut_out_ns > TIMEOUTS_INSIDE_MPI * watch->timeout_ns)
        stop_rank(watch, "a call to MPI does not return");
}

static void *watch_until_stopped(void *argument)
{
    Watch *watch = argument;
    struct timespec deadline;
    do {
        make_round(watch);
        deadline = clock_timespec(clock_now_ns() + ROUND_NS);
    } while (sem_clockwait(&watch->must_stop, CLOCK_MONOTONIC, &deadline) != 0);
    return NULL;
}

static void watch_destroy(Watch *watch)
{
    buffer_destroy(&watch->outgoing);
    buffer_destroy(&watch->incoming);
    sem_destroy(&watch->must_stop);
    memory_free(watch->peers, watch->job.size * sizeof(Peer));
    memory_free(watch, sizeof(Watch));
}

Status watch_start(MpiLink *link, const JobLayout *job, Watch **out, Error *err)
{
    Watch *watch = memory_allocate(sizeof(Watch));
    *watch = (Watch){.link = link,
                     .job = *job,
                     .timeout_ns = first_timeout_ns,
                     .peers = memory_allocate_zeroed(job->size * sizeof(Peer))};
    sem_init(&watch->must_stop, false, 0);
    if (thread_start("pxq_watch", watch_until_stopped, watch, &watch->thread, err) != STATUS_OK) {
        watch_destroy(watch);
        return STATUS_FAILED;
    }
    *out = watch;
    return STATUS_OK;
}

void watch_set_timeout(Watch *watch, uint64_t timeout_ns)
{
    watch->timeout_ns = timeout_ns;
}

static bool are_partners_done(const Watch *watch)
{
    for (uint32_t rank = 0; rank < watch->job.size; rank++)
        if (is_partner(watch, rank) && !watch->peers[rank].is_done)
            return false;
    return true;
}

static void say_done(Watch *watch)
{
    tell_partners(watch, watch->job.size + SIGNAL_DONE);
    exchange_signals(watch);
}

/* Rank 0 answers last, after its news of any loss, so every rank comes to the same verdict. */
bool watch_finish(Watch *watch)
{
    sem_post(&watch->must_stop);
    pthread_join(watch->thread, NULL);
    watch->is_finishing = true;
    if (watch->job.rank != 0)
        say_done(watch);
    for (make_round(watch); !are_partners_done(watch); make_round(watch))
        nanosleep(&(struct timespec){.tv_nsec = FINISHING_ROUND_NS}, NULL);
    if (watch->job.rank == 0)
        say_done(watch);
    const bool is_whole = mpi_link_loss_count(watch->link) == 0;
    watch_destroy(watch);
    return is_whole;
}
