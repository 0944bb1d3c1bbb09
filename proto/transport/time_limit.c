#include "proto/transport/time_limit.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static _Atomic(const char *) words;
static atomic_int status;

static void expire(int signal_number)
{
    (void)signal_number;
    const ssize_t written = write(STDERR_FILENO, words, strlen(words));
    (void)written;
    _exit(status);
}

void time_limit_set(unsigned seconds, const char *last_words, int exit_status)
{
    words = last_words;
    status = exit_status;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = expire}, NULL);
    alarm(seconds);
}

void time_limit_clear(void)
{
    alarm(0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}
