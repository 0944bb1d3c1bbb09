/* frontend.h: what the query protocol keeps for one connection. Only its thread uses any of it. */
#pragma once
#include "coordinator/pgwire/outbox.h"
#include "coordinator/pgwire/values/data_rows.h"

typedef struct Prepared Prepared;
typedef struct Portal Portal;

typedef struct Frontend {
    Session *session;
    Outbox output;
    CopyChannel copy;
    Prepared *statements; /* each list has the newest first */
    Portal *portals;
    size_t statement_count, portal_count;

    /* These last for one message. */
    Arena arena;
    Text sql;          /* what an error's position points into */
    bool ends_batch;   /* its statement is known to be the last before the commit */
    bool is_in_script; /* the message holds several statements */
    bool must_end;     /* the error is fatal */
} Frontend;

/* A statement to run, and where its rows go. */
typedef struct Job {
    Text sql;
    const AstStatement *tree;
    Arguments arguments;
    const RowShape *shape; /* NULL to send RowDescription and then text, as a simple query does */
    Outbox *out;
} Job;

/* Leaves the commit of an implicit transaction to frontend_end_batch. */
MUST_CHECK Status frontend_run(Frontend *client, const Job *job, CommandTag *tag, Error *err);
MUST_CHECK Status frontend_end_batch(Frontend *client, Error *err);
/* Fails the transaction. */
void frontend_fail(Frontend *client);

/* As message_finish. Nothing more is taken from a client that fails it. */
MUST_CHECK Status frontend_finish_message(Frontend *client, const PgMessage *message, Error *err);
/* CommandComplete, or EmptyQueryResponse for an empty tag. */
void frontend_complete(Frontend *client, const CommandTag *tag);

/* Makes an error's position count from `bytes` earlier. Yields STATUS_FAILED. */
static inline Status error_shift(Error *err, size_t bytes)
{
    if (err->position > 0)
        err->position += (int32_t)bytes;
    return STATUS_FAILED;
}
