#include "proto/node_state.h"

#include "proto/protobuf.h"
#include "proto/server_codec.h"

static Wire__Tally *encode_tally(Arena *arena, Tally tally)
{
    Wire__Tally *wire = protobuf_new(arena, &wire__tally__descriptor);
    wire->allocated = tally.allocated;
    wire->current = tally.current;
    wire->high_water = tally.high_water;
    return wire;
}

static Tally decode_tally(const Wire__Tally *wire)
{
    return (Tally){wire->allocated, wire->current, wire->high_water};
}

static Wire__Pool *encode_pool(Arena *arena, const PoolSnapshot *pool)
{
    Wire__Pool *wire = protobuf_new(arena, &wire__pool__descriptor);
    wire->n_servers = pool->servers.count;
    wire->servers = protobuf_new_list(arena, &wire__server_status__descriptor, wire->n_servers);
    for (size_t index = 0; index < wire->n_servers; index++) {
        wire->servers[index]->process = pool->servers.items[index].process;
        wire->servers[index]->thread_id = pool->servers.items[index].thread_id;
        wire->servers[index]->is_in_use = pool->servers.items[index].is_in_use;
    }
    wire->started = pool->started;
    wire->shut_down = pool->shut_down;
    wire->in_use = pool->in_use;
    wire->high_water = pool->high_water;
    wire->sessions = pool->sessions;
    wire->idle = wait_counter_encode(arena, WAIT_IDLE_SERVER, pool->idle);
    return wire;
}

static PoolSnapshot decode_pool(Arena *arena, const Wire__Pool *wire)
{
    PoolSnapshot pool = {.started = wire->started,
                         .shut_down = wire->shut_down,
                         .in_use = wire->in_use,
                         .high_water = wire->high_water,
                         .sessions = wire->sessions,
                         .idle = wait_counter_decode(wire->idle)};
    for (size_t index = 0; index < wire->n_servers; index++) {
        const Wire__ServerStatus *server = wire->servers[index];
        LIST_APPEND(arena, &pool.servers,
                    (ServerStatus){server->process, server->thread_id, server->is_in_use});
    }
    return pool;
}

static Wire__CacheStatistics **encode_cache(Arena *arena, const CacheStatisticsList *cache)
{
    Wire__CacheStatistics **wire =
        protobuf_new_list(arena, &wire__cache_statistics__descriptor, cache->count);
    for (size_t index = 0; index < cache->count; index++) {
        const CacheStatistics *table = &cache->items[index];
        wire[index]->table_id = table->table_id;
        wire[index]->statement_count = table->statement_count;
        wire[index]->cached_extents = table->cached_extents;
        wire[index]->cached_bytes = table->cached_bytes;
        wire[index]->disk_bytes = table->disk_bytes;
        wire[index]->direct_bytes = table->direct_bytes;
    }
    return wire;
}

static CacheStatisticsList decode_cache(Arena *arena, const Wire__NodeState *wire)
{
    CacheStatisticsList cache = {0};
    for (size_t index = 0; index < wire->n_cache; index++) {
        const Wire__CacheStatistics *table = wire->cache[index];
        LIST_APPEND(arena, &cache,
                    (CacheStatistics){.table_id = table->table_id,
                                      .statement_count = table->statement_count,
                                      .cached_extents = table->cached_extents,
                                      .cached_bytes = table->cached_bytes,
                                      .disk_bytes = table->disk_bytes,
                                      .direct_bytes = table->direct_bytes});
    }
    return cache;
}

Message *node_state_encode(MessageHeader header, const NodeState *state)
{
    Arena arena = {0};
    Wire__NodeState wire = WIRE__NODE_STATE__INIT;
    wire.pid = state->pid;
    wire.pool = encode_pool(&arena, &state->pool);
    wire.memory_chunks = encode_tally(&arena, state->memory_chunks);
    wire.buffers = encode_tally(&arena, state->buffers);
    wire.n_running = state->running.count;
    wire.running = servers_encode(&arena, &state->running);
    wire.n_cache = state->cache.count;
    wire.cache = encode_cache(&arena, &state->cache);
    Message *message = protobuf_pack(header, &wire.base);
    arena_destroy(&arena);
    return message;
}

Status node_state_decode(Arena *arena, const Message *message, NodeState *out, Error *err)
{
    const uint32_t rank = message->header.source;
    const Wire__NodeState *wire =
        protobuf_unpack(arena, &wire__node_state__descriptor, message_text(message));
    if (wire == NULL)
        return message_refuse(rank, "account of its state", err);
    *out = (NodeState){.rank = rank,
                       .pid = wire->pid,
                       .pool = decode_pool(arena, wire->pool),
                       .memory_chunks = decode_tally(wire->memory_chunks),
                       .buffers = decode_tally(wire->buffers),
                       .cache = decode_cache(arena, wire)};
    return servers_decode(arena, wire->running, wire->n_running, rank, &out->running, err);
}
