/* connection.h: PostgreSQL's messages to and from one client, buffered, with or without TLS.
 * One thread uses a connection. After a failed read or write it is broken: nothing more can be
 * read, though after a failed read the client may still be told why. */
#pragma once
#include "coordinator/pgwire/message.h"
#include "coordinator/session/session.h"

typedef struct Connection Connection;
typedef struct ssl_ctx_st TlsContext;

/* The socket must be non-blocking, and stays the caller's. */
RETURNS_NONNULL Connection *connection_create(int socket);
void connection_destroy(Connection *connection);
/* Bounds every later wait, as a time of clock_now_ns; 0 lifts the bound. While there is one, the
 * client counts as a stranger, whose messages must be small. */
void connection_set_login_deadline(Connection *connection, uint64_t deadline_ns);
/* Fails if the client has sent anything that is still unread. */
MUST_CHECK Status connection_start_tls(Connection *connection, TlsContext *context, Error *err);
bool connection_is_broken(const Connection *connection);
/* Makes reads, and writes that would wait, fail with 57P01. Any thread may call it. */
void connection_interrupt(Connection *connection);
/* Sends the output and a last error, as far as the socket takes them at once. */
void connection_send_fatal(Connection *connection, const Error *reason);

/* Waits for a message, which is valid until the next read. It does not flush. A client that has
 * left is an error, as are an oversized message and one that stalls half-way. */
MUST_CHECK Status connection_read(Connection *connection, PgMessage *out, Error *err);
/* Whether the next message has arrived already, and is of this type. */
bool connection_next_is(const Connection *connection, char type);
/* The same as connection_read for a connection's first messages, which have no type. */
MUST_CHECK Status connection_read_untyped(Connection *connection, PgMessage *out, Error *err);

/* Where to build messages. Nothing is sent before a flush. */
RETURNS_NONNULL Buffer *connection_output(Connection *connection);
/* Sends and empties the output, waiting for the client to take it. */
MUST_CHECK Status connection_flush(Connection *connection, Error *err);
/* Sends bytes past the output buffer, waiting for the client to take them. */
MUST_CHECK Status connection_write(Connection *connection, Text bytes, Error *err);
/* Sends as many of them as the socket takes at once, which may be none. TLS may have begun on the
 * rest, so the next write must start with all of the rest. */
MUST_CHECK Status connection_write_some(Connection *connection, Text bytes, size_t *written,
                                        Error *err);

/* Keeps what a slow client has not yet taken, so that a statement need not wait for it. */
typedef struct OutputSpool {
    void *context;
    /* Called after a row is added to the output. Never waits for the client. */
    Status (*offer)(void *context, Error *err);
    /* Sends all that is spooled and then the output, waiting for the client. */
    Status (*flush)(void *context, Error *err);
} OutputSpool;

/* COPY's messages go through the spool. Both arguments must outlive the channel. The caller drops
 * the CopyData, CopyDone and CopyFail messages that arrive after a COPY has failed. */
CopyChannel connection_copy_channel(Connection *connection, const OutputSpool *spool);
