#include "coordinator/pgwire/access/listeners.h"

#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { DEFAULT_PORT = 5432, SOCKET_TYPE = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC };

/* The address that stands for all of a host's is of no use to clients. */
static Status find_host_and_port(Arena *arena, const char *given, Listeners *out, Error *err)
{
    struct sockaddr_storage address;
    socklen_t length = sizeof address;
    char host[NI_MAXHOST];
    char port[NI_MAXSERV];
    if (getsockname(out->sockets[LISTENER_TCP], (struct sockaddr *)&address, &length) != 0 ||
        getnameinfo((struct sockaddr *)&address, length, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return error_system(err, "could not find the port on \"%s\"", given);
    out->port = (uint16_t)strtoul(port, NULL, 10);
    const bool is_wildcard = strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0;
    if (is_wildcard && gethostname(host, sizeof host) != 0)
        return error_system(err, "could not find the host's name");
    out->host = arena_format(arena, "%s", is_wildcard ? host : given);
    return STATUS_OK;
}

static Status listen_on_tcp(Arena *arena, const ListenOptions *options, Listeners *out, Error *err)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    const int failure =
        getaddrinfo(options->address, arena_format(arena, "%u", options->port), &hints, &found);
    if (failure != 0)
        return error_set(err, SQLSTATE_IO_ERROR, "could not resolve \"%s\": %s", options->address,
                         gai_strerror(failure));
    const int listener = out->sockets[LISTENER_TCP] = socket(found->ai_family, SOCKET_TYPE, 0);
    const bool is_listening =
        listener >= 0 &&
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, found->ai_addr, found->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0;
    freeaddrinfo(found);
    if (!is_listening)
        return error_system(err, "could not listen on \"%s\", port %u", options->address,
                            options->port);
    return find_host_and_port(arena, options->address, out, err);
}

/* With "/" or "/." at its end, a link's name would stand for what it points to. */
static const char *trim_directory_name(Arena *arena, const char *path)
{
    size_t length = strlen(path);
    while (length > 1 &&
           (path[length - 1] == '/' || (path[length - 1] == '.' && path[length - 2] == '/')))
        length--;
    return arena_string(arena, path, length);
}

static const char *directory_fault(const struct stat *status)
{
    if (S_ISLNK(status->st_mode))
        return "is a symbolic link";
    if (!S_ISDIR(status->st_mode))
        return "is not a directory";
    if (status->st_uid != geteuid())
        return "belongs to another account";
    return (status->st_mode & (S_IRWXG | S_IRWXO)) != 0 ? "is open to other accounts" : NULL;
}

static Status prepare_private_directory(const char *path, Error *err)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        TRY(directory_create(path, err));
    if (lstat(path, &status) != 0)
        return error_system(err, "could not examine socket directory \"%s\"", path);
    const char *fault = directory_fault(&status);
    if (fault == NULL)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_INSUFFICIENT_PRIVILEGE, "socket directory \"%s\" %s", path, fault);
    return error_hint(err, "Name a new directory, or one of your own with mode 0700.");
}

/* A server that was killed leaves a socket on which nobody answers. */
static void remove_stale_socket(const struct sockaddr_un *address)
{
    struct stat status;
    if (lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;
    const int probe = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (probe < 0)
        return;
    if (connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
        errno == ECONNREFUSED)
        file_remove(address->sun_path);
    close(probe);
}

static Status listen_locally(Arena *arena, Listeners *out, Error *err)
{
    const char *path = arena_format(arena, "%s/.s.PGSQL.%u", out->directory, out->port);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path) {
        error_fill(err, 0, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                   "socket path \"%s\" is longer than %zu bytes", path,
                   sizeof address.sun_path - 1);
        return error_hint(err, "Give a shorter directory with --socket-dir.");
    }
    memcpy(address.sun_path, path, strlen(path) + 1);
    remove_stale_socket(&address);
    const int listener = out->sockets[LISTENER_LOCAL] = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0)
        out->socket_path = path;
    if (out->socket_path == NULL || listen(listener, SOMAXCONN) != 0 ||
        chmod(path, S_IRUSR | S_IWUSR) != 0)
        return error_system(err, "could not listen on \"%s\"", path);
    return STATUS_OK;
}

Status listeners_open(Arena *arena, const ListenOptions *options, const char *temporary_directory,
                      Listeners *out, Error *err)
{
    *out =
        (Listeners){.sockets = {-1, -1}, .port = options->port != 0 ? options->port : DEFAULT_PORT};
    if (options->socket_directory != NULL) {
        out->directory = trim_directory_name(arena, options->socket_directory);
        TRY(prepare_private_directory(out->directory, err));
    } else {
        TRY(directory_create_temporary(arena, temporary_directory, &out->directory, err));
        out->owns_directory = true;
    }
    TRY(path_resolve(arena, out->directory, &out->directory, err));
    if (options->address != NULL)
        TRY(listen_on_tcp(arena, options, out, err));
    return listen_locally(arena, out, err);
}

void listeners_close(Listeners *listeners)
{
    if (listeners->socket_path != NULL)
        file_remove(listeners->socket_path);
    if (listeners->owns_directory)
        file_remove(listeners->directory);
    for (ListenerKind kind = 0; kind < LISTENER_COUNT; kind++)
        if (listeners->sockets[kind] >= 0)
            close(listeners->sockets[kind]);
}
