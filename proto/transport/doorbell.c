#include "proto/transport/doorbell.h"

#include "common/clock.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000 };

void doorbell_init(Doorbell *doorbell)
{
    *doorbell = (Doorbell){0};
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&doorbell->life, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

uint32_t doorbell_arm(Doorbell *doorbell, uint32_t bells)
{
    /* In this order: whoever disarms the bell afterwards also spoils the ticket. */
    const uint32_t ticket = atomic_load(&doorbell->sequence);
    atomic_fetch_or(&doorbell->armed_bells, bells);
    return ticket;
}

void doorbell_wait(Doorbell *doorbell, uint32_t bells, uint32_t ticket, uint64_t timeout_ns)
{
    struct timespec deadline = {0};
    if (timeout_ns != NO_TIMEOUT) {
        const uint64_t deadline_ns = clock_now_ns() + timeout_ns;
        deadline.tv_sec = (time_t)(deadline_ns / NS_PER_SECOND);
        deadline.tv_nsec = (long)(deadline_ns % NS_PER_SECOND);
    }
    syscall(SYS_futex, &doorbell->sequence, FUTEX_WAIT_BITSET, ticket,
            timeout_ns == NO_TIMEOUT ? NULL : &deadline, NULL, bells);
}

void doorbell_ring(Doorbell *doorbell, uint32_t bells)
{
    if ((atomic_load(&doorbell->armed_bells) & bells) == 0)
        return;
    const int saved_errno = errno;
    atomic_fetch_and(&doorbell->armed_bells, ~bells);
    atomic_fetch_add(&doorbell->sequence, 1);
    syscall(SYS_futex, &doorbell->sequence, FUTEX_WAKE_BITSET, INT_MAX, NULL, NULL, bells);
    errno = saved_errno;
}

void doorbell_wake_all(Doorbell *doorbell)
{
    doorbell_arm(doorbell, UINT32_MAX);
    doorbell_ring(doorbell, UINT32_MAX);
}

/* The kernel tells only the first process that tries the mutex. */
bool doorbell_is_abandoned(Doorbell *doorbell)
{
    if (atomic_load(&doorbell->is_abandoned))
        return true;
    const int outcome = pthread_mutex_trylock(&doorbell->life);
    if (outcome == EOWNERDEAD)
        atomic_store(&doorbell->is_abandoned, true);
    if (outcome == 0 || outcome == EOWNERDEAD)
        pthread_mutex_unlock(&doorbell->life);
    return outcome == EOWNERDEAD;
}
