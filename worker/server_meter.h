/* server_meter.h: measures one thread's part in a statement. The thread itself writes it, and any
 * other may read it meanwhile. */
#pragma once
#include "worker/wait_history.h"

#include <pthread.h>

/* Its owner initialises the lock and zeroes the rest. */
typedef struct ServerMeter {
    pthread_mutex_t lock;
    bool is_running;
    clockid_t cpu_clock;
    uint64_t started_ns, cpu_at_start_ns, wait_started_ns;
    ServerUsage usage;
    WaitHistory history;
    uint64_t history_end_ns; /* how far it has the wait in progress */
} ServerMeter;

void meter_start(ServerMeter *meter);
void meter_stop(ServerMeter *meter);
/* Fills out->usage and out->timeline, which is in the arena and starts after `origin_ns`. */
void meter_read(ServerMeter *meter, Arena *arena, uint64_t origin_ns, ServerStatistics *out);

void meter_wait_begin(ServerMeter *meter, WaitEvent event);
void meter_wait_end(ServerMeter *meter);
void meter_count_message(ServerMeter *meter, MessageCounter counter);

/* Takes the lock, and charges any wait for it to the meter that this thread is running. */
void meter_lock(pthread_mutex_t *lock, WaitEvent event);
