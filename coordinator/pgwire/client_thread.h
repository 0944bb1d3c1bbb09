/* client_thread.h: one connection's thread, from its first packet to the end of its session. The
 * accepting thread starts and destroys clients, and it alone changes their list. */
#pragma once
#include "coordinator/pgwire/access/credentials.h"
#include "coordinator/pgwire/access/listeners.h"
#include "coordinator/pgwire/access/startup.h"

typedef enum { CLIENT_LOGGING_IN, CLIENT_SERVED, CLIENT_FINISHED } ClientPhase;
typedef struct ClientThread ClientThread;

typedef struct ClientThreads {
    Instance *instance;
    const Credentials *credentials; /* for those that come by TCP */
    int phase_event;                /* an eventfd, rung when a client enters a new phase */
    atomic_uint session_count;
    pthread_mutex_t lock; /* over the links, and each client's session and key */
    ClientThread *first;
} ClientThreads;

struct ClientThread {
    ClientThreads *all;
    ClientThread *next;
    ListenerKind listener;
    int socket;
    Connection *connection;
    pthread_t thread;
    _Atomic ClientPhase phase;
    bool is_ended; /* for the accepting thread alone */
    Session *session;
    CancelKey key;
};

/* Takes the socket. A client that gets no thread is told so and dropped. */
void client_thread_start(ClientThreads *all, ListenerKind listener, int socket);
/* Cancels its statement, lets no other begin, and makes its thread finish. */
void client_thread_end(ClientThread *client);
/* Waits for the thread of the client that *link points to, and takes it off the list. */
void client_thread_destroy(ClientThread **link);
