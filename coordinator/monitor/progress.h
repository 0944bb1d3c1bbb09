/* progress.h: what a session's statement is at, for showing to its user. */
#pragma once
#include "coordinator/monitor/observation.h"

typedef struct StatementProgress {
    size_t queue_place, queue_length; /* from 1; the place is 0 unless it is queued */
    const LongOperation *operation;   /* the first that has not ended; NULL if it is at none */
    size_t step, step_count;          /* that operation's place in its plan, from 1 */
    bool writes_to_stream;            /* its own rows may be going to the user's terminal */
} StatementProgress;

/* Any thread may call it. It asks every node, and what it gives is in the arena. */
MUST_CHECK Status progress_of_session(const Session *session, Arena *arena, StatementProgress *out,
                                      Error *err);
/* Of all sessions: the long operations that have ended, then those that run or are queued. Their
 * texts are valid until observation_end. */
LongOperationList progress_of_all(const Observation *seen);
