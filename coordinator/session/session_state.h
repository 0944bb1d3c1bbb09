/* session_state.h: a session's fields, for the statements and views that work on them. Only the
 * session's own thread may use them, except where a field says otherwise. */
#pragma once
#include "coordinator/bind/files/csv_sources.h"
#include "coordinator/session/copy/saved_pipes.h"
#include "coordinator/session/session.h"

typedef struct Transaction Transaction;
typedef struct SessionMonitor SessionMonitor;

typedef struct Savepoint {
    const char *name;
    size_t mark;
} Savepoint;
typedef LIST(Savepoint) SavepointList;

struct Session {
    /* These do not change, and other threads may read them under the instance's lock. */
    Instance *instance;
    Session *next;
    uint32_t id, serial; /* SID and SERIAL# */
    SessionIdentity identity;
    SessionMonitor *monitor;

    Cancellation cancellation; /* any thread may request it */
    atomic_bool is_killed;
    uint64_t deadline_ns; /* 0 if none; these two change under the instance's lock */
    bool is_late;

    Arena arena;
    Settings settings;
    Settings reset_settings;                              /* what SET ... DEFAULT restores */
    Settings lasting_settings;                            /* what the values of SET LOCAL hide */
    uint64_t set_at_start, set_by_statement, set_locally; /* a bit for each parameter */
    uint64_t settings_version;

    Transaction *transaction;  /* never NULL while a statement runs */
    struct Catalog *temporary; /* its TemporaryObjects */
    TransactionState transaction_state;
    int64_t transaction_start; /* a TIMESTAMP; 0 before its first statement */
    Arena transaction_arena;
    SavepointList savepoints;
    NameList changed_tables; /* for upkeep */
    bool has_written, is_read_only, is_read_only_by_default, is_autocommit_off;
    bool follows_autocommitted_write;
    bool has_lost_race; /* its commit broke a constraint, but only on top of others' commits */
    bool has_lost_node; /* the statement has failed for that reason */
    bool is_in_block;   /* between BEGIN procedure() and its END */

    CsvSources csv_sources;
    SavedPipes saved_pipes; /* until a statement has been executed */

    Arena queue_arena;
    QueueStatisticsList queues; /* of the last parallel statement */
    NodeTrafficList traffic;    /* likewise */
};
