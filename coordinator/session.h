/* session.h: one user's settings, and their statements from text to result. It knows nothing of
 * terminals or protocols. One thread uses a session at a time. */
#pragma once
#include "coordinator/px/dispatch.h"
#include "coordinator/result.h"
#include "coordinator/settings.h"
#include "storage/database.h"

typedef struct Session Session;

/* As PostgreSQL's, such as "INSERT 0 3". Empty for text that holds no statement. */
typedef struct CommandTag {
    char text[40];
} CommandTag;

/* The cluster and the database must outlive it. */
RETURNS_NONNULL Session *session_create(Cluster *cluster, Database *database,
                                        const Settings *settings);
void session_destroy(Session *session);

/* Runs and commits one statement. One that fails changes nothing. */
MUST_CHECK Status session_execute(Session *session, Text sql, const ResultSink *sink,
                                  CommandTag *tag, Error *err);

/* Makes the running statement fail, and later ones until session_resume. Async-signal-safe. */
void session_cancel(Session *session);
void session_resume(Session *session);
