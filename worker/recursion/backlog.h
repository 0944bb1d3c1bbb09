/* backlog.h: the rows of a recursion that its step has yet to read, shared by a worker's servers.
 *
 * A server keeps a few rows to itself, so a long thin recursion never changes hands. Full pieces go
 * to a queue, first in, first out, so no branch of an endless recursion starves the others. The
 * recursion is over when the queue is empty and every server is waiting at it. */
#pragma once
#include "worker/spill/shelf.h"

typedef struct Backlog Backlog;

/* For rows of op's outputs, and its team. Each server passes its own shelf, of that area. */
RETURNS_NONNULL Backlog *backlog_create(const Operator *op, WorkArea *area, bool is_distinct);
void backlog_destroy(Backlog *backlog);

/* If rows are to be distinct, drops those that it has been shown before. */
void backlog_keep_new_rows(Backlog *backlog, Batch *rows, Arena *scratch);

/* If a server's own rows make a full piece, queues them and leaves it an empty buffer. */
MUST_CHECK Status backlog_take_surplus(Backlog *backlog, Server *server, Shelf *shelf,
                                       RowBuffer **own, Error *err);

/* Leaves in *own the rows that the server should read next, or none if the recursion is over. */
MUST_CHECK Status backlog_exchange(Backlog *backlog, Server *server, Shelf *shelf, RowBuffer **own,
                                   Error *err);

/* Moves the queued pieces to the end of a list, while no other server is at work. */
void backlog_hand_over(Backlog *backlog, Arena *arena, PieceList *pieces);

/* Ends the recursion for every server. */
void backlog_close(Backlog *backlog);
