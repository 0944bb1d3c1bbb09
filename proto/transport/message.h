/* message.h: a block of bytes on its way to a rank. It is counted by reference, so that a
 * broadcast is encoded once. Nobody changes a message that has been sent. */
#pragma once
#include "common/error.h"
#include "common/tally.h"
#include "common/text.h"

#include <stdatomic.h>

/* Rank 0 has both; the other ranks have only the worker's. */
typedef enum { PORT_WORKER, PORT_COORDINATOR, PORT_COUNT } Port;

/* Every rank runs the same program, so this crosses as it lies. */
typedef struct MessageHeader {
    uint64_t statement_id; /* 0 if it belongs to no statement */
    uint32_t source;       /* the sender's rank */
    uint32_t subject;      /* a queue or a plan node, as the kind says */
    uint64_t amount;       /* as the kind says */
    uint8_t port, kind;
    bool is_urgent; /* is delivered even if no thread of the statement is there to want it */
    uint8_t unused[5];
} MessageHeader;

typedef struct Message Message;
struct Message {
    Message *next; /* for the receiver's use */
    size_t length; /* of the body */
    atomic_size_t references;
    _Alignas(16) MessageHeader header;
    char body[]; /* aligned and padded as memory.h's blocks are */
};

/* MPI counts bytes in an int. */
#define MESSAGE_MAX_BYTES ((size_t)INT32_MAX - sizeof(MessageHeader))

/* With one reference and an uninitialised body. */
RETURNS_NONNULL Message *message_create(MessageHeader header, size_t length);
RETURNS_NONNULL Message *message_retain(Message *message);
void message_release(Message *message); /* NULL is allowed */
/* Of this process's messages. */
Tally message_tally(void);

static inline Text message_text(const Message *message)
{
    return (Text){message->body, message->length};
}

/* Fails if `what` is too long to be a message's body. */
MUST_CHECK Status message_check_length(size_t length, const char *what, Error *err);

/* Sets the error for bytes from `rank` that make no sense as `what`, and yields STATUS_FAILED. */
#define message_refuse(rank, what, err) (message_fill_refusal(rank, what, err), STATUS_FAILED)
void message_fill_refusal(uint32_t rank, const char *what, Error *err);

/* First in, first out. A zeroed queue is empty. */
typedef struct MessageQueue {
    Message *first, *last;
} MessageQueue;

void message_queue_push(MessageQueue *queue, Message *message);
/* NULL if the queue is empty. */
Message *message_queue_pop(MessageQueue *queue);
/* Releases every message. */
void message_queue_clear(MessageQueue *queue);
