/* listeners.h: the sockets on which a server waits for clients. */
#pragma once
#include "common/arena.h"
#include "common/error.h"

typedef struct ListenOptions {
    const char *socket_directory; /* NULL for a new one */
    const char *address;          /* NULL for no TCP */
    uint16_t port;                /* 0: the system's choice with TCP, else PostgreSQL's own */
} ListenOptions;

typedef enum { LISTENER_LOCAL, LISTENER_TCP, LISTENER_COUNT } ListenerKind;

typedef struct Listeners {
    int sockets[LISTENER_COUNT]; /* non-blocking, or -1 */
    uint16_t port;
    const char *directory;   /* from the root */
    const char *socket_path; /* NULL until the socket is ours */
    const char *host;        /* by which clients reach the TCP socket; NULL without one */
    bool owns_directory;
} Listeners;

/* A new directory goes under `temporary_directory`. Close *out even after a failure. */
MUST_CHECK Status listeners_open(Arena *arena, const ListenOptions *options,
                                 const char *temporary_directory, Listeners *out, Error *err);
/* Removes the Unix socket, and its directory if that was not named. */
void listeners_close(Listeners *listeners);
