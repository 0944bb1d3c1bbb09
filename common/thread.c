#include "common/thread.h"

#include <errno.h>
#include <stdio.h>

enum { STACK_BYTES = 8 << 20, NAME_BYTES = 16 };

sigset_t thread_block_signals(void)
{
    /* A blocked fault would kill the process without running the handler that reports it. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (size_t index = 0; index < COUNT_OF(faults); index++)
        sigdelset(&blocked, faults[index]);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    return previous;
}

void thread_restore_signals(const sigset_t *previous)
{
    pthread_sigmask(SIG_SETMASK, previous, NULL);
}

Status thread_start(const char *name, void *(*run)(void *), void *argument, pthread_t *out,
                    Error *err)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const sigset_t previous = thread_block_signals();
    const int failure = pthread_create(out, &attributes, run, argument);
    thread_restore_signals(&previous);
    pthread_attr_destroy(&attributes);
    if (failure != 0) {
        errno = failure;
        error_fill_system(err, "could not start thread %s", name);
        err->sqlstate = SQLSTATE_INSUFFICIENT_RESOURCES;
        return STATUS_FAILED;
    }
    char short_name[NAME_BYTES];
    (void)snprintf(short_name, sizeof short_name, "%s", name);
    pthread_setname_np(*out, short_name);
    return STATUS_OK;
}
