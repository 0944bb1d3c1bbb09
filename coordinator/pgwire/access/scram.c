#include "coordinator/pgwire/access/scram.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

enum { ITERATION_COUNT = 4096, SALT_BYTES = 16 };
enum { AUTHENTICATION_SASL = 10, AUTHENTICATION_SASL_CONTINUE, AUTHENTICATION_SASL_FINAL };

static const char bound_mechanism[] = "SCRAM-SHA-256-PLUS", unbound_mechanism[] = "SCRAM-SHA-256";
static const char bound_header[] = "p=tls-server-end-point,,", unbound_header[] = "n,,";

typedef struct Exchange {
    Arena *arena;
    Connection *connection;
    const Credentials *credentials;
    bool is_bound;
    const char *client_first; /* without its header */
    const char *server_first, *nonce;
    uint8_t salt[SALT_BYTES];
} Exchange;

static Status malformed(const char *reason, Error *err)
{
    return error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "malformed SCRAM message: %s", reason);
}

static void add_request(Buffer *out, int32_t code, Text data)
{
    const size_t start = message_begin(out, 'R');
    message_add_int32(out, code);
    buffer_append(out, data.bytes, data.length);
    message_end(out, start);
}

static Status ask(const Exchange *exchange, int32_t code, Text data, PgMessage *answer, Error *err)
{
    add_request(connection_output(exchange->connection), code, data);
    TRY(connection_flush(exchange->connection, err));
    TRY(connection_read(exchange->connection, answer, err));
    return answer->type == 'p' ? STATUS_OK : malformed("it is not a SASL response", err);
}

static Status to_string(Arena *arena, Text text, const char **out, Error *err)
{
    *out = arena_string(arena, text.bytes, text.length);
    return strlen(*out) == text.length ? STATUS_OK : malformed("it holds a zero byte", err);
}

/* Takes "x=value" and its comma off the front, or returns NULL if that is not what stands there. */
static const char *take_attribute(Arena *arena, const char **rest, char name)
{
    if ((*rest)[0] != name || (*rest)[1] != '=')
        return NULL;
    const char *value = *rest + 2;
    const size_t length = strcspn(value, ",");
    *rest = value + length + (value[length] == ',');
    return arena_string(arena, value, length);
}

static Status choose_mechanism(Exchange *exchange, Error *err)
{
    static const char offered[] = "SCRAM-SHA-256-PLUS\0SCRAM-SHA-256\0";
    PgMessage answer;
    TRY(ask(exchange, AUTHENTICATION_SASL, (Text){offered, sizeof offered}, &answer, err));
    const char *mechanism = message_read_string(&answer);
    const Text data = message_read_bytes(&answer, (uint32_t)message_read_int32(&answer));
    TRY(message_finish(&answer, err));
    exchange->is_bound = strcmp(mechanism, bound_mechanism) == 0;
    if (!exchange->is_bound && strcmp(mechanism, unbound_mechanism) != 0)
        return malformed("its mechanism was not offered", err);
    /* This also refuses "y,,", from a client that was told that the server cannot bind. */
    const Text header = text_of(exchange->is_bound ? bound_header : unbound_header);
    if (!text_starts_with(data, header))
        return malformed("its channel binding does not suit its mechanism", err);
    return to_string(exchange->arena, text_after(data, header.length), &exchange->client_first,
                     err);
}

static Status make_challenge(Exchange *exchange, Error *err)
{
    Arena *arena = exchange->arena;
    const char *rest = exchange->client_first;
    const char *user = take_attribute(arena, &rest, 'n'); /* the start-up packet's name counts */
    const char *client_nonce = take_attribute(arena, &rest, 'r');
    if (user == NULL || client_nonce == NULL)
        return malformed("it lacks a name or a nonce", err);
    const char *server_nonce = NULL;
    TRY(random_token(arena, &server_nonce, err));
    TRY(random_fill(exchange->salt, SALT_BYTES, err));
    exchange->nonce = arena_format(arena, "%s%s", client_nonce, server_nonce);
    exchange->server_first =
        arena_format(arena, "r=%s,s=%s,i=%d", exchange->nonce,
                     base64_encode(arena, exchange->salt, SALT_BYTES), ITERATION_COUNT);
    return STATUS_OK;
}

static const char *expected_binding(const Exchange *exchange)
{
    if (!exchange->is_bound)
        return base64_encode(exchange->arena, unbound_header, strlen(unbound_header));
    enum { HEADER_BYTES = sizeof bound_header - 1 };
    uint8_t binding[HEADER_BYTES + SHA256_BYTES];
    memcpy(binding, bound_header, HEADER_BYTES);
    memcpy(binding + HEADER_BYTES, exchange->credentials->certificate_digest.bytes, SHA256_BYTES);
    return base64_encode(exchange->arena, binding, sizeof binding);
}

static bool sign(const Digest *key, const char *text, Digest *out)
{
    return HMAC(EVP_sha256(), key->bytes, SHA256_BYTES, (const unsigned char *)text, strlen(text),
                out->bytes, NULL) != NULL;
}

/* The server holds the secret itself, so it works out the very proof that the client must give. */
static Status compute_proofs(const Exchange *exchange, const char *transcript, Digest *client_proof,
                             Digest *server_proof, Error *err)
{
    Digest salted;
    Digest client_key;
    Digest stored_key;
    Digest server_key;
    if (!(PKCS5_PBKDF2_HMAC(exchange->credentials->secret, TOKEN_LENGTH, exchange->salt, SALT_BYTES,
                            ITERATION_COUNT, EVP_sha256(), SHA256_BYTES, salted.bytes) &&
          sign(&salted, "Client Key", &client_key) &&
          SHA256(client_key.bytes, SHA256_BYTES, stored_key.bytes) &&
          sign(&stored_key, transcript, client_proof) && sign(&salted, "Server Key", &server_key) &&
          sign(&server_key, transcript, server_proof)))
        return error_set(err, SQLSTATE_INTERNAL_ERROR, "could not compute a SCRAM proof");
    for (size_t index = 0; index < SHA256_BYTES; index++)
        client_proof->bytes[index] ^= client_key.bytes[index];
    return STATUS_OK;
}

static Status check_response(const Exchange *exchange, const char *response, Error *err)
{
    Arena *arena = exchange->arena;
    const char *rest = response;
    const char *binding = take_attribute(arena, &rest, 'c');
    const char *nonce = take_attribute(arena, &rest, 'r');
    const char *last_comma = strrchr(response, ',');
    rest = last_comma != NULL ? last_comma + 1 : "";
    const char *proof = take_attribute(arena, &rest, 'p');
    if (binding == NULL || nonce == NULL || proof == NULL || strcmp(nonce, exchange->nonce) != 0)
        return malformed("it lacks a binding, the nonce or a proof", err);
    if (strcmp(binding, expected_binding(exchange)) != 0)
        return error_set(err, SQLSTATE_INVALID_AUTHORIZATION,
                         "the log-in is bound to another certificate than the server's");

    const char *transcript =
        arena_format(arena, "%s,%s,%.*s", exchange->client_first, exchange->server_first,
                     (int)(last_comma - response), response);
    Digest client_proof;
    Digest server_proof;
    TRY(compute_proofs(exchange, transcript, &client_proof, &server_proof, err));
    const char *expected = base64_encode(arena, client_proof.bytes, SHA256_BYTES);
    if (strlen(proof) != strlen(expected) || CRYPTO_memcmp(proof, expected, strlen(proof)) != 0)
        return error_set(err, SQLSTATE_INVALID_PASSWORD, "password authentication failed");
    const char *verifier = base64_encode(arena, server_proof.bytes, SHA256_BYTES);
    add_request(connection_output(exchange->connection), AUTHENTICATION_SASL_FINAL,
                text_of(arena_format(arena, "v=%s", verifier)));
    return STATUS_OK;
}

Status scram_authenticate(Arena *arena, Connection *connection, const Credentials *credentials,
                          Error *err)
{
    Exchange exchange = {.arena = arena, .connection = connection, .credentials = credentials};
    TRY(choose_mechanism(&exchange, err));
    TRY(make_challenge(&exchange, err));
    PgMessage answer;
    TRY(ask(&exchange, AUTHENTICATION_SASL_CONTINUE, text_of(exchange.server_first), &answer, err));
    const char *response = NULL;
    TRY(to_string(arena, answer.rest, &response, err));
    return check_response(&exchange, response, err);
}
