#include "worker/exchange/pairing.h"

#include "common/memory.h"
#include "worker/exchange/all_reduce.h"
#include "worker/exchange/key_sample.h"

/* Collected rows do not spill, and may be wider than the planner thought. */
enum { MOST_COLLECTED_BYTES = 16 << 20, COLLECTED_FRACTION_OF_MEMORY = 32 };

Operator *pairing_partner(const Operator *send)
{
    const Operator *input = send;
    while (input->parent->node->kind != PLAN_JOIN)
        input = input->parent;
    Operator *partner = input->parent->inputs[1 - input->turn];
    while (partner->node->kind != PLAN_SEND)
        partner = partner->inputs[0];
    return partner;
}

static void merge_censuses(void *into, const void *other)
{
    for (size_t input = 0; input < 2; input++)
        key_census_merge((KeyCensus *)into + input, (const KeyCensus *)other + input);
}

static Status agree_on_heavy_keys(Pairing *pairing, Operator *build, Server *server, Error *err)
{
    const Operator *sends[] = {build, pairing_partner(build)};
    KeyCensus censuses[2];
    SampledInput inputs[2];
    for (size_t input = 0; input < 2; input++) {
        const PlanNode *node = sends[input]->node;
        censuses[input] = key_sample_take(sends[input], server);
        inputs[input] = (SampledInput){&censuses[input], node->estimated_rows,
                                       node->send.adaptation.spreads_heavy_keys};
    }
    TRY(all_reduce(build, server, censuses, sizeof censuses, merge_censuses, err));
    pairing->heavy_keys =
        heavy_keys_choose(&server->arena, inputs, operator_workers(build).worker_count);
    return STATUS_OK;
}

Status pairing_find_heavy_keys(Pairing *pairing, Operator *send, Server *server, Error *err)
{
    if (!send->node->send.adaptation.spreads_heavy_keys &&
        !pairing_partner(send)->node->send.adaptation.spreads_heavy_keys)
        return STATUS_OK;
    if (server->index == 0)
        TRY(agree_on_heavy_keys(pairing, send, server, err));
    return operator_barrier(send, server, err);
}

static bool may_broadcast(const Operator *send, uint64_t row_count, uint64_t bytes)
{
    return row_count <= send->node->send.adaptation.broadcast_rows && bytes <= MOST_COLLECTED_BYTES;
}

bool pairing_collect(Pairing *pairing, const Operator *send, size_t row_count, size_t bytes)
{
    const size_t all_rows = atomic_fetch_add(&pairing->collected_rows, row_count) + row_count;
    const size_t all_bytes = atomic_fetch_add(&pairing->collected_bytes, bytes) + bytes;
    if (!may_broadcast(send, all_rows, all_bytes) ||
        all_bytes > memory_limit() / COLLECTED_FRACTION_OF_MEMORY)
        pairing->has_hashed_rows = true;
    return !pairing->has_hashed_rows;
}

typedef struct Collected {
    uint64_t rows, bytes, hashing_workers;
} Collected;

static void add_collected(void *into, const void *other)
{
    Collected *total = into;
    const Collected *part = other;
    total->rows += part->rows;
    total->bytes += part->bytes;
    total->hashing_workers += part->hashing_workers;
}

Status pairing_choose_broadcast(Pairing *pairing, Operator *send, Server *server, Error *err)
{
    TRY(operator_barrier(send, server, err));
    if (server->index == 0) {
        Collected total = {pairing->collected_rows, pairing->collected_bytes,
                           pairing->has_hashed_rows};
        TRY(all_reduce(send, server, &total, sizeof total, add_collected, err));
        pairing->is_broadcast =
            total.hashing_workers == 0 && may_broadcast(send, total.rows, total.bytes);
    }
    return operator_barrier(send, server, err);
}

const char *pairing_method(const Pairing *pairing, const Operator *send)
{
    const bool is_probe = send->node->send.adaptation.role == PAIR_PROBE;
    if (pairing->is_broadcast)
        return is_probe ? "local" : "broadcast";
    if (pairing->heavy_keys == NULL)
        return "hash";
    return heavy_keys_spread_input(pairing->heavy_keys, is_probe) ? "hash, heavy keys spread"
                                                                  : "hash, heavy keys copied";
}
