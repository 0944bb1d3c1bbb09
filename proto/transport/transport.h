/* transport.h: messages between the ranks of the job. Thread-safe.
 *
 * Sending never blocks, and messages from one rank to another arrive in order. Each goes to the
 * handler of its port: on the sender's thread if the rank is its own, which involves no MPI, and
 * otherwise on whichever thread polls. Busy threads poll between batches, sleeping threads poll
 * when their doorbell rings, and a listener thread looks after an idle rank.
 *
 * A rank that dies or cannot be reached is lost (watch.h). From then on, messages to it and from it
 * are dropped. */
#pragma once
#include "common/error.h"
#include "common/text.h"
#include "proto/transport/message.h"

typedef struct Transport Transport;

/* Joins the job if a launcher started this process, and is otherwise the one rank of a job that
 * needs no MPI. Call it once, before any thread starts. */
MUST_CHECK Status transport_open(Transport **out, Error *err);
/* Every rank calls it, once nothing else uses the transport. MPI cannot be ended once a rank is
 * lost, so then the process exits here, with `exit_status`. */
void transport_close(Transport *transport, int exit_status);

uint32_t transport_rank(const Transport *transport);
uint32_t transport_size(const Transport *transport);
bool transport_has_other_hosts(const Transport *transport);
bool transport_shares_host(const Transport *transport, uint32_t rank);

/* The silence after which a rank of another host is lost. Every rank gives the same. */
void transport_set_timeout(Transport *transport, uint64_t timeout_ns);

/* The ranks on this host, in rising order, each with the bytes that it gave. */
typedef struct HostParts {
    size_t count;
    const uint32_t *ranks;
    const Text *parts;
} HostParts;

/* For start-up: every rank calls it before transport_listen, and it blocks. */
MUST_CHECK Status transport_gather_on_host(Transport *transport, Arena *arena, Text own,
                                           HostParts *out, Error *err);

/* Takes the message. It may send, but must not poll or sleep. */
typedef void MessageHandler(void *context, Message *message);
/* Nothing is delivered before the first call; after it, a port without a handler drops messages. */
MUST_CHECK Status transport_listen(Transport *transport, Port port, MessageHandler *handler,
                                   void *context, Error *err);
void transport_stop_listening(Transport *transport, Port port);

/* Is told once of each lost rank, after that rank's last message, under a MessageHandler's rules.
 */
typedef void LossHandler(void *context, uint32_t rank);
/* NULL removes it. It also hears of the losses that no handler has been told of. */
void transport_on_loss(Transport *transport, LossHandler *handler, void *context);

/* Takes one reference to the message. Hold no lock that the port's handler takes. */
void transport_send(Transport *transport, uint32_t rank, Message *message);

/* Delivers what has arrived. It costs a few loads if nothing has. */
void transport_poll(Transport *transport);

/* What the threads of one port and statement sleep on. Statements may share a bell, which costs
 * only an early wake-up. Delivering a message rings its bell. */
typedef uint32_t Bell;

Bell transport_bell(Port port, uint64_t statement_id);
/* How often the bell has rung. Take it before testing the condition that you wait for. */
uint64_t transport_epoch(const Transport *transport, Bell bell);
/* Delivers messages until the bell's epoch is no longer `epoch`. It may return early. */
void transport_sleep(Transport *transport, Bell bell, uint64_t epoch);
/* Async-signal-safe, and no system call unless somebody sleeps. */
void transport_ring(Transport *transport, Bell bell);
/* Rings every bell of the port. Async-signal-safe. */
void transport_ring_port(Transport *transport, Port port);
