#include "coordinator/pgwire/access/credentials.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

enum { DAY_SECONDS = 24 * 60 * 60, VALID_DAYS = 3650 };

static Status openssl_failure(const char *goal, Error *err)
{
    const char *reason = ERR_reason_error_string(ERR_get_error());
    return error_set(err, SQLSTATE_INTERNAL_ERROR, "could not make %s: %s", goal,
                     reason != NULL ? reason : "OpenSSL gave no reason");
}

Status random_fill(void *bytes, size_t length, Error *err)
{
    return RAND_bytes(bytes, (int)length) == 1 ? STATUS_OK : openssl_failure("random bytes", err);
}

const char *base64_encode(Arena *arena, const void *bytes, size_t length)
{
    unsigned char *text = arena_allocate(arena, (length + 2) / 3 * 4 + 1);
    EVP_EncodeBlock(text, bytes, (int)length);
    return (const char *)text;
}

Status random_token(Arena *arena, const char **out, Error *err)
{
    uint8_t bytes[TOKEN_LENGTH / 4 * 3];
    TRY(random_fill(bytes, sizeof bytes, err));
    *out = base64_encode(arena, bytes, sizeof bytes);
    return STATUS_OK;
}

static bool name_host(Arena *arena, X509 *certificate, const char *host)
{
    ASN1_OCTET_STRING *address = a2i_IPADDRESS(host);
    const char *name = arena_format(arena, "%s:%s", address != NULL ? "IP" : "DNS", host);
    ASN1_OCTET_STRING_free(address);
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, name);
    const bool is_named = extension != NULL && X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
    return is_named;
}

static bool name_subject_and_issuer(X509 *certificate)
{
    X509_NAME *name = X509_NAME_new();
    const bool is_named = name != NULL &&
                          X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                                     (const unsigned char *)"pxq", -1, -1, 0) &&
                          X509_set_subject_name(certificate, name) &&
                          X509_set_issuer_name(certificate, name);
    X509_NAME_free(name);
    return is_named;
}

/* It is valid from yesterday, for clients whose clocks are behind. */
static bool sign_certificate(Arena *arena, X509 *certificate, EVP_PKEY *key, const char *host)
{
    uint64_t serial = 0;
    return RAND_bytes((unsigned char *)&serial, sizeof serial) == 1 &&
           ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial) &&
           X509_set_version(certificate, X509_VERSION_3) &&
           X509_gmtime_adj(X509_getm_notBefore(certificate), -DAY_SECONDS) &&
           X509_time_adj_ex(X509_getm_notAfter(certificate), VALID_DAYS, 0, NULL) &&
           name_subject_and_issuer(certificate) && X509_set_pubkey(certificate, key) &&
           name_host(arena, certificate, host) && X509_sign(certificate, key, EVP_sha256());
}

static bool take_text(Arena *arena, BIO *memory, const char **out)
{
    char *bytes = NULL;
    const long length = BIO_get_mem_data(memory, &bytes);
    *out = arena_string(arena, bytes, (size_t)length);
    return BIO_reset(memory) == 1;
}

static bool describe(Arena *arena, X509 *certificate, EVP_PKEY *key, Credentials *out)
{
    BIO *memory = BIO_new(BIO_s_mem());
    const bool is_described =
        memory != NULL && PEM_write_bio_X509(memory, certificate) &&
        take_text(arena, memory, &out->certificate_pem) &&
        PEM_write_bio_PrivateKey(memory, key, NULL, NULL, 0, NULL, NULL) &&
        take_text(arena, memory, &out->key_pem) &&
        X509_digest(certificate, EVP_sha256(), out->certificate_digest.bytes, NULL);
    BIO_free(memory);
    return is_described;
}

static bool configure(TlsContext *tls, X509 *certificate, EVP_PKEY *key)
{
    SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF);
    return SSL_CTX_set_num_tickets(tls, 0) && SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION) &&
           SSL_CTX_use_certificate(tls, certificate) && SSL_CTX_use_PrivateKey(tls, key);
}

Status credentials_create(Arena *arena, const char *host, Credentials *out, Error *err)
{
    TRY(random_token(arena, &out->secret, err));
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    out->tls = SSL_CTX_new(TLS_server_method());
    const bool is_made = key != NULL && certificate != NULL && out->tls != NULL &&
                         sign_certificate(arena, certificate, key, host) &&
                         describe(arena, certificate, key, out) &&
                         configure(out->tls, certificate, key);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return is_made ? STATUS_OK : openssl_failure("a certificate", err);
}

void credentials_destroy(Credentials *credentials)
{
    SSL_CTX_free(credentials->tls);
}
