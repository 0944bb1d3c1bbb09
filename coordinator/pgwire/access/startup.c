#include "coordinator/pgwire/access/startup.h"

#include "common/types/utf8.h"

#include <ctype.h>

enum {
    PROTOCOL_MAJOR = 3,
    CANCEL_REQUEST = 1234 << 16 | 5678,
    TLS_REQUEST = 1234 << 16 | 5679,
    GSS_REQUEST = 1234 << 16 | 5680,
    MAX_ENCRYPTION_REQUESTS = 2
};

/* Takes a word off `options`, in which a backslash protects the next character. */
static char *take_word(Arena *arena, const char **options)
{
    const char *next = *options;
    while (isspace((unsigned char)*next))
        next++;
    Buffer word = {0};
    for (; *next != '\0' && !isspace((unsigned char)*next); next++) {
        next += next[0] == '\\' && next[1] != '\0';
        buffer_append(&word, next, 1);
    }
    *options = next;
    char *copy = arena_format(arena, "%s", buffer_string(&word));
    buffer_destroy(&word);
    return copy;
}

/* Each is "-c name=value", "-cname=value" or "--name=value". */
static Status add_options(Arena *arena, const char *options, Startup *out, Error *err)
{
    for (char *word; *(word = take_word(arena, &options)) != '\0';) {
        const bool is_setting = word[0] == '-' && (word[1] == 'c' || word[1] == '-');
        char *name = strcmp(word, "-c") == 0 ? take_word(arena, &options) : word + 2;
        char *equals = is_setting ? strchr(name, '=') : NULL;
        if (equals == NULL)
            return error_set(err, SQLSTATE_SYNTAX_ERROR,
                             "the connection's options must each be -c NAME=VALUE");
        *equals = '\0';
        for (char *dash = name; (dash = strchr(dash, '-')) != NULL;)
            *dash = '_';
        LIST_APPEND(arena, &out->parameters, (StartupParameter){name, equals + 1});
    }
    return STATUS_OK;
}

static Status add_parameter(Arena *arena, StartupParameter parameter, Startup *out, Error *err)
{
    if (strcmp(parameter.name, "options") == 0)
        return add_options(arena, parameter.value, out, err);
    if (strcmp(parameter.name, "replication") == 0)
        return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "replication is not supported");
    if (strcmp(parameter.name, "application_name") == 0)
        out->program = parameter.value;
    if (strcmp(parameter.name, "user") == 0)
        out->user = parameter.value;
    else if (strcmp(parameter.name, "database") == 0)
        out->service = parameter.value;
    else
        LIST_APPEND(arena, &out->parameters, parameter);
    return STATUS_OK;
}

static void add_version_offer(Buffer *out, const NameList *unknown_extensions)
{
    const size_t start = message_begin(out, 'v');
    message_add_int32(out, PROTOCOL_MAJOR << 16);
    message_add_int32(out, (int32_t)unknown_extensions->count);
    FOR_EACH (name, unknown_extensions)
        message_add_string(out, *name);
    message_end(out, start);
}

static Status read_parameters(Arena *arena, Connection *connection, uint32_t version, Text fields,
                              Startup *out, Error *err)
{
    if (version >> 16 != PROTOCOL_MAJOR)
        return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "protocol %u.%u is not supported: the server speaks 3.0", version >> 16,
                         version & UINT16_MAX);
    if (!utf8_is_valid(fields))
        return error_set(err, SQLSTATE_INVALID_ENCODING, "the start-up packet is not UTF-8");
    PgMessage packet = {.rest = text_copy(arena, fields)};
    NameList extensions = {0};
    for (const char *name; *(name = message_read_string(&packet)) != '\0';) {
        const StartupParameter parameter = {name, message_read_string(&packet)};
        if (text_starts_with(text_of(name), text_of("_pq_.")))
            LIST_APPEND(arena, &extensions, name);
        else
            TRY(add_parameter(arena, parameter, out, err));
    }
    TRY(message_finish(&packet, err));
    if (*out->user == '\0')
        return error_set(err, SQLSTATE_INVALID_AUTHORIZATION, "the start-up packet names no user");
    if ((version & UINT16_MAX) > 0 || extensions.count > 0)
        add_version_offer(connection_output(connection), &extensions);
    return STATUS_OK;
}

/* `tls` is NULL to decline. */
static Status answer_encryption_request(Connection *connection, TlsContext *tls, Error *err)
{
    TRY(connection_write(connection, text_of(tls != NULL ? "S" : "N"), err));
    return tls != NULL ? connection_start_tls(connection, tls, err) : STATUS_OK;
}

Status startup_read(Arena *arena, Connection *connection, TlsContext *tls, Startup *out, Error *err)
{
    *out = (Startup){.user = "", .program = "", .service = "pxq"};
    PgMessage packet;
    TRY(connection_read_untyped(connection, &packet, err));
    int32_t code = message_read_int32(&packet);
    bool needs_tls = tls != NULL;
    for (int count = 0;
         count < MAX_ENCRYPTION_REQUESTS && (code == TLS_REQUEST || code == GSS_REQUEST); count++) {
        TRY(message_finish(&packet, err));
        const bool accepts = needs_tls && code == TLS_REQUEST;
        TRY(answer_encryption_request(connection, accepts ? tls : NULL, err));
        needs_tls &= !accepts;
        TRY(connection_read_untyped(connection, &packet, err));
        code = message_read_int32(&packet);
    }
    if (code == CANCEL_REQUEST) {
        out->is_cancel = true;
        out->key.session_id = message_read_int32(&packet);
        out->key.secret = message_read_int32(&packet);
        return message_finish(&packet, err);
    }
    if (needs_tls) {
        error_fill(err, 0, SQLSTATE_INVALID_AUTHORIZATION, "a TCP connection must use TLS");
        return error_hint(err, "Connect with sslmode=require or stricter.");
    }
    return read_parameters(arena, connection, (uint32_t)code, packet.rest, out, err);
}
