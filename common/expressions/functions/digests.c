/* Hashes, and random values. */
#include "common/expressions/call.h"
#include "common/hash.h"
#include "common/kernels/md5.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

static void append_hexadecimal(Text *text, const uint8_t *bytes, size_t count)
{
    static const char digits[] = "0123456789abcdef";
    char *end = (char *)text->bytes + text->length;
    for (size_t index = 0; index < count; index++) {
        end[2 * index] = digits[bytes[index] >> 4];
        end[2 * index + 1] = digits[bytes[index] & 15];
    }
    text->length += 2 * count;
}

static Status start_texts_of(const Call *call, size_t bytes, Text **out, Error *err)
{
    *out = ARENA_ARRAY(call->scratch, Text, call->count);
    for (size_t row = 0; row < call->count; row++)
        (*out)[row].length = bytes;
    return call_start_texts(call, *out, err);
}

static Status refuse_library(const Call *call, Error *err)
{
    return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "OpenSSL does not provide %s here",
                     call->expr->function->name);
}

static Status digest_rows(const Call *call, EVP_MD_CTX *context, const EVP_MD *method, Vector *out,
                          Error *err)
{
    const Text *texts = call_texts(call, 0);
    Text *results;
    TRY(start_texts_of(call, 2 * (size_t)EVP_MD_get_size(method), &results, err));
    for (size_t row = 0; row < call->count; row++) {
        uint8_t digest[EVP_MAX_MD_SIZE];
        unsigned length;
        if (!EVP_DigestInit_ex2(context, row == 0 ? method : NULL, NULL) ||
            !EVP_DigestUpdate(context, texts[row].bytes, texts[row].length) ||
            !EVP_DigestFinal_ex(context, digest, &length))
            return refuse_library(call, err);
        append_hexadecimal(&results[row], digest, length);
    }
    *out = vector_of_texts(results);
    return STATUS_OK;
}

/* The function's name is OpenSSL's name for the digest. */
static Status run_digest(Call *call, Vector *out, Error *err)
{
    EVP_MD *method = EVP_MD_fetch(NULL, call->expr->function->name, NULL);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const Status status = method != NULL && context != NULL
                              ? digest_rows(call, context, method, out, err)
                              : refuse_library(call, err);
    EVP_MD_CTX_free(context);
    EVP_MD_free(method);
    return status;
}

/* Lanes pay only while they are about a quarter full. */
static bool fills_lanes(const Text *texts, size_t count)
{
    enum { PADDING_BYTES = 64 };
    size_t useful = 0;
    size_t spent = 0;
    for (size_t first = 0; first < count; first += MD5_LANES) {
        size_t longest = 0;
        for (size_t row = first; row < MIN(first + MD5_LANES, count); row++) {
            longest = MAX(longest, texts[row].length);
            useful += texts[row].length + PADDING_BYTES;
        }
        spent += (longest + PADDING_BYTES) * MD5_LANES;
    }
    return 4 * useful >= spent;
}

static Status run_md5(Call *call, Vector *out, Error *err)
{
    const Text *texts = call_texts(call, 0);
    if (!fills_lanes(texts, call->count))
        return run_digest(call, out, err);
    Text *results;
    TRY(start_texts_of(call, (size_t)2 * MD5_BYTES, &results, err));
    for (size_t first = 0; first < call->count; first += MD5_LANES) {
        const size_t count = MIN(call->count - first, (size_t)MD5_LANES);
        uint8_t digests[MD5_LANES][MD5_BYTES];
        md5_kernels()->digest(texts + first, count, digests);
        for (size_t lane = 0; lane < count; lane++)
            append_hexadecimal(&results[first + lane], digests[lane], MD5_BYTES);
    }
    *out = vector_of_texts(results);
    return STATUS_OK;
}

static Status run_hash(Call *call, Vector *out, Error *err)
{
    (void)err;
    uint64_t *hashes =
        vectors_hash(call->scratch, call->arguments, call_argument_count(call), call->count);
    for (size_t row = 0; row < call->count; row++)
        hashes[row] = hash_integer(hashes[row]) >> 1;
    *out = vector_of_exact(hashes, sizeof *hashes, 0, INT64_MAX);
    return STATUS_OK;
}

static Status draw_bytes(const Call *call, void *bytes, size_t count, Error *err)
{
    return RAND_bytes(bytes, (int)count) == 1 ? STATUS_OK : refuse_library(call, err);
}

/* Each evaluator hashes a counter from a random start, so no two servers give the same values. */
static Status run_random(Call *call, Vector *out, Error *err)
{
    if (call->state == NULL) {
        call->state = ARENA_NEW(call->arena, uint64_t);
        TRY(draw_bytes(call, call->state, sizeof(uint64_t), err));
    }
    uint64_t counter = *(uint64_t *)call->state;
    double *results = ARENA_ARRAY(call->scratch, double, call->count);
    for (size_t row = 0; row < call->count; row++) {
        counter += 0x9e3779b97f4a7c15U;
        results[row] = (double)(int64_t)(hash_integer(counter) >> 11) * 0x1p-53;
    }
    *(uint64_t *)call->state = counter;
    *out = vector_of_reals(results);
    return STATUS_OK;
}

static Status run_uuid(Call *call, Vector *out, Error *err)
{
    enum { UUID_BYTES = 16, UUID_CHARACTERS = 36 };
    static const uint8_t group_bytes[] = {4, 2, 2, 2, 6};
    uint8_t *bytes = arena_allocate(call->scratch, call->count * UUID_BYTES);
    TRY(draw_bytes(call, bytes, call->count * UUID_BYTES, err));
    Text *results;
    TRY(start_texts_of(call, UUID_CHARACTERS, &results, err));
    for (size_t row = 0; row < call->count; row++) {
        bytes[6] = (bytes[6] & 0x0f) | 0x40; /* version 4 */
        bytes[8] = (bytes[8] & 0x3f) | 0x80; /* the standard's variant */
        Text text = results[row];
        for (size_t group = 0; group < COUNT_OF(group_bytes); bytes += group_bytes[group++]) {
            text_append(&text, "-", group > 0);
            append_hexadecimal(&text, bytes, group_bytes[group]);
        }
        results[row] = text;
    }
    *out = vector_of_texts(results);
    return STATUS_OK;
}

#define DIGEST(kind) .parameters = {PARAMETER_##kind}, TYPE_TEXT, run_digest

static const Function rows[] = {
    {"md5", .parameters = {PARAMETER_TEXT}, TYPE_TEXT, run_md5,
     .summary = "The MD5 digest, in hexadecimal."},
    {"md5", .parameters = {PARAMETER_BINARY}, TYPE_TEXT, run_md5,
     .summary = "The MD5 digest, in hexadecimal."},
    {"sha1", DIGEST(TEXT), .summary = "The SHA-1 digest, in hexadecimal."},
    {"sha1", DIGEST(BINARY), .summary = "The SHA-1 digest, in hexadecimal."},
    {"sha256", DIGEST(TEXT), .summary = "The SHA-256 digest, in hexadecimal."},
    {"sha256", DIGEST(BINARY), .summary = "The SHA-256 digest, in hexadecimal."},
    {"sha512", DIGEST(TEXT), .summary = "The SHA-512 digest, in hexadecimal."},
    {"sha512", DIGEST(BINARY), .summary = "The SHA-512 digest, in hexadecimal."},
    {"hash", .parameters = {PARAMETER_ANY}, TYPE_BIGINT, run_hash, .is_variadic = true,
     .handles_nulls = true,
     .summary = "63 bits that depend on the values and their types' scales. Never NULL."},
    {"random", .result = TYPE_DOUBLE, run_random, .can_fail = call_always_can_fail,
     .is_volatile = true, .summary = "A random number, at least 0 and below 1."},
    {"gen_random_uuid", "uuid", .result = TYPE_TEXT, run_uuid, .can_fail = call_always_can_fail,
     .is_volatile = true, .summary = "A random UUID, as text."},
};

const FunctionFamily digest_functions = {rows, COUNT_OF(rows)};
