/* layout.h: where each worker's bytes go in a file that all of them write. */
#pragma once
#include "worker/operator.h"

typedef struct Stretch {
    uint64_t sequence, length, offset;
} Stretch;
typedef LIST(Stretch) StretchList;

/* Called as all_gather is. It gives this worker's stretches their offsets, and *length that of
 * everybody's together. They lie by sequence, then by worker, then as they are listed. */
MUST_CHECK Status layout_agree(Operator *op, Server *server, StretchList *own, uint64_t *length,
                               Error *err);
