#include "coordinator/session/timeouts.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/thread.h"

/* The instance's lock guards this, and the sessions' deadlines. */
struct Watchdog {
    pthread_t thread;
    pthread_cond_t changed;
    uint64_t wake_ns;
    bool is_stopping;
};

static uint64_t cancel_late_statements(Instance *instance)
{
    const uint64_t now_ns = clock_now_ns();
    uint64_t next_ns = UINT64_MAX;
    for (Session *session = instance->sessions; session != NULL; session = session->next) {
        if (session->deadline_ns > now_ns) {
            next_ns = MIN(next_ns, session->deadline_ns);
        } else if (session->deadline_ns != 0 && !session->is_late) {
            session->is_late = true;
            session_cancel(session);
        }
    }
    return next_ns;
}

static void *watch(void *argument)
{
    Instance *instance = argument;
    pthread_mutex_lock(&instance->lock);
    Watchdog *watchdog = instance->watchdog;
    while (!watchdog->is_stopping) {
        watchdog->wake_ns = cancel_late_statements(instance);
        const struct timespec until = clock_timespec(watchdog->wake_ns);
        pthread_cond_clockwait(&watchdog->changed, &instance->lock, CLOCK_MONOTONIC, &until);
    }
    pthread_mutex_unlock(&instance->lock);
    return NULL;
}

static Status start_watchdog(Instance *instance, Error *err)
{
    Watchdog *watchdog = memory_allocate_zeroed(sizeof *watchdog);
    pthread_cond_init(&watchdog->changed, NULL);
    if (thread_start("pxq_watchdog", watch, instance, &watchdog->thread, err) != STATUS_OK) {
        memory_free(watchdog, sizeof *watchdog);
        return STATUS_FAILED;
    }
    instance->watchdog = watchdog;
    return STATUS_OK;
}

Status timeout_start(Session *session, Error *err)
{
    Instance *instance = session->instance;
    if (session->settings.statement_timeout_ns == 0)
        return STATUS_OK;
    pthread_mutex_lock(&instance->lock);
    const Status status = instance->watchdog != NULL ? STATUS_OK : start_watchdog(instance, err);
    if (status == STATUS_OK) {
        session->deadline_ns = clock_now_ns() + session->settings.statement_timeout_ns;
        if (session->deadline_ns < instance->watchdog->wake_ns)
            pthread_cond_signal(&instance->watchdog->changed);
    }
    pthread_mutex_unlock(&instance->lock);
    return status;
}

bool timeout_stop(Session *session)
{
    if (session->deadline_ns == 0)
        return false;
    pthread_mutex_lock(&session->instance->lock);
    const bool was_late = session->is_late;
    session->deadline_ns = 0;
    session->is_late = false;
    pthread_mutex_unlock(&session->instance->lock);
    if (was_late)
        session_resume(session);
    return was_late;
}

void watchdog_destroy(Instance *instance)
{
    Watchdog *watchdog = instance->watchdog;
    if (watchdog == NULL)
        return;
    pthread_mutex_lock(&instance->lock);
    watchdog->is_stopping = true;
    pthread_cond_signal(&watchdog->changed);
    pthread_mutex_unlock(&instance->lock);
    pthread_join(watchdog->thread, NULL);
    pthread_cond_destroy(&watchdog->changed);
    memory_free(watchdog, sizeof *watchdog);
}
