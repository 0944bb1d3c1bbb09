#include "proto/transport/message.h"

#include "common/memory.h"

static_assert(offsetof(Message, body) == offsetof(Message, header) + sizeof(MessageHeader),
              "header and body cross as one run of bytes");
static_assert(offsetof(Message, body) % 16 == 0, "vectors are read in place");

static SharedTally tally;

Tally message_tally(void)
{
    return tally_read(&tally);
}

Message *message_create(MessageHeader header, size_t length)
{
    Message *message = memory_allocate(sizeof(Message) + length);
    tally_allocate(&tally);
    message->next = NULL;
    message->length = length;
    atomic_init(&message->references, 1);
    message->header = header;
    return message;
}

Message *message_retain(Message *message)
{
    atomic_fetch_add(&message->references, 1);
    return message;
}

void message_release(Message *message)
{
    if (message == NULL || atomic_fetch_sub(&message->references, 1) > 1)
        return;
    tally_free(&tally);
    memory_free(message, sizeof(Message) + message->length);
}

Status message_check_length(size_t length, const char *what, Error *err)
{
    if (length > MESSAGE_MAX_BYTES)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "%s takes %zu bytes, but a message holds at most 2 GB", what, length);
    return STATUS_OK;
}

void message_fill_refusal(uint32_t rank, const char *what, Error *err)
{
    error_fill(err, 0, SQLSTATE_INTERNAL_ERROR, "rank %u sent a malformed %s", rank, what);
    error_fill_hint(err, "Check that every rank runs the same build of pxq.");
}

void message_queue_push(MessageQueue *queue, Message *message)
{
    message->next = NULL;
    if (queue->first == NULL)
        queue->first = message;
    else
        queue->last->next = message;
    queue->last = message;
}

Message *message_queue_pop(MessageQueue *queue)
{
    Message *message = queue->first;
    if (message != NULL)
        queue->first = message->next;
    return message;
}

void message_queue_clear(MessageQueue *queue)
{
    while (queue->first != NULL)
        message_release(message_queue_pop(queue));
}
