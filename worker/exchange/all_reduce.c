/* The core is the largest power of two of the workers. In each round, those whose places differ in
 * one bit swap what they have. A worker beyond the core has a stand-in there. */
#include "worker/exchange/all_reduce.h"

#include "common/kernels/bitmap.h"
#include "common/kernels/movement.h"
#include "worker/exchange/parts.h"

enum {
    WORD_BITS = 64,
    /* Halving fewer words saves less than its further message costs. */
    FEWEST_HALVED_WORDS = 2048
};

/* A run of a value's bytes or of a bitmap's words. */
typedef struct Span {
    void *start;
    size_t count;
} Span;

typedef struct Reduction {
    Operator *op;
    Server *server;
    size_t place;
    Merger *merge; /* NULL for a bitmap */
} Reduction;

/* A bitmap with few bits set goes as their numbers, which its shorter length tells. */
static void send_words(const Operator *op, size_t worker, const uint64_t *words, size_t word_count)
{
    const size_t set_count = bitmap_kernels()->count(words, word_count, NULL);
    if (set_count >= word_count) {
        part_send_bytes(op, worker, words, word_count * sizeof *words);
        return;
    }
    Message *part = part_create(op, set_count * sizeof(uint32_t));
    uint32_t *next = (uint32_t *)part->body;
    for (size_t word = 0; word < word_count; word++)
        for (uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
            *next++ = (uint32_t)(word * WORD_BITS + (size_t)__builtin_ctzll(bits));
    part_send(op, worker, part);
}

static bool merge_words(uint64_t *words, size_t word_count, Text part)
{
    if (part.length == word_count * sizeof *words) {
        movement_kernels()->or_marks((uint8_t *)words, (const uint8_t *)part.bytes, part.length);
        return true;
    }
    const uint32_t *bits = (const uint32_t *)part.bytes;
    for (size_t index = 0; index < part.length / sizeof *bits; index++) {
        if (bits[index] / WORD_BITS >= word_count)
            return false;
        words[bits[index] / WORD_BITS] |= UINT64_C(1) << bits[index] % WORD_BITS;
    }
    return true;
}

static void send_span(const Reduction *reduction, size_t worker, Span span)
{
    if (reduction->merge == NULL)
        send_words(reduction->op, worker, span.start, span.count);
    else
        part_send_bytes(reduction->op, worker, span.start, span.count);
}

static Status merge_span(const Reduction *reduction, size_t worker, Span span, Error *err)
{
    Message *part = NULL;
    TRY(part_await(reduction->op, reduction->server, worker, &part, err));
    const bool is_sound = reduction->merge == NULL
                              ? merge_words(span.start, span.count, message_text(part))
                              : part->length == span.count;
    if (!is_sound)
        return part_refuse(part, "value to merge", err);
    if (reduction->merge != NULL)
        reduction->merge(span.start, part->body);
    message_release(part);
    return STATUS_OK;
}

/* Runs the rounds from the bit `distance` down. Partners with a long bitmap each see to one half of
 * it, and swap the merged halves afterwards. */
static Status run_rounds(const Reduction *reduction, Span span, size_t distance, Error *err)
{
    if (distance == 0)
        return STATUS_OK;
    const size_t partner = reduction->place ^ distance;
    const bool is_halved =
        reduction->merge == NULL && distance > 1 && span.count >= FEWEST_HALVED_WORDS;
    Span own = span;
    Span other = span;
    if (is_halved) {
        const size_t half = span.count / 2;
        const Span halves[] = {{span.start, half},
                               {(uint64_t *)span.start + half, span.count - half}};
        own = halves[reduction->place > partner];
        other = halves[reduction->place < partner];
    }
    send_span(reduction, partner, other);
    TRY(merge_span(reduction, partner, own, err));
    TRY(run_rounds(reduction, own, distance / 2, err));
    if (!is_halved)
        return STATUS_OK;
    send_span(reduction, partner, own);
    return merge_span(reduction, partner, other, err);
}

static Status reduce_through_stand_in(const Reduction *reduction, size_t stand_in, Span span,
                                      Error *err)
{
    send_span(reduction, stand_in, span);
    if (reduction->merge == NULL)
        return merge_span(reduction, stand_in, span, err);
    Message *result = NULL;
    TRY(part_await(reduction->op, reduction->server, stand_in, &result, err));
    if (result->length != span.count)
        return part_refuse(result, "merged value", err);
    memcpy(span.start, result->body, span.count);
    message_release(result);
    return STATUS_OK;
}

static Status reduce(Operator *op, Server *server, Span span, Merger *merge, Error *err)
{
    const ScanReaders workers = operator_workers(op);
    if (workers.worker_count == 1)
        return STATUS_OK;
    const Reduction reduction = {op, server, workers.own_index, merge};
    size_t core = 1;
    while (2 * core <= workers.worker_count)
        core *= 2;
    if (reduction.place >= core)
        return reduce_through_stand_in(&reduction, reduction.place - core, span, err);
    const size_t outsider = reduction.place + core;
    if (outsider < workers.worker_count)
        TRY(merge_span(&reduction, outsider, span, err));
    TRY(run_rounds(&reduction, span, core / 2, err));
    if (outsider < workers.worker_count)
        send_span(&reduction, outsider, span);
    return STATUS_OK;
}

Status all_reduce(Operator *op, Server *server, void *value, size_t bytes, Merger *merge,
                  Error *err)
{
    return reduce(op, server, (Span){value, bytes}, merge, err);
}

static void add(void *into, const void *other)
{
    *(uint64_t *)into += *(const uint64_t *)other;
}

Status all_reduce_sum(Operator *op, Server *server, uint64_t *value, Error *err)
{
    return all_reduce(op, server, value, sizeof *value, add, err);
}

Status all_reduce_bitmap(Operator *op, Server *server, uint64_t *words, size_t word_count,
                         Error *err)
{
    return reduce(op, server, (Span){words, word_count}, NULL, err);
}

/* An amount on its way: the places that it has still to travel. */
typedef struct Remittance {
    uint64_t distance, amount;
} Remittance;

/* Sends `step` places on the amounts whose distance has that bit. Zeros are left out. */
static void pass_amounts_on(Operator *op, Server *server, uint64_t *by_distance, size_t step)
{
    const ScanReaders workers = operator_workers(op);
    Remittance *passed = ARENA_ARRAY(&server->arena, Remittance, workers.worker_count);
    size_t count = 0;
    for (size_t distance = step; distance < workers.worker_count; distance += 2 * step)
        if (by_distance[distance] > 0)
            passed[count++] = (Remittance){distance - step, by_distance[distance]};
    part_send_bytes(op, (workers.own_index + step) % workers.worker_count, passed,
                    count * sizeof *passed);
}

Status all_reduce_to_each(Operator *op, Server *server, const uint64_t *amounts,
                          uint64_t *own_total, Error *err)
{
    const ScanReaders workers = operator_workers(op);
    const size_t count = workers.worker_count;
    uint64_t *by_distance = ARENA_ARRAY(&server->arena, uint64_t, count);
    for (size_t distance = 0; distance < count; distance++)
        by_distance[distance] = amounts[(workers.own_index + distance) % count];
    for (size_t step = 1; step < count; step *= 2) {
        pass_amounts_on(op, server, by_distance, step);
        Message *part = NULL;
        TRY(part_await(op, server, (workers.own_index + count - step) % count, &part, err));
        const Remittance *arrived = (const Remittance *)part->body;
        for (size_t index = 0; index < part->length / sizeof *arrived; index++) {
            if (arrived[index].distance >= count)
                return part_refuse(part, "count of messages", err);
            by_distance[arrived[index].distance] += arrived[index].amount;
        }
        message_release(part);
    }
    *own_total = by_distance[0];
    return STATUS_OK;
}
