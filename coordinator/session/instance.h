/* instance.h: what all the sessions of a job share. Each part is thread-safe. */
#pragma once
#include "coordinator/px/dispatch.h"
#include "coordinator/settings.h"
#include "storage/database.h"

#include <pthread.h>

typedef struct Session Session;
typedef struct Admission Admission;
typedef struct Compactor Compactor;
typedef struct Monitor Monitor;
typedef struct TaskHold TaskHold;
typedef struct Watchdog Watchdog;

typedef struct Instance {
    Cluster *cluster;
    Database *database;
    Admission *admission;
    Monitor *monitor;
    Compactor *compactor;
    int shutdown_event; /* an eventfd, readable once somebody has said SHUTDOWN */
    atomic_bool is_shutting_down;
    atomic_bool is_flushing; /* a session is moving committed loose rows to a file */

    pthread_mutex_t lock; /* over the rest */
    Settings settings;    /* what new sessions start with */
    atomic_uint_fast64_t settings_version;
    Session *sessions; /* linked by `next` */
    uint32_t last_serial;
    TaskHold *task_holds;
    Watchdog *watchdog; /* NULL until a statement has a timeout */
} Instance;

/* Opens the database in `directory`, or a temporary one if that is NULL. Parameters that the call
 * did not give take the values stored by ALTER SYSTEM. */
MUST_CHECK Status instance_open(Cluster *cluster, const char *directory, bool is_read_only,
                                const Settings *settings, Instance **out, Error *err);
/* Every session must have been closed. */
void instance_close(Instance *instance);

Settings instance_settings(Instance *instance);
/* As ALTER SYSTEM SET ... SCOPE = MEMORY. */
MUST_CHECK Status instance_set(Instance *instance, const Parameter *parameter, const char *value,
                               Error *err);
/* Async-signal-safe. */
void instance_request_shutdown(Instance *instance);
