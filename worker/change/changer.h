/* changer.h: the part of a load that carries out UPDATE, DELETE and MERGE on one worker.
 *
 * Deletions are noted and insertions passed on as they come. Each server holds its updates until
 * the input ends, and then the servers take the extents in turn, with all the updates of each. A
 * server applies its own sooner if it has scanned a whole extent, or is short of memory. */
#pragma once
#include "worker/change/updater.h"

typedef struct Changer Changer;

/* `positions` says where the input has the source of each of the table's columns. */
RETURNS_NONNULL Changer *changer_create(RowOutlet outlet, const size_t *positions);
void changer_destroy(Changer *changer); /* NULL is allowed */

MUST_CHECK Status changer_consume(Changer *changer, Server *server, const Batch *input, Error *err);
/* Every server calls it when its input has ended. The report is of all but the new rows. */
MUST_CHECK Status changer_finish(Changer *changer, Server *server, LoadReport *out, Error *err);
