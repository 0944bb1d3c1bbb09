/* segments.h: the files behind Open MPI's shared memory. */
#pragma once

/* Removes those of this host's ranks, for a rank that leaves without MPI_Finalize. They would
 * otherwise hold the host's memory until it restarts. Ranks that go on keep their mappings. */
void segments_remove(void);
