/* A worker starts with its own text, and in each round learns as many more as it has, from the
 * worker that many places after it. A part is texts, each after its length, padded to 16 bytes. */
#include "worker/exchange/all_gather.h"

#include "worker/exchange/parts.h"

enum { ALIGNMENT = 16 };

/* The texts of `count` workers from `first` on, going round. */
typedef struct Stretch {
    Text *texts; /* by worker */
    size_t worker_count, first, count;
} Stretch;

static Text *text_at(Stretch stretch, size_t step)
{
    return &stretch.texts[(stretch.first + step) % stretch.worker_count];
}

static size_t framed_length(size_t length)
{
    return ALIGNMENT + (length + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static Status send_stretch(const Operator *op, size_t worker, Stretch stretch, Error *err)
{
    size_t length = 0;
    for (size_t step = 0; step < stretch.count; step++)
        length += framed_length(text_at(stretch, step)->length);
    TRY(message_check_length(length, "what the workers share with each other", err));
    Message *part = part_create(op, length);
    char *next = memset(part->body, 0, length);
    for (size_t step = 0; step < stretch.count; step++) {
        const Text text = *text_at(stretch, step);
        memcpy(next, &text.length, sizeof text.length);
        memcpy(next + ALIGNMENT, text.bytes, text.length);
        next += framed_length(text.length);
    }
    part_send(op, worker, part);
    return STATUS_OK;
}

static Status receive_stretch(Operator *op, Server *server, Stretch stretch, Error *err)
{
    Message *part = NULL;
    TRY(part_await(op, server, stretch.first, &part, err));
    Text rest = message_text(part);
    for (size_t step = 0; step < stretch.count; step++) {
        size_t length = SIZE_MAX;
        if (rest.length >= ALIGNMENT)
            memcpy(&length, rest.bytes, sizeof length);
        if (length > rest.length || framed_length(length) > rest.length)
            return part_refuse(part, "share of a gathering", err);
        *text_at(stretch, step) = text_copy(&server->arena, (Text){rest.bytes + ALIGNMENT, length});
        rest = (Text){rest.bytes + framed_length(length), rest.length - framed_length(length)};
    }
    message_release(part);
    return STATUS_OK;
}

Status all_gather(Operator *op, Server *server, Text own, const Text **parts, Error *err)
{
    const ScanReaders workers = operator_workers(op);
    const size_t count = workers.worker_count;
    const size_t place = count == 1 ? 0 : workers.own_index;
    Text *texts = ARENA_ARRAY(&server->arena, Text, count);
    texts[place] = text_copy(&server->arena, own);
    for (size_t known = 1; known < count; known *= 2) {
        Stretch stretch = {texts, count, place, MIN(known, count - known)};
        TRY(send_stretch(op, (place + count - known) % count, stretch, err));
        stretch.first = (place + known) % count;
        TRY(receive_stretch(op, server, stretch, err));
    }
    *parts = texts;
    return STATUS_OK;
}
