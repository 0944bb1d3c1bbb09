#include "worker/server_meter.h"

#include "common/clock.h"

/* Table queues are also locked by threads that only deliver messages, and have no server. */
static _Thread_local ServerMeter *running_meter;

void meter_start(ServerMeter *meter)
{
    pthread_mutex_lock(&meter->lock);
    pthread_getcpuclockid(pthread_self(), &meter->cpu_clock);
    meter->is_running = true;
    meter->started_ns = clock_now_ns();
    meter->cpu_at_start_ns = clock_read_ns(meter->cpu_clock);
    pthread_mutex_unlock(&meter->lock);
    running_meter = meter;
}

/* The caller holds the lock, here and in the next. */
static void extend_history(ServerMeter *meter, uint64_t now_ns)
{
    wait_history_add(&meter->history, meter->usage.event, meter->history_end_ns - meter->started_ns,
                     now_ns - meter->started_ns);
    meter->history_end_ns = now_ns;
}

static void update_times(ServerMeter *meter)
{
    if (!meter->is_running)
        return;
    meter->usage.cpu_ns = clock_read_ns(meter->cpu_clock) - meter->cpu_at_start_ns;
    const uint64_t now_ns = clock_now_ns();
    meter->usage.elapsed_ns = now_ns - meter->started_ns;
    meter->usage.waited_ns = meter->usage.is_waiting ? now_ns - meter->wait_started_ns : 0;
    if (meter->usage.is_waiting)
        extend_history(meter, now_ns);
}

void meter_stop(ServerMeter *meter)
{
    running_meter = NULL;
    pthread_mutex_lock(&meter->lock);
    update_times(meter);
    meter->is_running = false;
    pthread_mutex_unlock(&meter->lock);
}

void meter_read(ServerMeter *meter, Arena *arena, uint64_t origin_ns, ServerStatistics *out)
{
    pthread_mutex_lock(&meter->lock);
    update_times(meter);
    out->usage = meter->usage;
    out->timeline = wait_history_timeline(&meter->history, arena, meter->usage.elapsed_ns);
    out->timeline.start_ns = meter->started_ns - MIN(origin_ns, meter->started_ns);
    pthread_mutex_unlock(&meter->lock);
}

void meter_wait_begin(ServerMeter *meter, WaitEvent event)
{
    pthread_mutex_lock(&meter->lock);
    meter->usage.is_waiting = true;
    meter->usage.event = event;
    meter->wait_started_ns = meter->history_end_ns = clock_now_ns();
    pthread_mutex_unlock(&meter->lock);
}

void meter_wait_end(ServerMeter *meter)
{
    pthread_mutex_lock(&meter->lock);
    const uint64_t now_ns = clock_now_ns();
    extend_history(meter, now_ns);
    meter->usage.is_waiting = false;
    wait_counter_charge(&meter->usage.waits.events[meter->usage.event],
                        now_ns - meter->wait_started_ns);
    pthread_mutex_unlock(&meter->lock);
}

void meter_count_message(ServerMeter *meter, MessageCounter counter)
{
    pthread_mutex_lock(&meter->lock);
    meter->usage.messages[counter]++;
    pthread_mutex_unlock(&meter->lock);
}

void meter_lock(pthread_mutex_t *lock, WaitEvent event)
{
    if (pthread_mutex_trylock(lock) == 0)
        return;
    const uint64_t started_ns = clock_now_ns();
    pthread_mutex_lock(lock);
    ServerMeter *meter = running_meter;
    if (meter == NULL)
        return;
    pthread_mutex_lock(&meter->lock);
    wait_counter_charge(&meter->usage.waits.events[event], clock_now_ns() - started_ns);
    pthread_mutex_unlock(&meter->lock);
}
