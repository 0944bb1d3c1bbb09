/* mailbox.h: where the workers' replies wait for the coordinator's thread that wants them.
 * A Mailroom is thread-safe, and each Mailbox belongs to one thread. */
#pragma once
#include "proto/transport/transport.h"

#include <pthread.h>

/* For the replies of one statement or question. */
typedef struct Mailbox Mailbox;

typedef struct Mailroom {
    Transport *transport;
    pthread_mutex_t lock; /* over the rest, and every mailbox's messages */
    Mailbox *mailboxes;
    MessageQueue losses; /* a MESSAGE_NODE_LOST for each lost rank */
} Mailroom;

struct Mailbox {
    Mailroom *room;
    Mailbox *next;
    uint64_t statement_id;
    MessageQueue messages;
};

void mailroom_init(Mailroom *room, Transport *transport);
void mailroom_destroy(Mailroom *room);
/* Takes a Mailroom. A message that no open mailbox wants is dropped. */
MessageHandler mailroom_sort;
/* Every mailbox, open now or later, gets a MESSAGE_NODE_LOST whose source is the rank. */
void mailroom_announce_loss(Mailroom *room, uint32_t rank);

void mailbox_open(Mailbox *mailbox, Mailroom *room, uint64_t statement_id);
void mailbox_close(Mailbox *mailbox);

/* The caller releases the message, which is NULL if none has come. */
Message *mailbox_take(Mailbox *mailbox);
/* As transport_epoch and transport_sleep. */
uint64_t mailbox_epoch(const Mailbox *mailbox);
void mailbox_sleep(const Mailbox *mailbox, uint64_t epoch);
RETURNS_NONNULL Message *mailbox_await(Mailbox *mailbox);
