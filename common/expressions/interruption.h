/* interruption.h: how a slow function learns that its statement has ended. Expressions know nothing
 * of statements, so the thread that serves one says how to ask. */
#pragma once
#include "common/error.h"

typedef struct Interruption {
    Status (*check)(void *context, Error *err); /* fails once the work must end */
    void *context;
} Interruption;

/* For the calling thread. A zeroed one takes the last away. */
void interruption_set(Interruption interruption);
bool interruption_is_set(void);
MUST_CHECK Status interruption_check(Error *err);
