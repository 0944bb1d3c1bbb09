/* session_state.h: a session's fields, for the statements and views that work on them. Only the
 * session's own thread may use them, except where a field says otherwise. */
#pragma once
#include "coordinator/session/session.h"

typedef struct Transaction Transaction;
typedef struct SessionMonitor SessionMonitor;

struct Session {
    /* These do not change, and other threads may read them under the instance's lock. */
    Instance *instance;
    Session *next;
    uint32_t id, serial; /* SID and SERIAL# */
    SessionIdentity identity;
    SessionMonitor *monitor;

    Cancellation cancellation; /* any thread may request it */
    atomic_bool is_killed;

    Arena arena;
    Settings settings;
    Settings system_settings; /* the instance's when last seen: what SET ... DEFAULT restores */
    uint64_t settings_version;

    Transaction *transaction; /* never NULL while a statement runs */
    TransactionState transaction_state;

    Arena queue_arena;
    QueueStatisticsList queues; /* of the last parallel statement */
};
