/* statement_life.h: a statement on one node, as the service sees it. Once launched it runs by
 * itself: its last thread withdraws it from the service, destroys it and sends its report. */
#pragma once
#include "proto/control.h"
#include "worker/server_pool.h"
#include "worker/statement.h"

/* What a node lends its statements. It does not change while one runs. */
typedef struct StatementHost {
    Transport *transport;
    ServerPool *pool;
    DatabaseInfo database;
    ExtentCache *cache;
    size_t default_memory_limit_bytes;
    /* When this returns, nothing more is delivered to the statement. */
    void (*withdraw)(void *context, Statement *statement);
    void *context;
} StatementHost;

/* Decodes the plan, builds its operators and reserves its threads. */
MUST_CHECK Status statement_create(const StatementHost *host, const Message *start, Statement **out,
                                   Error *err);
/* The statement may be gone by the time that this returns. */
void statement_launch(Statement *statement);

/* Appends what each of its threads has done so far. */
void statement_measure(Statement *statement, Arena *arena, ServerStatisticsList *out);

uint64_t statement_id(const Statement *statement);
/* Takes a message. It sends nothing, and does not wake the statement's threads. */
void statement_deliver(Statement *statement, Message *message);
