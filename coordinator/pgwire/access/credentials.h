/* credentials.h: the secret and the certificate that a server makes up for its TCP clients. They
 * last as long as the job, and any number of threads may read them. */
#pragma once
#include "coordinator/pgwire/connection.h"

enum { SHA256_BYTES = 32, TOKEN_LENGTH = 32 };

typedef struct Digest {
    uint8_t bytes[SHA256_BYTES];
} Digest;

typedef struct Credentials {
    const char *secret;
    const char *certificate_pem, *key_pem;
    Digest certificate_digest; /* what SCRAM binds a log-in to */
    TlsContext *tls;
} Credentials;

/* The certificate is signed by its own key and names `host`, which may be an IP address. The
 * strings are in the arena. */
MUST_CHECK Status credentials_create(Arena *arena, const char *host, Credentials *out, Error *err);
/* Zeroed credentials are allowed. */
void credentials_destroy(Credentials *credentials);

MUST_CHECK Status random_fill(void *bytes, size_t length, Error *err);
/* TOKEN_LENGTH random characters of base64. */
MUST_CHECK Status random_token(Arena *arena, const char **out, Error *err);
RETURNS_NONNULL const char *base64_encode(Arena *arena, const void *bytes, size_t length);
