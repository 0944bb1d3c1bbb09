/* updater.h: applies a worker's updates, an extent at a time.
 *
 * An extent with enough changed rows gets a patch for each assigned column. Otherwise those rows
 * are deleted, and written anew with the rest of their columns. A patch leaves alone the rows that
 * it was not given, so any part of an extent's updates may go the second way. Only one server of
 * the statement patches an extent. */
#pragma once
#include "storage/extents/load_report.h"
#include "worker/change/extent_update.h"
#include "worker/operator.h"

/* The load that takes the new rows. */
typedef struct RowOutlet {
    Operator *op;
    /* The rows have all the table's columns. It may use the operator's scratch arena. */
    Status (*write)(Operator *op, Server *server, const Batch *rows, Error *err);
    uint64_t first_patch_file_id; /* of this worker's first server */
    size_t extent_bytes;          /* what a server may use to build an extent */
} RowOutlet;

typedef struct Updater Updater;

/* It lives in the operator's arena. */
RETURNS_NONNULL Updater *updater_create(RowOutlet outlet);
void updater_destroy(Updater *updater);

/* Resets the operator's scratch arena. */
MUST_CHECK Status updater_apply(Updater *updater, Server *server, const ExtentUpdate *update,
                                Error *err);
/* Fills in the patches and the sets of rows, and counts the patched rows. */
MUST_CHECK Status updater_finish(Updater *updater, Server *server, LoadReport *report, Error *err);
