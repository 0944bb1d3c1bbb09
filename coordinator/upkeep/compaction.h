/* compaction.h: tidies one table and its indexes, in transactions of its own. */
#pragma once
#include "coordinator/session/session_state.h"

typedef enum {
    COMPACT_PRESSING, /* what is cheap, and what has become urgent */
    COMPACT_OWED,     /* all that is worth its cost */
    COMPACT_FULL      /* every row moves, which makes the statistics exact too */
} Thoroughness;

/* The session must have no transaction. A table that is gone needs nothing. It fails with 40001 if
 * another transaction is in the way, and what it has done by then stays. *is_done is false if it
 * left work that is owed. */
MUST_CHECK Status compact_table(Session *session, const char *name, Thoroughness thoroughness,
                                bool *is_done, Error *err);
