#include "proto/server_codec.h"

#include "proto/plan.h"
#include "proto/protobuf.h"

enum { PROGRESS_FIELDS = sizeof(StepProgress) / sizeof(uint64_t) };

Wire__WaitCounter *wait_counter_encode(Arena *arena, WaitEvent event, WaitCounter counter)
{
    Wire__WaitCounter *wire = protobuf_new(arena, &wire__wait_counter__descriptor);
    wire->event = event;
    wire->waits = counter.waits;
    wire->time_ns = counter.time_ns;
    wire->longest_ns = counter.longest_ns;
    return wire;
}

WaitCounter wait_counter_decode(const Wire__WaitCounter *wire)
{
    return (WaitCounter){wire->waits, wire->time_ns, wire->longest_ns};
}

static void encode_waits(Arena *arena, const WaitProfile *waits, Wire__ServerStatistics *wire)
{
    wire->waits = ARENA_ARRAY(arena, Wire__WaitCounter *, WAIT_EVENT_COUNT);
    for (WaitEvent event = 0; event < WAIT_EVENT_COUNT; event++)
        if (waits->events[event].waits > 0)
            wire->waits[wire->n_waits++] = wait_counter_encode(arena, event, waits->events[event]);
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
        wire->n_progress = server->node_count * PROGRESS_FIELDS;
        wire->progress = (uint64_t *)server->progress;
        wire->start_ns = server->timeline.start_ns;
        wire->slice_ns = server->timeline.slice_ns;
        wire->slices = (ProtobufCBinaryData){server->timeline.slice_count * sizeof(TimeSlice),
                                             (uint8_t *)server->timeline.slices};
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
        out->waits.events[counter->event] = wait_counter_decode(counter);
    }
    return true;
}

static Timeline decode_timeline(const Wire__ServerStatistics *wire)
{
    return (Timeline){.start_ns = wire->start_ns,
                      .slice_ns = wire->slice_ns,
                      .slices = (TimeSlice *)wire->slices.data,
                      .slice_count = wire->slices.len / sizeof(TimeSlice)};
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
                                   .timeline = decode_timeline(wire[index]),
                                   .progress = (StepProgress *)wire[index]->progress,
                                   .node_count = wire[index]->n_progress / PROGRESS_FIELDS};
        if (server.team >= TEAM_COUNT || !decode_usage(wire[index], &server.usage))
            return message_refuse(rank, "account of its servers", err);
        LIST_APPEND(arena, out, server);
    }
    return STATUS_OK;
}
