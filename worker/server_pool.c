#include "worker/server_pool.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/thread.h"
#include "proto/statistics.h"
#include "proto/transport/doorbell.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { NAME_BYTES = 32, BELL = 1 };

#define NO_CPU SIZE_MAX

typedef enum { THREAD_ABSENT, THREAD_ALIVE, THREAD_RETIRED } ThreadState;

struct PoolThread {
    ServerPool *pool;
    uint32_t process;
    pthread_t handle;
    atomic_uint thread_id;
    Doorbell doorbell; /* rung for a task, and when the limits change */
    atomic_bool has_task;
    ThreadTask *task; /* NULL asks the thread to end */
    void *argument;
    /* Under the pool's lock. */
    ThreadState state;
    bool is_reserved;
    size_t cpu_index;
    uint64_t idle_since_ns;
};
typedef LIST(PoolThread *) ThreadList;

struct ServerPool {
    const Topology *topology;
    pthread_mutex_t lock;
    PoolLimits limits;
    Arena arena;
    ThreadList servers, executors;
    size_t *loads;         /* reserved servers, by CPU */
    PoolSnapshot counters; /* with no list */
};

ServerPool *server_pool_create(const Topology *topology)
{
    ServerPool *pool = memory_allocate_zeroed(sizeof(ServerPool));
    pool->topology = topology;
    pool->limits = (PoolLimits){.max_servers = UINT32_MAX, .idle_ns = NO_TIMEOUT};
    pool->loads = ARENA_ZEROED(&pool->arena, size_t, topology->cpus.count);
    pthread_mutex_init(&pool->lock, NULL);
    return pool;
}

static void end_threads(const ThreadList *threads)
{
    for (size_t index = 0; index < threads->count; index++) {
        PoolThread *thread = threads->items[index];
        pthread_mutex_lock(&thread->pool->lock);
        const bool was_started = thread->state != THREAD_ABSENT;
        pthread_mutex_unlock(&thread->pool->lock);
        if (was_started) {
            pool_thread_run(thread, NULL, NULL);
            pthread_join(thread->handle, NULL);
        }
    }
}

void server_pool_destroy(ServerPool *pool)
{
    end_threads(&pool->servers);
    end_threads(&pool->executors);
    pthread_mutex_destroy(&pool->lock);
    arena_destroy(&pool->arena);
    memory_free(pool, sizeof(ServerPool));
}

/* How much longer the thread may stay idle. */
static uint64_t idle_ns_left(const PoolThread *thread)
{
    const PoolLimits *limits = &thread->pool->limits;
    const bool is_server = thread->process != PROCESS_COORDINATOR;
    if (limits->idle_ns == NO_TIMEOUT || (is_server && thread->process < limits->min_servers))
        return NO_TIMEOUT;
    if (thread->is_reserved)
        return limits->idle_ns;
    if (is_server && thread->process >= limits->max_servers)
        return 0;
    return limits->idle_ns - MIN(clock_now_ns() - thread->idle_since_ns, limits->idle_ns);
}

static void end_idle_wait(PoolThread *thread)
{
    if (thread->process != PROCESS_COORDINATOR)
        wait_counter_charge(&thread->pool->counters.idle, clock_now_ns() - thread->idle_since_ns);
}

/* Returns 0 if the thread has retired, and otherwise when to ask again. */
static uint64_t try_to_retire(PoolThread *thread)
{
    pthread_mutex_lock(&thread->pool->lock);
    const uint64_t left_ns = idle_ns_left(thread);
    if (left_ns == 0) {
        end_idle_wait(thread);
        thread->state = THREAD_RETIRED;
        thread->pool->counters.shut_down += thread->process != PROCESS_COORDINATOR;
    }
    pthread_mutex_unlock(&thread->pool->lock);
    return left_ns;
}

static bool await_task(PoolThread *thread)
{
    for (;;) {
        const uint32_t ticket = doorbell_arm(&thread->doorbell, BELL);
        if (atomic_exchange(&thread->has_task, false))
            return thread->task != NULL;
        const uint64_t left_ns = try_to_retire(thread);
        if (left_ns == 0)
            return false;
        doorbell_wait(&thread->doorbell, BELL, ticket, left_ns);
    }
}

static void *run_tasks(void *argument)
{
    PoolThread *thread = argument;
    atomic_store(&thread->thread_id, (unsigned)gettid());
    /* A server that is woken then waits its turn, instead of preempting the one that woke it. */
    if (thread->process != PROCESS_COORDINATOR)
        pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    while (await_task(thread))
        thread->task(thread->argument);
    return NULL;
}

static Status bring_to_life(PoolThread *thread, Error *err)
{
    if (thread->state == THREAD_ALIVE)
        return STATUS_OK;
    if (thread->state == THREAD_RETIRED)
        pthread_join(thread->handle, NULL);
    thread->state = THREAD_ABSENT;
    thread->cpu_index = NO_CPU;
    thread->idle_since_ns = clock_now_ns();
    atomic_store(&thread->thread_id, 0);
    char name[NAME_BYTES] = "pxq_qc";
    if (thread->process != PROCESS_COORDINATOR)
        (void)snprintf(name, sizeof name, "pxq_p%03u", thread->process);
    TRY(thread_start(name, run_tasks, thread, &thread->handle, err));
    thread->state = THREAD_ALIVE;
    thread->pool->counters.started += thread->process != PROCESS_COORDINATOR;
    return STATUS_OK;
}

static void add_thread(ServerPool *pool, ThreadList *threads)
{
    PoolThread *added = ARENA_NEW(&pool->arena, PoolThread);
    added->pool = pool;
    added->process = threads == &pool->servers ? (uint32_t)threads->count : PROCESS_COORDINATOR;
    LIST_APPEND(&pool->arena, threads, added);
}

static void ring_threads(const ThreadList *threads)
{
    FOR_EACH (thread, threads)
        doorbell_ring(&(*thread)->doorbell, BELL);
}

void server_pool_set_limits(ServerPool *pool, PoolLimits limits)
{
    assert(limits.min_servers <= limits.max_servers && limits.idle_ns > 0);
    pthread_mutex_lock(&pool->lock);
    pool->limits = limits;
    ring_threads(&pool->servers);
    ring_threads(&pool->executors);
    Error err;
    for (size_t index = 0; index < limits.min_servers; index++) {
        if (index == pool->servers.count)
            add_thread(pool, &pool->servers);
        if (bring_to_life(pool->servers.items[index], &err) != STATUS_OK)
            break;
    }
    pthread_mutex_unlock(&pool->lock);
}

/* Takes the first free thread from place *next on, and moves *next past it. */
static Status reserve_thread(ServerPool *pool, ThreadList *threads, size_t *next, PoolThread **out,
                             Error *err)
{
    while (*next < threads->count && threads->items[*next]->is_reserved)
        ++*next;
    if (*next == threads->count)
        add_thread(pool, threads);
    *out = threads->items[(*next)++];
    if ((*out)->state == THREAD_ALIVE)
        end_idle_wait(*out);
    TRY(bring_to_life(*out, err));
    (*out)->is_reserved = true;
    return STATUS_OK;
}

static size_t least_loaded_cpu(const ServerPool *pool)
{
    size_t best = 0;
    for (size_t index = 1; index < pool->topology->cpus.count; index++)
        best = pool->loads[index] < pool->loads[best] ? index : best;
    return best;
}

static void place_on_cpu(ServerPool *pool, PoolThread *thread, size_t cpu_index)
{
    pool->loads[cpu_index]++;
    if (thread->cpu_index != cpu_index)
        topology_pin(pool->topology, thread->handle, cpu_index);
    thread->cpu_index = cpu_index;
}

static Status reserve_servers(ServerPool *pool, size_t count, PoolThread **out, Error *err)
{
    size_t next = 0;
    for (size_t index = 0; index < count; index++) {
        if (reserve_thread(pool, &pool->servers, &next, &out[index], err) != STATUS_OK) {
            while (index > 0)
                out[--index]->is_reserved = false;
            return error_hint(err, "Lower the degree of parallelism.");
        }
    }
    pool->counters.sessions += count;
    pool->counters.in_use += count;
    pool->counters.high_water = MAX(pool->counters.high_water, pool->counters.in_use);
    return STATUS_OK;
}

Status server_pool_reserve(ServerPool *pool, size_t set_count, size_t set_size, PoolThread **out,
                           Error *err)
{
    if (set_count * set_size > 0 && pool->topology->cpus.count == 0)
        return error_set(err, SQLSTATE_INTERNAL_ERROR,
                         "a plan asks for servers where none can run");
    pthread_mutex_lock(&pool->lock);
    const Status status = reserve_servers(pool, set_count * set_size, out, err);
    for (size_t index = 0; status == STATUS_OK && index < set_size; index++) {
        const size_t cpu_index = least_loaded_cpu(pool);
        for (size_t set = 0; set < set_count; set++)
            place_on_cpu(pool, out[set * set_size + index], cpu_index);
    }
    pthread_mutex_unlock(&pool->lock);
    return status;
}

Status server_pool_reserve_executor(ServerPool *pool, PoolThread **out, Error *err)
{
    size_t next = 0;
    pthread_mutex_lock(&pool->lock);
    const Status status = reserve_thread(pool, &pool->executors, &next, out, err);
    pthread_mutex_unlock(&pool->lock);
    return status;
}

void server_pool_release(ServerPool *pool, PoolThread *thread)
{
    pthread_mutex_lock(&pool->lock);
    thread->is_reserved = false;
    thread->idle_since_ns = clock_now_ns();
    if (thread->process != PROCESS_COORDINATOR && thread->process >= pool->limits.max_servers)
        doorbell_ring(&thread->doorbell, BELL);
    if (thread->process != PROCESS_COORDINATOR) {
        pool->loads[thread->cpu_index]--;
        pool->counters.in_use--;
    }
    pthread_mutex_unlock(&pool->lock);
}

PoolSnapshot server_pool_snapshot(ServerPool *pool, Arena *arena)
{
    pthread_mutex_lock(&pool->lock);
    PoolSnapshot snapshot = pool->counters;
    FOR_EACH (server, &pool->servers)
        if ((*server)->state == THREAD_ALIVE)
            LIST_APPEND(arena, &snapshot.servers,
                        (ServerStatus){.process = (*server)->process,
                                       .thread_id = atomic_load(&(*server)->thread_id),
                                       .is_in_use = (*server)->is_reserved});
    pthread_mutex_unlock(&pool->lock);
    return snapshot;
}

void pool_thread_run(PoolThread *thread, ThreadTask *task, void *argument)
{
    thread->task = task;
    thread->argument = argument;
    atomic_store(&thread->has_task, true);
    doorbell_ring(&thread->doorbell, BELL);
}

uint32_t pool_thread_process(const PoolThread *thread)
{
    return thread->process;
}
