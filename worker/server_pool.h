/* server_pool.h: the threads that run statements. They start on demand and retire when idle.
 * Servers are named pxq_p000 and so on, and pinned; the coordinator's executors are neither
 * counted among them nor pinned. Thread-safe. */
#pragma once
#include "proto/control.h"
#include "proto/node_state.h"
#include "worker/topology.h"

typedef struct ServerPool ServerPool;
typedef struct PoolThread PoolThread;

RETURNS_NONNULL ServerPool *server_pool_create(const Topology *topology);
/* Every thread must have been released. */
void server_pool_destroy(ServerPool *pool);

/* Starts the minimum; a server that cannot start is left to the statement that needs it. Idle
 * servers above the maximum retire at once, but it is the coordinator that keeps statements under
 * it. Until the first call, no thread retires. */
void server_pool_set_limits(ServerPool *pool, PoolLimits limits);

/* Reserves the lowest free servers, set after set, or none. Each set is spread over the least
 * loaded CPUs, and server i of every set shares one. */
MUST_CHECK Status server_pool_reserve(ServerPool *pool, size_t set_count, size_t set_size,
                                      PoolThread **out, Error *err);
MUST_CHECK Status server_pool_reserve_executor(ServerPool *pool, PoolThread **out, Error *err);
/* The thread's task, if it was given one, has begun. It may itself be the caller. */
void server_pool_release(ServerPool *pool, PoolThread *thread);

/* The list lives in the arena. */
PoolSnapshot server_pool_snapshot(ServerPool *pool, Arena *arena);

/* Once per reservation. */
typedef void ThreadTask(void *argument);
void pool_thread_run(PoolThread *thread, ThreadTask *task, void *argument);
/* As QueueStatistics names it. */
uint32_t pool_thread_process(const PoolThread *thread);
