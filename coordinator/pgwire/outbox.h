/* outbox.h: a run of messages on their way to a client, or to be held until it asks for them.
 * Adding to one never waits for the client, so a statement keeps its servers no longer than its own
 * work takes. */
#pragma once
#include "coordinator/pgwire/connection.h"
#include "coordinator/pgwire/spool.h"

/* How much gathers in an outbox's buffer before it moves on. */
enum { OUTBOX_CHUNK_BYTES = 64 << 10 };

typedef struct Outbox {
    Connection *connection; /* NULL if the messages are held */
    Buffer *buffer;         /* where messages are built; they follow those in the spool */
    Spool spool;
} Outbox;

/* Call between messages. Once there is a chunk, sends what the socket takes and spools the rest. */
MUST_CHECK Status outbox_offer(Outbox *outbox, Error *err);
/* The same, however little there is. After a failure the buffer has what was not moved. */
MUST_CHECK Status outbox_push(Outbox *outbox, Error *err);
/* Sends everything, waiting for the client. A failure must end the connection. */
MUST_CHECK Status outbox_flush(Outbox *outbox, Error *err);

/* The outbox as COPY uses it. */
OutputSpool outbox_as_output_spool(Outbox *outbox);
