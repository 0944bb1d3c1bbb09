#include "coordinator/shell/interrupts.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

static _Atomic(Session *) watched_session;
static atomic_bool is_cancelling, is_terminating, is_ended_by_parent;
/* Readable while an interrupt is pending, since the handler may run on any thread. */
static int doorbell = -1;

static void handle_signal(int number, siginfo_t *origin, void *context)
{
    (void)context;
    const int saved_errno = errno;
    if (number == SIGTERM && origin->si_pid == getppid())
        atomic_store(&is_ended_by_parent, true);
    atomic_store(number == SIGINT ? &is_cancelling : &is_terminating, true);
    Session *session = atomic_load(&watched_session);
    if (session != NULL)
        session_cancel(session);
    (void)eventfd_write(doorbell, 1);
    errno = saved_errno;
}

Status interrupts_install(Error *err)
{
    doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (doorbell < 0)
        return error_system(err, "could not prepare for signals");
    /* Without SA_RESTART, so that a blocked write returns. */
    const struct sigaction action = {.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO};
    (void)sigaction(SIGINT, &action, NULL);
    (void)sigaction(SIGTERM, &action, NULL);
    (void)sigaction(SIGUSR1, &action, NULL); /* how Slurm warns of a job's end */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        (void)sigaction(SIGHUP, &action, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    return STATUS_OK;
}

void interrupts_watch(Session *session)
{
    atomic_store(&watched_session, session);
}

Interrupt interrupts_pending(void)
{
    if (atomic_load(&is_terminating))
        return INTERRUPT_TERMINATE;
    return atomic_load(&is_cancelling) ? INTERRUPT_CANCEL : INTERRUPT_NONE;
}

bool interrupts_came_from_parent(void)
{
    return atomic_load(&is_ended_by_parent);
}

int interrupts_descriptor(void)
{
    return doorbell;
}

void interrupts_clear(void)
{
    eventfd_t count = 0;
    atomic_store(&is_cancelling, false);
    (void)eventfd_read(doorbell, &count);
    session_resume(atomic_load(&watched_session));
}

Status interrupts_check(Error *err)
{
    if (interrupts_pending() == INTERRUPT_NONE)
        return STATUS_OK;
    return error_set(err, SQLSTATE_QUERY_CANCELED, "the statement was cancelled on request");
}

Status interrupts_wait(int descriptor, short events, Error *err)
{
    struct pollfd watched[] = {{.fd = descriptor, .events = events},
                               {.fd = doorbell, .events = POLLIN}};
    do {
        TRY(interrupts_check(err));
        if (poll(watched, COUNT_OF(watched), -1) < 0 && errno != EINTR)
            return error_system(err, "could not wait for input or output");
    } while (watched[0].revents == 0);
    return STATUS_OK;
}
