/* startup.h: what a client says before it has a session. */
#pragma once
#include "coordinator/pgwire/connection.h"

typedef struct StartupParameter {
    const char *name, *value;
} StartupParameter;

typedef struct CancelKey {
    int32_t session_id, secret;
} CancelKey;

typedef struct Startup {
    bool is_cancel; /* a CancelRequest, which has only the key */
    CancelKey key;
    const char *user, *program, *service;
    LIST(StartupParameter) parameters; /* to be set in order */
} Startup;

/* Answers requests for encryption, and reads the packet that follows them into the arena. With a
 * TLS context, only a cancel request may come unencrypted; without one, TLS is declined. */
MUST_CHECK Status startup_read(Arena *arena, Connection *connection, TlsContext *tls, Startup *out,
                               Error *err);
