/* print_ring.h: threads that print pieces of one result, while the session delivers them in order.
 * It holds a few pieces for each thread. Only the session's thread calls these functions, and it
 * prints too when it would otherwise wait. After a failure the ring can only be destroyed. */
#pragma once
#include "coordinator/printing/row_printer.h"

typedef struct PrintRing PrintRing;

/* Copies the columns. It starts a thread for each spare core, and returns NULL if there is none. */
PrintRing *print_ring_create(RowPrinter printer, const ResultColumns *columns);
/* Drops what has not been delivered. NULL is allowed. */
void print_ring_destroy(PrintRing *ring);

/* Copies the batch, and delivers the earlier pieces that are ready. */
MUST_CHECK Status print_ring_add(PrintRing *ring, const ResultPiece *piece, Error *err);
/* Delivers every piece. */
MUST_CHECK Status print_ring_drain(PrintRing *ring, Error *err);
