#include "coordinator/pgwire/access/acceptor.h"

#include "coordinator/pgwire/client_thread.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

/* Each listener has its own count of log-ins, so that strangers on TCP cannot keep the owner out.
 * Clients past it wait in the kernel's backlog. */
enum { MAX_LOGINS = 128, EXHAUSTION_PAUSE_MS = 100 };
enum { WATCH_STOP = LISTENER_COUNT, WATCH_SHUTDOWN, WATCH_PHASES, WATCH_FIRST_CLIENT };

typedef struct Acceptor {
    const Listeners *listeners;
    int stop_event;
    ClientThreads clients;
    Buffer watched;    /* struct pollfd: the listeners, the events, then the clients in order */
    bool is_exhausted; /* the last accept found no descriptor or memory */
} Acceptor;

/* A negative descriptor only holds the place. */
static void watch(Acceptor *acceptor, int descriptor, short events)
{
    const struct pollfd entry = {.fd = descriptor, .events = events};
    buffer_append(&acceptor->watched, &entry, sizeof entry);
}

static size_t count_logins(const ClientThreads *clients, ListenerKind listener)
{
    size_t count = 0;
    for (const ClientThread *client = clients->first; client != NULL; client = client->next)
        count += client->listener == listener && client->phase == CLIENT_LOGGING_IN;
    return count;
}

/* A client that is logging in is left alone: a cancel request may hang up before it is read. */
static void choose_what_to_watch(Acceptor *acceptor)
{
    const ClientThreads *clients = &acceptor->clients;
    acceptor->watched.length = 0;
    for (ListenerKind kind = 0; kind < LISTENER_COUNT; kind++) {
        const bool has_room = !acceptor->is_exhausted && count_logins(clients, kind) < MAX_LOGINS;
        watch(acceptor, has_room ? acceptor->listeners->sockets[kind] : -1, POLLIN);
    }
    watch(acceptor, acceptor->stop_event, POLLIN);
    watch(acceptor, clients->instance->shutdown_event, POLLIN);
    watch(acceptor, clients->phase_event, POLLIN);
    for (const ClientThread *client = clients->first; client != NULL; client = client->next)
        watch(acceptor, client->phase == CLIENT_SERVED && !client->is_ended ? client->socket : -1,
              POLLRDHUP);
}

static void tend_clients(ClientThreads *clients, const struct pollfd *watched)
{
    eventfd_t count = 0;
    (void)eventfd_read(clients->phase_event, &count);
    for (ClientThread **link = &clients->first; *link != NULL; watched++) {
        if ((*link)->phase == CLIENT_FINISHED) {
            client_thread_destroy(link);
            continue;
        }
        if (watched->revents != 0)
            client_thread_end(*link);
        link = &(*link)->next;
    }
}

static void accept_client(Acceptor *acceptor, ListenerKind kind)
{
    const int socket =
        accept4(acceptor->listeners->sockets[kind], NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
        acceptor->is_exhausted = errno != EAGAIN && errno != ECONNABORTED;
        return;
    }
    if (kind == LISTENER_TCP) {
        (void)setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        (void)setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    } else {
        /* As much as TCP grows to, so that the client reads on while more rows are printed. */
        enum { SEND_BUFFER_BYTES = 2 << 20 };
        (void)setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    }
    client_thread_start(&acceptor->clients, kind, socket);
}

static Status accept_until_stopped(Acceptor *acceptor, Error *err)
{
    for (;;) {
        choose_what_to_watch(acceptor);
        struct pollfd *watched = (struct pollfd *)acceptor->watched.bytes;
        if (poll(watched, acceptor->watched.length / sizeof *watched,
                 acceptor->is_exhausted ? EXHAUSTION_PAUSE_MS : -1) < 0 &&
            errno != EINTR)
            return error_system(err, "could not wait for clients");
        if (watched[WATCH_STOP].revents != 0 || watched[WATCH_SHUTDOWN].revents != 0)
            return STATUS_OK;
        acceptor->is_exhausted = false;
        tend_clients(&acceptor->clients, watched + WATCH_FIRST_CLIENT);
        for (ListenerKind kind = 0; kind < LISTENER_COUNT; kind++)
            if (watched[kind].revents != 0)
                accept_client(acceptor, kind);
    }
}

/* The usual soft limit of 1,024 leaves too few for the clients and the database's files. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

Status acceptor_run(Instance *instance, const Listeners *listeners, const Credentials *credentials,
                    int stop_event, Error *err)
{
    Acceptor acceptor = {.listeners = listeners,
                         .stop_event = stop_event,
                         .clients = {.instance = instance,
                                     .credentials = credentials,
                                     .phase_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                     .lock = PTHREAD_MUTEX_INITIALIZER}};
    ClientThreads *clients = &acceptor.clients;
    if (clients->phase_event < 0)
        return error_system(err, "could not prepare for clients");
    raise_descriptor_limit();
    const Status status = accept_until_stopped(&acceptor, err);
    for (ClientThread *client = clients->first; client != NULL; client = client->next)
        client_thread_end(client);
    while (clients->first != NULL)
        client_thread_destroy(&clients->first);
    close(clients->phase_event);
    buffer_destroy(&acceptor.watched);
    return status;
}
