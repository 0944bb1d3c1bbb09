/* watch.h: finds the ranks that are lost, and has the job agree on them.
 *
 * A thread of its own looks ten times a second, so it depends on no statement and no handler.
 * 1. A rank of this host is lost when its process has ended: the kernel marks its doorbell.
 * 2. Rank 0 and each rank of another host signal to each other that they are alive. One that stays
 *    silent for the timeout is lost. Time for which the watcher itself did not run is not counted,
 *    so a job may be suspended.
 * 3. A worker tells rank 0 of each loss that it finds, and rank 0 tells everyone. It is final.
 * 4. A worker exits when it has lost rank 0, or hears that it is lost itself. */
#pragma once
#include "proto/transport/mpi_link.h"

typedef struct Watch Watch;

/* After each loss it wakes every thread that sleeps on this rank's doorbell. */
MUST_CHECK Status watch_start(MpiLink *link, const JobLayout *job, Watch **out, Error *err);
void watch_set_timeout(Watch *watch, uint64_t timeout_ns);
/* Waits until every rank that is not lost has called it, and frees the watch. Returns whether that
 * was all of them, so that MPI can be ended. */
bool watch_finish(Watch *watch);
