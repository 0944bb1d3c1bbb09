/* scram.h: the server's side of SCRAM-SHA-256 (RFC 5802 and RFC 7677), with binding to the
 * certificate (tls-server-end-point, RFC 5929) for the clients that choose it. */
#pragma once
#include "coordinator/pgwire/access/credentials.h"

/* Has the client prove that it knows the secret. On success the server's own proof is in the
 * output, where AuthenticationOk must follow it. */
MUST_CHECK Status scram_authenticate(Arena *arena, Connection *connection,
                                     const Credentials *credentials, Error *err);
