#include "coordinator/pgwire/client_thread.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/thread.h"
#include "coordinator/pgwire/access/scram.h"
#include "coordinator/pgwire/protocol.h"

#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_SESSIONS = 1000, LOGIN_SECONDS = 10, AUTHENTICATION_OK = 0 };

static void enter_phase(ClientThread *client, ClientPhase phase)
{
    client->phase = phase;
    (void)eventfd_write(client->all->phase_event, 1);
}

static void cancel_statement(ClientThreads *all, CancelKey key)
{
    pthread_mutex_lock(&all->lock);
    for (const ClientThread *client = all->first; client != NULL; client = client->next)
        if (client->session != NULL && client->key.session_id == key.session_id &&
            client->key.secret == key.secret)
            session_cancel(client->session);
    pthread_mutex_unlock(&all->lock);
}

static Status check_peer(int socket, Error *err)
{
    struct ucred peer;
    socklen_t length = sizeof peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0)
        return error_system(err, "could not learn the client's account");
    if (peer.uid != geteuid())
        return error_set(err, SQLSTATE_INVALID_AUTHORIZATION,
                         "only the account that started the server may use its socket");
    return STATUS_OK;
}

static void interrupt(void *connection)
{
    connection_interrupt(connection);
}

/* Other threads may use the session from this call until the one that passes NULL. */
static void publish_session(ClientThread *client, Session *session, CancelKey key)
{
    pthread_mutex_lock(&client->all->lock);
    client->session = session;
    client->key = key;
    pthread_mutex_unlock(&client->all->lock);
}

static void add_welcome(Buffer *out, CancelKey key)
{
    size_t start = message_begin(out, 'R');
    message_add_int32(out, AUTHENTICATION_OK);
    message_end(out, start);
    start = message_begin(out, 'K');
    message_add_int32(out, key.session_id);
    message_add_int32(out, key.secret);
    message_end(out, start);
}

static Status serve_session(ClientThread *client, Session *session, const Startup *startup,
                            Error *err)
{
    FOR_EACH (parameter, &startup->parameters)
        TRY(session_set_at_start(session, parameter->name, parameter->value, err));
    CancelKey key = {.session_id = (int32_t)session_id(session)};
    TRY(random_fill(&key.secret, sizeof key.secret, err));
    add_welcome(connection_output(client->connection), key);
    connection_set_login_deadline(client->connection, 0);
    publish_session(client, session, key);
    enter_phase(client, CLIENT_SERVED);
    protocol_serve(client->connection, session);
    publish_session(client, NULL, key);
    return STATUS_OK;
}

static Status open_session(ClientThread *client, const Startup *startup, Error *err)
{
    if (client->all->session_count > MAX_SESSIONS)
        return error_set(err, SQLSTATE_TOO_MANY_CONNECTIONS, "the server already has %d sessions",
                         MAX_SESSIONS);
    const SessionIdentity identity = {startup->user, startup->program, startup->service, interrupt,
                                      client->connection};
    Session *session = NULL;
    TRY(session_open(client->all->instance, &identity, &session, err));
    const Status status = serve_session(client, session, startup, err);
    session_close(session);
    return status;
}

static Status converse(Arena *arena, ClientThread *client, Error *err)
{
    ClientThreads *all = client->all;
    const bool is_tcp = client->listener == LISTENER_TCP;
    Startup startup;
    TRY(startup_read(arena, client->connection, is_tcp ? all->credentials->tls : NULL, &startup,
                     err));
    if (!is_tcp)
        TRY(check_peer(client->socket, err));
    if (startup.is_cancel) {
        cancel_statement(all, startup.key);
        return STATUS_OK;
    }
    if (is_tcp)
        TRY(scram_authenticate(arena, client->connection, all->credentials, err));
    all->session_count++;
    const Status status = open_session(client, &startup, err);
    all->session_count--;
    return status;
}

static void *run_client(void *argument)
{
    ClientThread *client = argument;
    Arena arena = {0};
    Error err;
    if (converse(&arena, client, &err) != STATUS_OK)
        connection_send_fatal(client->connection, &err);
    arena_destroy(&arena);
    enter_phase(client, CLIENT_FINISHED);
    return NULL;
}

static void release(ClientThread *client)
{
    connection_destroy(client->connection);
    close(client->socket);
    memory_free(client, sizeof *client);
}

void client_thread_start(ClientThreads *all, ListenerKind listener, int socket)
{
    ClientThread *client = memory_allocate(sizeof *client);
    *client = (ClientThread){.all = all,
                             .next = all->first,
                             .listener = listener,
                             .socket = socket,
                             .connection = connection_create(socket)};
    connection_set_login_deadline(client->connection,
                                  clock_now_ns() + LOGIN_SECONDS * UINT64_C(1000000000));
    Error err;
    pthread_mutex_lock(&all->lock);
    const Status status = thread_start("pxq_client", run_client, client, &client->thread, &err);
    if (status == STATUS_OK)
        all->first = client;
    pthread_mutex_unlock(&all->lock);
    if (status != STATUS_OK) {
        connection_send_fatal(client->connection, &err);
        release(client);
    }
}

void client_thread_end(ClientThread *client)
{
    /* First, so that a session that is not yet published reads no statement. */
    connection_interrupt(client->connection);
    client->is_ended = true;
    pthread_mutex_lock(&client->all->lock);
    if (client->session != NULL)
        session_kill(client->session);
    pthread_mutex_unlock(&client->all->lock);
}

void client_thread_destroy(ClientThread **link)
{
    ClientThread *client = *link;
    pthread_join(client->thread, NULL);
    pthread_mutex_lock(&client->all->lock);
    *link = client->next;
    pthread_mutex_unlock(&client->all->lock);
    release(client);
}
