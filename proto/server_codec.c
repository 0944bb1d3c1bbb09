#include "proto/server_codec.h"

#include "proto/plan.h"
#include "proto/protobuf.h"

static void encode_waits(Arena *arena, const WaitProfile *waits, Wire__ServerStatistics *wire)
{
    wire->waits = ARENA_ARRAY(arena, Wire__WaitCounter *, WAIT_EVENT_COUNT);
    for (uint32_t event = 0; event < WAIT_EVENT_COUNT; event++) {
        const WaitCounter *counter = &waits->events[event];
        if (counter->waits == 0)
            continue;
        Wire__WaitCounter *added = protobuf_new(arena, &wire__wait_counter__descriptor);
        added->event = event;
        added->waits = counter->waits;
        added->time_ns = counter->time_ns;
        added->longest_ns = counter->longest_ns;
        wire->waits[wire->n_waits++] = added;
    }
}

Wire__ServerStatistics **servers_encode(Arena *arena, const ServerStatisticsList *servers)
{
    Wire__ServerStatistics **list =
        protobuf_new_list(arena, &wire__server_statistics__descriptor, servers->count);
    for (size_t index = 0; index < servers->count; index++) {
        ServerStatistics *server = &servers->items[index];
        Wire__ServerStatistics *wire = list[index];
        wire->statement_id = server->statement_id;
        wire->process = server->process;
        wire->team = server->team;
        wire->number = server->number;
        wire->elapsed_ns = server->usage.elapsed_ns;
        wire->cpu_ns = server->usage.cpu_ns;
        wire->n_messages = MESSAGE_COUNTER_COUNT;
        wire->messages = server->usage.messages;
        wire->has_event = server->usage.is_waiting;
        wire->event = server->usage.event;
        wire->waited_ns = server->usage.waited_ns;
        wire->n_progress = server->node_count;
        wire->progress = server->progress;
        encode_waits(arena, &server->usage.waits, wire);
    }
    return list;
}

static bool decode_usage(const Wire__ServerStatistics *wire, ServerUsage *out)
{
    if (wire->n_messages != MESSAGE_COUNTER_COUNT || wire->event >= WAIT_EVENT_COUNT)
        return false;
    *out = (ServerUsage){.elapsed_ns = wire->elapsed_ns,
                         .cpu_ns = wire->cpu_ns,
                         .is_waiting = wire->has_event,
                         .event = wire->event,
                         .waited_ns = wire->waited_ns};
    memcpy(out->messages, wire->messages, sizeof out->messages);
    for (size_t index = 0; index < wire->n_waits; index++) {
        const Wire__WaitCounter *counter = wire->waits[index];
        if (counter->event >= WAIT_EVENT_COUNT)
            return false;
        out->waits.events[counter->event] =
            (WaitCounter){counter->waits, counter->time_ns, counter->longest_ns};
    }
    return true;
}

Status servers_decode(Arena *arena, Wire__ServerStatistics *const *wire, size_t count,
                      uint32_t rank, ServerStatisticsList *out, Error *err)
{
    for (size_t index = 0; index < count; index++) {
        ServerStatistics server = {.statement_id = wire[index]->statement_id,
                                   .rank = rank,
                                   .process = wire[index]->process,
                                   .team = wire[index]->team,
                                   .number = wire[index]->number,
                                   .progress = wire[index]->progress,
                                   .node_count = wire[index]->n_progress};
        if (server.team >= TEAM_COUNT || !decode_usage(wire[index], &server.usage))
            return message_refuse(rank, "account of its servers", err);
        LIST_APPEND(arena, out, server);
    }
    return STATUS_OK;
}
