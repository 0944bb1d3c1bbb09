/* portal.h: statements with their arguments, whose rows a client may take a few at a time. A cursor
 * is a portal too. A portal's statement runs once, to its end, and the rows that the client has not
 * asked for are held, so that no server waits for it. */
#pragma once
#include "coordinator/pgwire/prepared.h"

enum { FRONTEND_MAX_PORTALS = 256 };
#define ALL_ROWS UINT64_MAX

struct Portal {
    Arena arena; /* holds this too */
    Portal *next;
    const char *name;
    Prepared *statement; /* NULL for a cursor */
    Arguments arguments;
    RowShape shape;
    CommandTag tag;
    bool has_run, is_running;
    bool is_holdable, is_committed; /* WITH HOLD, and past the transaction that declared it */
    Outbox held;                    /* DataRows in `shape` */
    Buffer held_buffer;
};

/* The portal with the empty name is replaced; any other name must be new. */
MUST_CHECK Status portal_create(Frontend *client, const char *name, Prepared *statement,
                                Portal **out, Error *err);
MUST_CHECK Status portal_find(Frontend *client, const char *name, Portal **out, Error *err);

/* These leave a portal that is running. */
void portal_close(Frontend *client, const char *name);
void portals_close_all(Frontend *client);
void portals_end_transaction(Frontend *client, bool is_committed);

/* Runs the job, whose shape is the portal's, and holds its rows unless it names another outbox.
 * A failure closes the portal. */
MUST_CHECK Status portal_run_job(Frontend *client, Portal *portal, Job job, Error *err);
/* The same for the portal's own statement. */
MUST_CHECK Status portal_run(Frontend *client, Portal *portal, Outbox *out, Error *err);

typedef struct Fetch {
    uint64_t limit;
    const RowShape *shape;
    Outbox *out;    /* NULL to skip the rows */
    uint64_t count; /* of the rows that were taken */
} Fetch;

/* Takes held rows, after running the statement if that has not happened. */
MUST_CHECK Status portal_fetch(Frontend *client, Portal *portal, Fetch *fetch, Error *err);
