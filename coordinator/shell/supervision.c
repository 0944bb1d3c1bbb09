#include "coordinator/shell/supervision.h"

#include "coordinator/shell/interrupts.h"
#include "proto/transport/launcher.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* mpirun passes variables that start so to every host. */
static const char socket_variable[] = "OMPI_PXQ_SUPERVISOR";

enum { STREAM_COUNT = 3 };

/* One message for each standard stream, in order. */
typedef struct StreamMessage {
    char is_relayed;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr header;
} StreamMessage;

static int supervisor = -1;
static bool is_terminal_relayed;

static void prepare_message(StreamMessage *message)
{
    *message = (StreamMessage){.data = {&message->is_relayed, 1},
                               .header = {.msg_iov = &message->data,
                                          .msg_iovlen = 1,
                                          .msg_control = message->control,
                                          .msg_controllen = sizeof message->control}};
}

static void send_stream(int connection, int stream, bool is_relayed)
{
    StreamMessage message;
    prepare_message(&message);
    message.is_relayed = (char)is_relayed;
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message.header);
    *rights = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof stream), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &stream, sizeof stream);
    if (sendmsg(connection, &message.header, MSG_NOSIGNAL) < 0)
        shutdown(connection, SHUT_WR); /* so that rank 0 does not wait for it */
}

static bool receive_stream(int connection, int stream)
{
    StreamMessage message;
    prepare_message(&message);
    if (recvmsg(connection, &message.header, MSG_CMSG_CLOEXEC) != 1 ||
        CMSG_FIRSTHDR(&message.header) == NULL)
        return false;
    int descriptor = -1;
    memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&message.header)), sizeof descriptor);
    if (message.is_relayed) {
        is_terminal_relayed = true;
    } else {
        /* mpirun ends a rank's input once its outputs are closed, so its pipes stay open. */
        (void)fcntl(stream, F_DUPFD_CLOEXEC, STREAM_COUNT);
        (void)dup2(descriptor, stream);
    }
    close(descriptor);
    return true;
}

/* 0 unless it has this process's user id. */
static pid_t trusted_peer(int connection)
{
    struct ucred peer;
    socklen_t length = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0)
        return 0;
    return peer.uid == geteuid() ? peer.pid : 0;
}

Status supervision_listen(int *listener, Error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t length = sizeof address;
    *listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Given no name, the kernel picks one: a zero byte and five digits. */
    if (*listener < 0 || bind(*listener, (struct sockaddr *)&address, sizeof(sa_family_t)) != 0 ||
        listen(*listener, SOMAXCONN) != 0 ||
        getsockname(*listener, (struct sockaddr *)&address, &length) != 0 ||
        setenv(socket_variable, address.sun_path + 1, true) != 0)
        return error_system(err, "could not open a socket for the coordinator");
    return STATUS_OK;
}

int supervision_accept(int listener, bool lends_terminal, pid_t *coordinator)
{
    const int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0)
        return -1;
    *coordinator = trusted_peer(connection);
    if (*coordinator == 0) {
        close(connection);
        return -1;
    }
    if (lends_terminal)
        (void)tcsetpgrp(STDIN_FILENO, getpgid(*coordinator));
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        send_stream(connection, stream,
                    stream == STDIN_FILENO && isatty(stream) && !lends_terminal);
    return connection;
}

bool supervision_read_end(int connection, JobEnd *out)
{
    return recv(connection, out, sizeof *out, 0) == sizeof *out;
}

static bool connect_to(const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t length = MIN(strlen(name), sizeof address.sun_path - 1);
    memcpy(address.sun_path + 1, name, length);
    supervisor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    bool is_connected = supervisor >= 0 &&
                        connect(supervisor, (struct sockaddr *)&address,
                                (socklen_t)(sizeof(sa_family_t) + 1 + length)) == 0 &&
                        trusted_peer(supervisor) != 0;
    for (int stream = 0; stream < STREAM_COUNT && is_connected; stream++)
        is_connected = receive_stream(supervisor, stream);
    /* Were rank 0 alone suspended while it has the terminal, the user's shell would never know. */
    if (tcgetpgrp(STDIN_FILENO) == getpgrp())
        (void)signal(SIGTSTP, SIG_IGN);
    return is_connected;
}

Status supervision_join(Error *err)
{
    const char *name = getenv(socket_variable);
    if (name == NULL)
        return STATUS_OK;
    (void)signal(SIGTTOU, SIG_IGN); /* so that it may write to the terminal, however that is set */
    if (connect_to(name))
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_CONNECTION_FAILURE, "rank 0 cannot reach pxq launch");
    return error_hint(err, "Run pxq launch on the job's first host, as a batch script does, "
                           "and name that host first.");
}

ExitStatus supervision_report(ExitStatus status)
{
    const JobEnd end = {status, interrupts_came_from_parent()};
    const bool is_sent = supervisor >= 0 && send(supervisor, &end, sizeof end, MSG_NOSIGNAL) > 0;
    return is_sent && launcher_is_mpirun() ? SHELL_SUCCESS : status;
}

bool supervision_relays_terminal(void)
{
    return is_terminal_relayed;
}

pid_t supervision_process_group(void)
{
    return supervisor >= 0 ? getpgid(trusted_peer(supervisor)) : 0;
}
