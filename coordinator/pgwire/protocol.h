/* protocol.h: PostgreSQL's query protocol, simple and extended, for a client that has logged in. */
#pragma once
#include "coordinator/session/session.h"

typedef struct Connection Connection;

/* Sends ParameterStatus and ReadyForQuery, then answers messages until the client leaves or breaks
 * the protocol. The caller then closes the session and the connection. */
void protocol_serve(Connection *connection, Session *session);
