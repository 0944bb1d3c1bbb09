/* session.h: one user's settings and transaction, and their statements from text to result. It
 * knows nothing of terminals or protocols. One thread uses a session at a time. */
#pragma once
#include "coordinator/bind/expressions/arguments.h"
#include "coordinator/result.h"
#include "coordinator/session/instance.h"
#include "coordinator/sql/ast.h"

typedef struct SessionIdentity {
    const char *user, *program, *service;
    /* Called from any thread when the session is killed, to end its connection. May be NULL. */
    void (*disconnect)(void *context);
    void *context;
} SessionIdentity;

/* As PostgreSQL's, such as "INSERT 0 3". Empty for text that holds no statement. */
typedef struct CommandTag {
    char text[40];
    /* What the user should see first: strings one after another, up to an empty one. */
    char notices[1024];
} CommandTag;

/* One that finds no room is dropped. NULL is ignored. */
void command_tag_add_notice(CommandTag *tag, const char *notice);

/* Where COPY FROM STDIN and COPY TO STDOUT meet the client. */
typedef struct CopyChannel {
    void *context;
    Status (*begin)(void *context, bool is_inbound, size_t column_count, Error *err);
    /* *out is valid until the next call, and is empty at the end of the data. */
    Status (*read)(void *context, Text *out, Error *err);
    /* Takes one row. */
    Status (*write)(void *context, Text row, Error *err);
    Status (*end)(void *context, Error *err); /* outbound only */
} CopyChannel;

typedef struct Request {
    Text sql;
    const AstStatement *tree; /* parsed from `sql`, or NULL to have it parsed */
    Arguments arguments;
    const ResultSink *sink;
    const CopyChannel *copy; /* NULL if there is no client to copy with */
    /* Outside BEGIN, leaves the commit to session_end_batch, so that statements fail together. */
    bool is_batched;
} Request;

typedef enum { TRANSACTION_IDLE, TRANSACTION_OPEN, TRANSACTION_FAILED } TransactionState;

/* Fails if there is no such service. The identity's strings are copied. */
MUST_CHECK Status session_open(Instance *instance, const SessionIdentity *identity, Session **out,
                               Error *err);
/* One that works for `model`, with its user, service and settings. Call it on the model's thread.
 */
MUST_CHECK Status session_open_like(const Session *model, const char *program, Session **out,
                                    Error *err);
/* For the instance's own inner commands: it has no id, is in no view, and has no settings yet. */
RETURNS_NONNULL Session *session_open_hidden(Instance *instance);
/* Rolls back what is open. */
void session_close(Session *session);

/* Runs one statement. One that fails changes nothing, and fails the transaction that it is in. */
MUST_CHECK Status session_execute(Session *session, const Request *request, CommandTag *tag,
                                  Error *err);
/* Runs nothing. Sets *arguments to the statement's parameters, inferring the types that it lacks,
 * and *columns to its result's, of which there may be none. Both are in the arena. */
MUST_CHECK Status session_describe(Session *session, Arena *arena, const AstStatement *tree,
                                   Arguments *arguments, ResultColumns *columns, Error *err);
/* Commits what batched statements did outside BEGIN. */
MUST_CHECK Status session_end_batch(Session *session, Error *err);
/* Fails the transaction as a failed statement would, for an error that arose elsewhere. */
void session_fail(Session *session);
TransactionState session_transaction_state(const Session *session);
bool session_has_uncommitted_writes(const Session *session);

/* As SET does, for a client's start-up parameters. */
MUST_CHECK Status session_set(Session *session, const char *name, const char *value, Error *err);
/* The same for a value that the client gives as it connects, which RESET restores. */
MUST_CHECK Status session_set_at_start(Session *session, const char *name, const char *value,
                                       Error *err);
RETURNS_NONNULL const Settings *session_settings(const Session *session);
uint32_t session_id(const Session *session);

/* Makes the running statement fail, and later ones until session_resume. Async-signal-safe. */
void session_cancel(Session *session);
void session_resume(Session *session);
/* As session_cancel, but for good. */
void session_kill(Session *session);
