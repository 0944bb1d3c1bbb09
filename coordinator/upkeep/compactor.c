#include "coordinator/upkeep/compactor.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/name_list.h"
#include "common/thread.h"
#include "coordinator/session/transactions.h"

static const uint64_t idle_ns = UINT64_C(500) * 1000 * 1000;
static const uint64_t patience_ns = UINT64_C(2000) * 1000 * 1000;

struct Compactor {
    Instance *instance;
    Session *session; /* the thread's */
    atomic_uint statement_count;
    atomic_uint_fast64_t last_statement_ns;
    atomic_bool gives_way; /* the thread is doing what a statement should cancel */
    pthread_mutex_t turn;  /* held while a table is compacted */

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    Arena arena;
    NameList owed;
    uint64_t owed_since_ns;
    pthread_t thread;
    bool has_thread, is_stopping;
};

Compactor *compactor_create(Instance *instance)
{
    Compactor *compactor = memory_allocate_zeroed(sizeof *compactor);
    compactor->instance = instance;
    compactor->session = session_open_hidden(instance);
    pthread_mutex_init(&compactor->turn, NULL);
    pthread_mutex_init(&compactor->lock, NULL);
    pthread_cond_init(&compactor->changed, NULL);
    return compactor;
}

static void stop_thread(Compactor *compactor)
{
    pthread_mutex_lock(&compactor->lock);
    const bool has_thread = compactor->has_thread;
    compactor->has_thread = false;
    compactor->is_stopping = true;
    pthread_cond_signal(&compactor->changed);
    pthread_mutex_unlock(&compactor->lock);
    if (!has_thread)
        return;
    session_kill(compactor->session);
    pthread_join(compactor->thread, NULL);
}

void compactor_destroy(Compactor *compactor)
{
    if (compactor == NULL)
        return;
    stop_thread(compactor);
    session_close(compactor->session);
    pthread_cond_destroy(&compactor->changed);
    pthread_mutex_destroy(&compactor->lock);
    pthread_mutex_destroy(&compactor->turn);
    arena_destroy(&compactor->arena);
    memory_free(compactor, sizeof *compactor);
}

void compactor_enter_statement(Compactor *compactor)
{
    compactor->statement_count++;
    if (compactor->gives_way)
        session_cancel(compactor->session);
}

void compactor_leave_statement(Compactor *compactor)
{
    compactor->last_statement_ns = clock_now_ns();
    compactor->statement_count--;
}

/* A failure other than a cancel leaves the table until its next change: whoever was in the way is
 * about to make one, and a full disk would not be helped by trying again and again. */
static void compact_in_background(Compactor *compactor, const char *name, bool is_idle)
{
    Session *session = compactor->session;
    session->settings = instance_settings(compactor->instance);
    if (!session->settings.auto_compaction)
        return;
    for (size_t operation = 0; operation < OPERATION_COUNT; operation++)
        session->settings.parallel[operation].mode = PARALLEL_DISABLED;
    pthread_mutex_lock(&compactor->turn);
    session_resume(session);
    compactor->gives_way = is_idle;
    if (is_idle && compactor->statement_count > 0)
        session_cancel(session);
    bool is_done;
    Error err;
    const Status status =
        compact_table(session, name, is_idle ? COMPACT_OWED : COMPACT_PRESSING, &is_done, &err);
    compactor->gives_way = false;
    pthread_mutex_unlock(&compactor->turn);
    if (status == STATUS_OK ? !is_done : err.sqlstate == SQLSTATE_QUERY_CANCELED)
        compactor_note_change(compactor, name);
}

/* It holds the lock, except while it works. */
static void compact_owed(Compactor *compactor, bool is_idle)
{
    Arena arena = compactor->arena;
    const NameList names = compactor->owed;
    compactor->arena = (Arena){0};
    compactor->owed = (NameList){0};
    pthread_mutex_unlock(&compactor->lock);
    FOR_EACH (name, &names)
        compact_in_background(compactor, *name, is_idle);
    arena_destroy(&arena);
    pthread_mutex_lock(&compactor->lock);
}

static void *serve(void *argument)
{
    Compactor *compactor = argument;
    pthread_mutex_lock(&compactor->lock);
    while (!compactor->is_stopping) {
        const uint64_t now_ns = clock_now_ns();
        const uint64_t idle_at_ns =
            (compactor->statement_count > 0 ? now_ns : compactor->last_statement_ns) + idle_ns;
        const uint64_t due_ns = MIN(idle_at_ns, compactor->owed_since_ns + patience_ns);
        const struct timespec until = clock_timespec(due_ns);
        if (compactor->owed.count == 0)
            pthread_cond_wait(&compactor->changed, &compactor->lock);
        else if (now_ns < due_ns)
            pthread_cond_clockwait(&compactor->changed, &compactor->lock, CLOCK_MONOTONIC, &until);
        else
            compact_owed(compactor, now_ns >= idle_at_ns);
    }
    pthread_mutex_unlock(&compactor->lock);
    return NULL;
}

void compactor_note_change(Compactor *compactor, const char *table_name)
{
    pthread_mutex_lock(&compactor->lock);
    if (compactor->owed.count == 0) {
        compactor->owed_since_ns = clock_now_ns();
        pthread_cond_signal(&compactor->changed);
    }
    name_list_add_once(&compactor->arena, &compactor->owed, table_name);
    Error ignored; /* the next commit tries again */
    if (!compactor->has_thread && !compactor->is_stopping)
        compactor->has_thread = thread_start("pxq_compactor", serve, compactor, &compactor->thread,
                                             &ignored) == STATUS_OK;
    pthread_mutex_unlock(&compactor->lock);
}

Status compactor_compact_now(Session *session, const char *table_name, Thoroughness thoroughness,
                             Error *err)
{
    Compactor *compactor = session->instance->compactor;
    session_cancel(compactor->session);
    pthread_mutex_lock(&compactor->turn);
    bool is_done;
    Status status;
    unsigned attempt_count = 0;
    do {
        status = compact_table(session, table_name, thoroughness, &is_done, err);
    } while (status != STATUS_OK && transactions_await_retry(session, err, ++attempt_count));
    pthread_mutex_unlock(&compactor->turn);
    return status;
}

void compactor_finish(Session *session)
{
    Instance *instance = session->instance;
    stop_thread(instance->compactor);
    if (!database_is_durable(instance->database) || !instance_settings(instance).auto_compaction)
        return;
    FOR_EACH (name, &instance->compactor->owed) {
        bool is_done;
        Error ignored;
        const Status status = compact_table(session, *name, COMPACT_OWED, &is_done, &ignored);
        (void)status;
    }
}
