/* MPI has no way to sleep until a message comes, so ranks tell each other.
 *
 * On one host:
 * 1. The sender counts the message as `announced` on the receiver's doorbell, starts the send, and
 *    rings the message's bell, or the listener's if the message is urgent.
 * 2. A rank is owed messages while it has delivered fewer than were announced. Only then does a
 *    poll call MPI, and only then does a sleep have a timeout.
 * 3. Some transfers need their sender inside MPI. A rank that stays owed through two polls nudges
 *    the host's other ranks, whose listeners then drive their sends.
 * 4. A rank may die between announcing and sending. So messages are counted by sender too, and
 *    after a loss only those of the living are owed.
 *
 * Between hosts there is no doorbell. Busy threads poll at intervals. When none does, the listener
 * polls, and sleeps for a sixteenth of the time that the rank has been idle. */
#include "proto/transport/transport.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/thread.h"
#include "proto/transport/launcher.h"
#include "proto/transport/segments.h"
#include "proto/transport/time_limit.h"
#include "proto/transport/watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

enum {
    BELLS_PER_PORT = 15,
    LISTENER_BELL = BELLS_PER_PORT * PORT_COUNT,
    IDLE_PER_PAUSE = 16,
    SHORTEST_PAUSE_NS = 20000,
    BUSY_POLL_NS = 50000,   /* between the polls of threads that have work */
    BUSY_PAUSE_NS = 100000, /* the longest while a transfer between hosts is under way */
    LONGEST_PAUSE_NS = 1000000,
    IDLE_PAUSE_NS = 250000000,
    TIMER_SLACK_NS = 1000,
    START_SECONDS = 180,
    END_SECONDS = 30
};

typedef struct Recipient {
    MessageHandler *handler;
    void *context;
} Recipient;

typedef struct Epoch {
    atomic_uint_fast64_t count;
    char gap[CACHE_LINE_BYTES];
} Epoch;

struct Transport {
    MpiLink *link; /* NULL in a job of one rank */
    Watch *watch;
    JobLayout job;
    Doorbell *doorbell; /* this rank's */
    bool has_remote_ranks;
    Recipient recipients[PORT_COUNT];
    Doorbell lone_doorbell;
    Epoch epochs[LISTENER_BELL];

    pthread_mutex_t delivery_lock;      /* keeps messages in order from MPI to their handlers */
    atomic_uint_fast64_t delivered;     /* of the announced messages */
    atomic_uint_fast64_t *delivered_by; /* the same, by sender */
    bool was_stalled;
    LossHandler *loss_handler;
    void *loss_context;
    bool *is_loss_reported; /* by rank */
    uint32_t reported_loss_count;
    atomic_bool is_transferring, is_polled_by_busy_thread, is_listener_resting;
    atomic_uint_fast64_t polled_at_ns, active_at_ns;

    pthread_t listener;
    bool has_listener;
    atomic_bool is_closing;
};

static uint32_t bell_mask(Bell bell)
{
    return 1U << bell;
}

Bell transport_bell(Port port, uint64_t statement_id)
{
    return port * BELLS_PER_PORT + (Bell)(statement_id % BELLS_PER_PORT);
}

uint64_t transport_epoch(const Transport *transport, Bell bell)
{
    return atomic_load(&transport->epochs[bell].count);
}

void transport_ring(Transport *transport, Bell bell)
{
    atomic_fetch_add(&transport->epochs[bell].count, 1);
    doorbell_ring(transport->doorbell, bell_mask(bell));
}

void transport_ring_port(Transport *transport, Port port)
{
    for (uint64_t statement_id = 0; statement_id < BELLS_PER_PORT; statement_id++)
        transport_ring(transport, transport_bell(port, statement_id));
}

static void hand_over(Transport *transport, Message *message)
{
    const MessageHeader header = message->header;
    if (header.port >= PORT_COUNT || transport->recipients[header.port].handler == NULL) {
        message_release(message);
        return;
    }
    const Recipient recipient = transport->recipients[header.port];
    recipient.handler(recipient.context, message);
    transport_ring(transport, transport_bell(header.port, header.statement_id));
}

static bool is_owed_by_the_living(const Transport *transport)
{
    const JobLayout *job = &transport->job;
    for (uint32_t index = 0; index < job->host_size; index++) {
        const uint32_t sender = job->host_ranks[index];
        if (atomic_load(&job->announced_by[job->rank][sender]) !=
                atomic_load(&transport->delivered_by[sender]) &&
            !mpi_link_has_lost(transport->link, sender))
            return true;
    }
    return false;
}

static bool is_owed(const Transport *transport)
{
    return atomic_load(&transport->doorbell->announced) != atomic_load(&transport->delivered) &&
           (mpi_link_loss_count(transport->link) == 0 || is_owed_by_the_living(transport));
}

static bool is_called_for(const Transport *transport)
{
    return is_owed(transport) || atomic_load(&transport->doorbell->is_nudged);
}

static void nudge_host(const Transport *transport)
{
    for (uint32_t rank = 0; rank < transport->job.size; rank++) {
        Doorbell *doorbell = transport->job.doorbells[rank];
        if (doorbell != NULL && rank != transport->job.rank) {
            atomic_store(&doorbell->is_nudged, true);
            doorbell_ring(doorbell, bell_mask(LISTENER_BELL));
        }
    }
}

static void report_losses(Transport *transport)
{
    if (transport->loss_handler == NULL ||
        transport->reported_loss_count == mpi_link_loss_count(transport->link))
        return;
    for (uint32_t rank = 0; rank < transport->job.size; rank++) {
        if (!mpi_link_has_lost(transport->link, rank) || transport->is_loss_reported[rank])
            continue;
        transport->is_loss_reported[rank] = true;
        transport->reported_loss_count++;
        transport->loss_handler(transport->loss_context, rank);
    }
}

/* The caller holds the delivery lock. */
static void deliver(Transport *transport)
{
    const bool was_nudged = atomic_exchange(&transport->doorbell->is_nudged, false);
    MessageQueue arrived = {0};
    atomic_store(&transport->is_transferring, mpi_link_progress(transport->link, &arrived));
    const uint64_t now_ns = clock_now_ns();
    atomic_store(&transport->polled_at_ns, now_ns);
    if (arrived.first != NULL)
        atomic_store(&transport->active_at_ns, now_ns);

    /* A nudged rank does not nudge back, or two stalled ranks would keep each other spinning. */
    const bool is_stalled = arrived.first == NULL && is_owed(transport);
    if (is_stalled && transport->was_stalled && !was_nudged)
        nudge_host(transport);
    transport->was_stalled = is_stalled;

    for (Message *message; (message = message_queue_pop(&arrived)) != NULL;) {
        if (transport->job.doorbells[message->header.source] != NULL) {
            atomic_fetch_add(&transport->delivered_by[message->header.source], 1);
            atomic_fetch_add(&transport->delivered, 1);
        }
        hand_over(transport, message);
    }
    report_losses(transport);
}

static void deliver_in_turn(Transport *transport)
{
    pthread_mutex_lock(&transport->delivery_lock);
    deliver(transport);
    pthread_mutex_unlock(&transport->delivery_lock);
}

void transport_poll(Transport *transport)
{
    const bool is_due = is_called_for(transport) ||
                        (transport->has_remote_ranks &&
                         clock_now_ns() > atomic_load(&transport->polled_at_ns) + BUSY_POLL_NS);
    if (UNLIKELY(is_due) && pthread_mutex_trylock(&transport->delivery_lock) == 0) {
        atomic_store(&transport->is_polled_by_busy_thread, true);
        deliver(transport);
        pthread_mutex_unlock(&transport->delivery_lock);
    }
}

static uint64_t back_off_ns(const Transport *transport)
{
    const uint64_t active_at_ns = atomic_load(&transport->active_at_ns);
    const uint64_t pause_ns = (clock_now_ns() - active_at_ns) / IDLE_PER_PAUSE;
    const bool is_busy = is_owed(transport) || atomic_load(&transport->is_transferring);
    return MAX(SHORTEST_PAUSE_NS, MIN(pause_ns, is_busy ? BUSY_PAUSE_NS : LONGEST_PAUSE_NS));
}

/* For a thread that stops polling. */
static void hand_polling_to_listener(Transport *transport)
{
    if (!transport->has_remote_ranks)
        return;
    atomic_store(&transport->is_polled_by_busy_thread, false);
    if (atomic_exchange(&transport->is_listener_resting, false))
        doorbell_ring(transport->doorbell, bell_mask(LISTENER_BELL));
}

/* While busy threads poll, the listener would only take their core. It says that it rests before it
 * looks, so that a thread that stops meanwhile wakes it. */
static uint64_t listener_pause_ns(Transport *transport)
{
    if (!transport->has_remote_ranks)
        return is_owed(transport) ? back_off_ns(transport) : IDLE_PAUSE_NS;
    atomic_store(&transport->is_listener_resting, true);
    if (atomic_exchange(&transport->is_polled_by_busy_thread, false))
        return LONGEST_PAUSE_NS;
    atomic_store(&transport->is_listener_resting, false);
    return back_off_ns(transport);
}

void transport_sleep(Transport *transport, Bell bell, uint64_t epoch)
{
    if (is_called_for(transport))
        deliver_in_turn(transport);
    if (transport_epoch(transport, bell) != epoch)
        return;
    const uint32_t ticket = doorbell_arm(transport->doorbell, bell_mask(bell));
    if (transport_epoch(transport, bell) != epoch)
        return;
    hand_polling_to_listener(transport);
    doorbell_wait(transport->doorbell, bell_mask(bell), ticket,
                  is_owed(transport) ? back_off_ns(transport) : NO_TIMEOUT);
    if (is_called_for(transport))
        deliver_in_turn(transport);
}

static void send_to_other_host(Transport *transport, uint32_t rank, Message *message)
{
    mpi_link_send(transport->link, rank, message);
    /* An answer is likely, so the listener must not finish a long sleep first. */
    const uint64_t now_ns = clock_now_ns();
    const uint64_t active_at_ns = atomic_exchange(&transport->active_at_ns, now_ns);
    if (now_ns > active_at_ns + (uint64_t)BUSY_PAUSE_NS * IDLE_PER_PAUSE)
        doorbell_ring(transport->doorbell, bell_mask(LISTENER_BELL));
}

void transport_send(Transport *transport, uint32_t rank, Message *message)
{
    const MessageHeader header = message->header;
    assert(rank < transport->job.size && header.source == transport->job.rank);
    if (header.port == PORT_COORDINATOR) /* a statement's last thread sends its report */
        hand_polling_to_listener(transport);
    if (rank == transport->job.rank) {
        hand_over(transport, message);
        return;
    }
    Doorbell *doorbell = transport->job.doorbells[rank];
    if (doorbell == NULL) {
        send_to_other_host(transport, rank, message);
        return;
    }
    atomic_fetch_add(&transport->job.announced_by[rank][header.source], 1);
    atomic_fetch_add(&doorbell->announced, 1);
    mpi_link_send(transport->link, rank, message);
    const Bell bell = transport_bell(header.port, header.statement_id);
    doorbell_ring(doorbell, bell_mask(header.is_urgent ? LISTENER_BELL : bell));
}

static void *listen_until_closed(void *argument)
{
    Transport *transport = argument;
    Doorbell *doorbell = transport->doorbell;
    prctl(PR_SET_TIMERSLACK, TIMER_SLACK_NS);
    for (;;) {
        const uint32_t ticket = doorbell_arm(doorbell, bell_mask(LISTENER_BELL));
        if (atomic_load(&transport->is_closing))
            break;
        deliver_in_turn(transport);
        doorbell_wait(doorbell, bell_mask(LISTENER_BELL), ticket, listener_pause_ns(transport));
    }
    return NULL;
}

Status transport_listen(Transport *transport, Port port, MessageHandler *handler, void *context,
                        Error *err)
{
    pthread_mutex_lock(&transport->delivery_lock);
    transport->recipients[port] = (Recipient){handler, context};
    pthread_mutex_unlock(&transport->delivery_lock);
    if (transport->link != NULL && !transport->has_listener) {
        TRY(thread_start("pxq_listener", listen_until_closed, transport, &transport->listener,
                         err));
        transport->has_listener = true;
    }
    return STATUS_OK;
}

void transport_stop_listening(Transport *transport, Port port)
{
    pthread_mutex_lock(&transport->delivery_lock);
    transport->recipients[port] = (Recipient){0};
    pthread_mutex_unlock(&transport->delivery_lock);
}

void transport_on_loss(Transport *transport, LossHandler *handler, void *context)
{
    pthread_mutex_lock(&transport->delivery_lock);
    transport->loss_handler = handler;
    transport->loss_context = context;
    pthread_mutex_unlock(&transport->delivery_lock);
}

static Status join_job(MpiLink **link, JobLayout *job, Watch **watch, Error *err)
{
    time_limit_set(START_SECONDS, "pxq: some rank has not joined the job in three minutes\n",
                   EXIT_FAILURE);
    const Status status = mpi_link_open(link, job, err);
    time_limit_clear();
    TRY(status);
    return watch_start(*link, job, watch, err);
}

Status transport_open(Transport **out, Error *err)
{
    bool is_launched = false;
    MpiLink *link = NULL;
    Watch *watch = NULL;
    JobLayout job = {.size = 1, .host_size = 1};
    TRY(launcher_detect(&is_launched, err));
    if (is_launched)
        TRY(join_job(&link, &job, &watch, err));

    Transport *transport = memory_allocate_zeroed(sizeof(Transport));
    transport->link = link;
    transport->watch = watch;
    transport->job = job;
    transport->has_remote_ranks = job.host_size < job.size;
    transport->delivered_by = memory_allocate_zeroed(job.size * sizeof(atomic_uint_fast64_t));
    transport->is_loss_reported = memory_allocate_zeroed(job.size * sizeof(bool));
    doorbell_init(&transport->lone_doorbell);
    transport->doorbell = is_launched ? job.doorbells[job.rank] : &transport->lone_doorbell;
    pthread_mutex_init(&transport->delivery_lock, NULL);
    *out = transport;
    return STATUS_OK;
}

static void leave_job(Transport *transport, int exit_status)
{
    (void)fflush(NULL);
    if (!watch_finish(transport->watch)) {
        segments_remove();
        _Exit(exit_status);
    }
    time_limit_set(END_SECONDS, "", exit_status);
    mpi_link_close(transport->link);
    time_limit_clear();
}

void transport_close(Transport *transport, int exit_status)
{
    if (transport->has_listener) {
        atomic_store(&transport->is_closing, true);
        doorbell_ring(transport->doorbell, bell_mask(LISTENER_BELL));
        pthread_join(transport->listener, NULL);
    }
    if (transport->link != NULL)
        leave_job(transport, exit_status);
    pthread_mutex_destroy(&transport->delivery_lock);
    memory_free(transport->delivered_by, transport->job.size * sizeof(atomic_uint_fast64_t));
    memory_free(transport->is_loss_reported, transport->job.size * sizeof(bool));
    memory_free(transport, sizeof(Transport));
}

uint32_t transport_rank(const Transport *transport)
{
    return transport->job.rank;
}

bool transport_shares_host(const Transport *transport, uint32_t rank)
{
    return rank == transport->job.rank || transport->job.doorbells[rank] != NULL;
}

uint32_t transport_size(const Transport *transport)
{
    return transport->job.size;
}

bool transport_has_other_hosts(const Transport *transport)
{
    return transport->has_remote_ranks;
}

void transport_set_timeout(Transport *transport, uint64_t timeout_ns)
{
    if (transport->watch != NULL)
        watch_set_timeout(transport->watch, timeout_ns);
}

Status transport_gather_on_host(Transport *transport, Arena *arena, Text own, HostParts *out,
                                Error *err)
{
    if (transport->link != NULL)
        return mpi_link_gather_on_host(transport->link, arena, own, out, err);
    Text *part = ARENA_NEW(arena, Text);
    *part = text_copy(arena, own);
    *out = (HostParts){.count = 1, .ranks = &transport->job.rank, .parts = part};
    return STATUS_OK;
}
