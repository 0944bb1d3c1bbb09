#include "coordinator/px/mailbox.h"

#include "proto/control.h"

void mailroom_init(Mailroom *room, Transport *transport)
{
    *room = (Mailroom){.transport = transport, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void mailroom_destroy(Mailroom *room)
{
    message_queue_clear(&room->losses);
    pthread_mutex_destroy(&room->lock);
}

void mailroom_sort(void *context, Message *message)
{
    Mailroom *room = context;
    pthread_mutex_lock(&room->lock);
    Mailbox *mailbox = room->mailboxes;
    while (mailbox != NULL && mailbox->statement_id != message->header.statement_id)
        mailbox = mailbox->next;
    if (mailbox != NULL)
        message_queue_push(&mailbox->messages, message);
    else
        message_release(message);
    pthread_mutex_unlock(&room->lock);
}

static void add_loss(MessageQueue *queue, uint32_t rank)
{
    message_queue_push(queue, message_create(control_header(MESSAGE_NODE_LOST, rank, 0), 0));
}

void mailroom_announce_loss(Mailroom *room, uint32_t rank)
{
    pthread_mutex_lock(&room->lock);
    add_loss(&room->losses, rank);
    for (Mailbox *mailbox = room->mailboxes; mailbox != NULL; mailbox = mailbox->next)
        add_loss(&mailbox->messages, rank);
    pthread_mutex_unlock(&room->lock);
    transport_ring_port(room->transport, PORT_COORDINATOR);
}

void mailbox_open(Mailbox *mailbox, Mailroom *room, uint64_t statement_id)
{
    pthread_mutex_lock(&room->lock);
    *mailbox = (Mailbox){.room = room, .next = room->mailboxes, .statement_id = statement_id};
    room->mailboxes = mailbox;
    for (const Message *loss = room->losses.first; loss != NULL; loss = loss->next)
        add_loss(&mailbox->messages, loss->header.source);
    pthread_mutex_unlock(&room->lock);
}

void mailbox_close(Mailbox *mailbox)
{
    Mailroom *room = mailbox->room;
    pthread_mutex_lock(&room->lock);
    Mailbox **link = &room->mailboxes;
    while (*link != mailbox)
        link = &(*link)->next;
    *link = mailbox->next;
    pthread_mutex_unlock(&room->lock);
    message_queue_clear(&mailbox->messages);
}

Message *mailbox_take(Mailbox *mailbox)
{
    Mailroom *room = mailbox->room;
    transport_poll(room->transport);
    pthread_mutex_lock(&room->lock);
    Message *message = message_queue_pop(&mailbox->messages);
    pthread_mutex_unlock(&room->lock);
    return message;
}

static Bell bell_of(const Mailbox *mailbox)
{
    return transport_bell(PORT_COORDINATOR, mailbox->statement_id);
}

uint64_t mailbox_epoch(const Mailbox *mailbox)
{
    return transport_epoch(mailbox->room->transport, bell_of(mailbox));
}

void mailbox_sleep(const Mailbox *mailbox, uint64_t epoch)
{
    transport_sleep(mailbox->room->transport, bell_of(mailbox), epoch);
}

Message *mailbox_await(Mailbox *mailbox)
{
    for (;;) {
        const uint64_t epoch = mailbox_epoch(mailbox);
        Message *message = mailbox_take(mailbox);
        if (message != NULL)
            return message;
        mailbox_sleep(mailbox, epoch);
    }
}
