/* doorbell.h: wakes a rank's threads, from that rank or from another on its host.
 *
 * A doorbell lies in memory that the host's ranks share, and has 32 bells, given as bit masks.
 *     sleeper:  doorbell_arm, test the condition, doorbell_wait
 *     waker:    make the condition true, doorbell_ring
 * Either the sleeper sees the condition or the waker sees the armed bell, so no wake-up is lost. */
#pragma once
#include "common/compiler.h"

#include <pthread.h>
#include <stdatomic.h>

enum { CACHE_LINE_BYTES = 64 };

#define NO_TIMEOUT UINT64_MAX

typedef struct Doorbell {
    atomic_uint sequence; /* the futex */
    atomic_uint armed_bells;
    pthread_mutex_t life; /* robust, and held while the rank is in the job */
    atomic_bool is_abandoned;
    char gap[CACHE_LINE_BYTES];
    /* Read between batches, so apart from the words that every sleep writes. */
    atomic_uint_fast64_t announced; /* messages that ranks of this host have begun to send here */
    atomic_bool is_nudged;          /* a receiver needs this rank to drive its sends */
    char end_gap[CACHE_LINE_BYTES];
} Doorbell;

void doorbell_init(Doorbell *doorbell);

/* Returns the ticket for doorbell_wait. */
uint32_t doorbell_arm(Doorbell *doorbell, uint32_t bells);
/* May return early. */
void doorbell_wait(Doorbell *doorbell, uint32_t bells, uint32_t ticket, uint64_t timeout_ns);
/* Async-signal-safe. */
void doorbell_ring(Doorbell *doorbell, uint32_t bells);

/* Also wakes a sleeper whose bell was disarmed by a ringer that then died. */
void doorbell_wake_all(Doorbell *doorbell);

/* Whether the owner died while it held `life`. */
bool doorbell_is_abandoned(Doorbell *doorbell);
