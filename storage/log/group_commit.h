/* group_commit.h: puts commits in order, and lets those that wait share one write and one sync.
 *
 * 1. A commit is judged against the *tip*, the catalog after every commit before it, and joins the
 *    queue. That happens one commit at a time, and never waits for the disk.
 * 2. The first in the queue logs all of it, once nobody else is writing, and then publishes its
 * last catalog. So a snapshot holds only what is durable. Each of the others is woken just once.
 * 3. If that fails, so do all the commits that have joined since, which were built on it. The tip
 *    goes back to the published catalog.
 *
 * Thread-safe. */
#pragma once
#include "storage/catalog/catalog.h"
#include "storage/log/commit_log.h"

typedef struct GroupCommit GroupCommit;

/* Takes the caller's reference to the catalog. The log outlives it, and is NULL for a database that
 * logs nothing. `checkpoint` is called when the log wants one, with nobody else writing. */
typedef void Checkpointer(void *context, const Catalog *catalog);
RETURNS_NONNULL GroupCommit *group_commit_create(Catalog *catalog, CommitLog *log,
                                                 Checkpointer *checkpoint, void *context);
void group_commit_destroy(GroupCommit *commits); /* NULL is allowed */

/* The published catalog, which the caller releases. */
RETURNS_NONNULL Catalog *group_commit_snapshot(GroupCommit *commits);
/* A position in the log that the published catalog has not passed. */
uint64_t group_commit_position(GroupCommit *commits);

/* Gives the tip, and keeps other commits out until one of the next two is called. */
RETURNS_NONNULL Catalog *group_commit_enter(GroupCommit *commits);
void group_commit_leave(GroupCommit *commits);
/* Makes `next` the tip, and returns once it is published. After a failure, *may_be_logged says
 * whether the next opening could find the record. */
MUST_CHECK Status group_commit_finish(GroupCommit *commits, Text record, Catalog *next,
                                      bool *may_be_logged, Error *err);
/* Returns once the commits that have joined the queue so far are published, or have failed. */
void group_commit_await(GroupCommit *commits);
