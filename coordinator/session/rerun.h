/* rerun.h: starting a statement again after it has lost a node, in the same transaction. That is
 * allowed for as long as the client has been given no row.
 *
 *     rerun_begin, and run rerun.request; after each failure, again if rerun_is_due */
#pragma once
#include "coordinator/session/session_state.h"

/* It must not be moved. */
typedef struct Rerun {
    Request request; /* the client's, but its sink and channel see only one attempt */

    Session *session;
    Arena *arena;
    const Request *original;
    size_t savepoint;
    ResultSink sink;
    CopyChannel channel;
    bool has_begun_result, has_begun_copy;
    bool has_given_rows;
    Text first_line; /* of a COPY, held back since it may be a header; NULL bytes if none is */
} Rerun;

/* The arena is the statement's. */
void rerun_begin(Rerun *rerun, Session *session, Arena *arena, const Request *request);
bool rerun_is_due(const Rerun *rerun, const Error *failure);
/* Undoes what the failed attempt has staged. */
void rerun_undo(Rerun *rerun);
