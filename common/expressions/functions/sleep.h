/* sleep.h: how pg_sleep learns that its statement has ended. Expressions know nothing of
 * statements, so the thread that serves one says how to ask. On any other thread pg_sleep fails at
 * once, which keeps the planner from sleeping when it folds constants or samples a condition. */
#pragma once
#include "common/error.h"

typedef struct Interruption {
    Status (*check)(void *context, Error *err); /* fails once the sleep must end */
    void *context;
} Interruption;

/* For the calling thread. A zeroed one forbids sleeping again. */
void sleep_allow(Interruption interruption);
