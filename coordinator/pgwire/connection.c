#include "coordinator/pgwire/connection.h"

#include "common/clock.h"
#include "common/memory.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>

enum {
    MAX_MESSAGE_BYTES = 256 << 20,
    MAX_LOGIN_MESSAGE_BYTES = 10000,
    READ_BYTES = 16 << 10,
    KEPT_BUFFER_BYTES = 1 << 20,
    STALL_SECONDS = 30,
    PROMPT_ANSWER_NS = 50000
};

struct Connection {
    int socket;
    SSL *tls;                   /* NULL for plain text */
    uint64_t login_deadline_ns; /* 0 after log-in */
    Buffer input, output;
    size_t consumed; /* bytes of the input that have been given out */
    bool cannot_read, cannot_write;
    bool has_unsent_bytes; /* the last write stopped short, perhaps inside a message */
    bool is_prompt;        /* the last wait for the client took less than PROMPT_ANSWER_NS */
    atomic_bool is_interrupted;
    const OutputSpool *spool;
};

/* One attempt to read or write. With neither bytes nor an event to wait for, the client is gone. */
typedef struct Progress {
    size_t bytes;
    short awaited;
} Progress;

Connection *connection_create(int socket)
{
    Connection *connection = memory_allocate_zeroed(sizeof *connection);
    connection->socket = socket;
    return connection;
}

void connection_destroy(Connection *connection)
{
    if (connection->tls != NULL && !connection_is_broken(connection))
        (void)SSL_shutdown(connection->tls);
    ERR_clear_error();
    SSL_free(connection->tls);
    buffer_destroy(&connection->input);
    buffer_destroy(&connection->output);
    memory_free(connection, sizeof *connection);
}

void connection_set_login_deadline(Connection *connection, uint64_t deadline_ns)
{
    connection->login_deadline_ns = deadline_ns;
}

bool connection_is_broken(const Connection *connection)
{
    return connection->cannot_read || connection->cannot_write;
}

void connection_interrupt(Connection *connection)
{
    connection->is_interrupted = true;
    (void)shutdown(connection->socket, SHUT_RD);
}

static Status lost(const Connection *connection, Error *err)
{
    if (connection->is_interrupted)
        return error_set(err, SQLSTATE_ADMIN_SHUTDOWN,
                         "the connection was ended by a shutdown or by KILL SESSION");
    return error_set(err, SQLSTATE_CONNECTION_FAILURE, "the client has left");
}

static Progress socket_progress(ssize_t result, short event)
{
    if (result >= 0)
        return (Progress){.bytes = (size_t)result};
    return (Progress){.awaited = (short)(errno == EAGAIN || errno == EINTR ? event : 0)};
}

static Progress tls_progress(SSL *tls, int result)
{
    if (result > 0)
        return (Progress){.bytes = (size_t)result};
    const int reason = SSL_get_error(tls, result);
    ERR_clear_error();
    if (reason == SSL_ERROR_WANT_READ)
        return (Progress){.awaited = POLLIN};
    return (Progress){.awaited = reason == SSL_ERROR_WANT_WRITE ? POLLOUT : 0};
}

static Progress try_read(Connection *connection)
{
    void *room = buffer_reserve(&connection->input, READ_BYTES);
    if (connection->tls != NULL)
        return tls_progress(connection->tls, SSL_read(connection->tls, room, READ_BYTES));
    const size_t room_bytes = connection->input.capacity - connection->input.length;
    return socket_progress(recv(connection->socket, room, room_bytes, 0), POLLIN);
}

static Progress try_write(Connection *connection, Text bytes)
{
    if (connection->tls != NULL)
        return tls_progress(connection->tls, SSL_write(connection->tls, bytes.bytes,
                                                       (int)MIN(bytes.length, (size_t)INT_MAX)));
    return socket_progress(send(connection->socket, bytes.bytes, bytes.length, MSG_NOSIGNAL),
                           POLLOUT);
}

static Status await(const Connection *connection, short event, bool is_mid_message, Error *err)
{
    if (event == 0)
        return lost(connection, err);
    const uint64_t deadline_ns = connection->login_deadline_ns;
    int timeout_ms = is_mid_message ? STALL_SECONDS * 1000 : -1;
    if (deadline_ns != 0)
        timeout_ms = (int)((deadline_ns - MIN(clock_now_ns(), deadline_ns)) / 1000000);
    struct pollfd watched = {.fd = connection->socket, .events = (short)(event | POLLRDHUP)};
    const int ready = timeout_ms != 0 ? poll(&watched, 1, timeout_ms) : 0;
    if (ready == 0)
        return error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "the client took too long to %s",
                         deadline_ns != 0 ? "log in" : "finish a message");
    return ready < 0 || (watched.revents & event) != 0 ? STATUS_OK : lost(connection, err);
}

static Status shake_hands(Connection *connection, TlsContext *context, Error *err)
{
    /* Somebody between us and the client could have added these bytes. */
    if (connection->consumed < connection->input.length)
        return error_set(err, SQLSTATE_PROTOCOL_VIOLATION,
                         "unencrypted data followed the request for TLS");
    connection->tls = SSL_new(context);
    if (connection->tls == NULL || SSL_set_fd(connection->tls, connection->socket) != 1)
        return error_set(err, SQLSTATE_INSUFFICIENT_RESOURCES, "could not start TLS");
    for (;;) {
        const Progress progress = tls_progress(connection->tls, SSL_accept(connection->tls));
        if (progress.bytes > 0)
            return STATUS_OK;
        TRY(await(connection, progress.awaited, true, err));
    }
}

Status connection_start_tls(Connection *connection, TlsContext *context, Error *err)
{
    const Status status = shake_hands(connection, context, err);
    connection->cannot_read = connection->cannot_write = status != STATUS_OK;
    return status;
}

static Text unread_input(const Connection *connection)
{
    return (Text){connection->input.bytes + connection->consumed,
                  connection->input.length - connection->consumed};
}

static void drop_consumed_input(Connection *connection)
{
    Buffer *input = &connection->input;
    if (connection->consumed == 0)
        return;
    const Text unread = unread_input(connection);
    memmove(input->bytes, unread.bytes, unread.length);
    input->length = unread.length;
    connection->consumed = 0;
    if (input->length == 0 && input->capacity > KEPT_BUFFER_BYTES)
        buffer_destroy(input);
}

/* Waking a thread takes longer than a prompt client does, so that one is waited for awake. */
static Status read_some(Connection *connection, Error *err)
{
    const uint64_t prompt_until_ns = clock_now_ns() + PROMPT_ANSWER_NS;
    Progress progress = try_read(connection);
    while (progress.bytes == 0) {
        if (connection->is_prompt && progress.awaited != 0 && clock_now_ns() < prompt_until_ns)
            (void)sched_yield();
        else
            TRY(await(connection, progress.awaited, connection->input.length > 0, err));
        progress = try_read(connection);
    }
    connection->input.length += progress.bytes;
    connection->is_prompt = clock_now_ns() < prompt_until_ns;
    return STATUS_OK;
}

/* Reads until `length` bytes are unread. The buffer grows with what arrives, not with `length`. */
static Status fill(Connection *connection, size_t length, Error *err)
{
    Buffer *input = &connection->input;
    while (input->length - connection->consumed < length) {
        if (connection->is_interrupted)
            return lost(connection, err);
        drop_consumed_input(connection);
        if (input->capacity > KEPT_BUFFER_BYTES && input->capacity - input->length < READ_BYTES)
            TRY(memory_admit(input->capacity, err));
        TRY(read_some(connection, err));
    }
    return STATUS_OK;
}

static Status read_frame(Connection *connection, bool has_type, PgMessage *out, Error *err)
{
    if (connection_is_broken(connection) || connection->is_interrupted)
        return lost(connection, err);
    TRY(fill(connection, has_type + sizeof(int32_t), err));
    PgMessage header = {.rest = unread_input(connection)};
    const char type = (char)(has_type ? message_read_byte(&header) : 0);
    const int32_t length = message_read_int32(&header);
    const int32_t limit =
        connection->login_deadline_ns != 0 ? MAX_LOGIN_MESSAGE_BYTES : MAX_MESSAGE_BYTES;
    if (length < (int32_t)sizeof length || length > limit)
        return error_set(err, SQLSTATE_PROTOCOL_VIOLATION,
                         "a message's length must be from 4 to %d bytes, not %d", limit, length);
    const size_t frame_bytes = has_type + (size_t)length;
    TRY(fill(connection, frame_bytes, err));
    const Text frame = {unread_input(connection).bytes, frame_bytes};
    connection->consumed += frame_bytes;
    *out = (PgMessage){.type = type, .rest = text_after(frame, has_type + sizeof length)};
    return STATUS_OK;
}

static Status read_message(Connection *connection, bool has_type, PgMessage *out, Error *err)
{
    const Status status = read_frame(connection, has_type, out, err);
    connection->cannot_read |= status != STATUS_OK;
    return status;
}

Status connection_read(Connection *connection, PgMessage *out, Error *err)
{
    return read_message(connection, true, out, err);
}

bool connection_next_is(const Connection *connection, char type)
{
    const Text unread = unread_input(connection);
    return unread.length > 0 && unread.bytes[0] == type;
}

Status connection_read_untyped(Connection *connection, PgMessage *out, Error *err)
{
    return read_message(connection, false, out, err);
}

Buffer *connection_output(Connection *connection)
{
    return &connection->output;
}

/* Leaves in *rest what was not sent. */
static Status send_bytes(Connection *connection, Text *rest, bool waits, Error *err)
{
    if (connection->cannot_write)
        return lost(connection, err);
    while (rest->length > 0) {
        const Progress progress = try_write(connection, *rest);
        *rest = text_after(*rest, progress.bytes);
        connection->has_unsent_bytes = rest->length > 0;
        if (progress.awaited != 0 && !waits)
            break;
        if (progress.bytes == 0 && await(connection, progress.awaited, false, err) != STATUS_OK) {
            connection->cannot_write = true;
            return STATUS_FAILED;
        }
    }
    return STATUS_OK;
}

Status connection_write(Connection *connection, Text bytes, Error *err)
{
    return send_bytes(connection, &bytes, true, err);
}

Status connection_write_some(Connection *connection, Text bytes, size_t *written, Error *err)
{
    Text rest = bytes;
    const Status status = send_bytes(connection, &rest, false, err);
    *written = bytes.length - rest.length;
    return status;
}

Status connection_flush(Connection *connection, Error *err)
{
    Buffer *output = &connection->output;
    const Status status = connection_write(connection, (Text){output->bytes, output->length}, err);
    output->length = 0;
    if (output->capacity > KEPT_BUFFER_BYTES)
        buffer_destroy(output);
    return status;
}

void connection_send_fatal(Connection *connection, const Error *reason)
{
    if (connection->has_unsent_bytes)
        return;
    Buffer *output = &connection->output;
    message_add_error(output, SEVERITY_FATAL, reason, text_of(""));
    Error ignored;
    Text rest = {output->bytes, output->length};
    (void)!send_bytes(connection, &rest, false, &ignored);
    connection->cannot_write = true;
}

static Status begin_copy(void *context, bool is_inbound, size_t column_count, Error *err)
{
    Connection *connection = context;
    Buffer *out = &connection->output;
    const size_t start = message_begin(out, is_inbound ? 'G' : 'H');
    message_add_byte(out, 0); /* text, as is each column */
    message_add_int16(out, (int16_t)column_count);
    for (size_t column = 0; column < column_count; column++)
        message_add_int16(out, 0);
    message_end(out, start);
    return is_inbound ? connection->spool->flush(connection->spool->context, err) : STATUS_OK;
}

static Status read_copy_data(void *context, Text *out, Error *err)
{
    Connection *connection = context;
    PgMessage message;
    /* A client may send Flush and Sync before it learns that its statement was a COPY. */
    do
        TRY(connection_read(connection, &message, err));
    while (message.type == 'H' || message.type == 'S' ||
           (message.type == 'd' && message.rest.length == 0));
    *out = message.type == 'd' ? message.rest : text_of("");
    if (message.type == 'd' || message.type == 'c')
        return STATUS_OK;
    if (message.type == 'f')
        return error_set(err, SQLSTATE_QUERY_CANCELED, "the client gave up its COPY: %s",
                         message_read_string(&message));
    connection->cannot_read = true;
    return error_set(err, SQLSTATE_PROTOCOL_VIOLATION,
                     "a message of type 0x%02X came during COPY FROM STDIN", (uint8_t)message.type);
}

static Status write_copy_row(void *context, Text row, Error *err)
{
    Connection *connection = context;
    message_add(&connection->output, 'd', row);
    return connection->spool->offer(connection->spool->context, err);
}

static Status end_copy(void *context, Error *err)
{
    (void)err;
    message_add(connection_output(context), 'c', text_of(""));
    return STATUS_OK;
}

CopyChannel connection_copy_channel(Connection *connection, const OutputSpool *spool)
{
    connection->spool = spool;
    return (CopyChannel){connection, begin_copy, read_copy_data, write_copy_row, end_copy};
}
