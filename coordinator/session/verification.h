/* verification.h: has the servers of every worker check the data files that the log names. */
#pragma once
#include "coordinator/session/instance.h"
#include "storage/extents/file_check.h"

typedef enum {
    VERIFY_FOOTERS, /* that each file is there, whole, and has a sound footer */
    VERIFY_CHUNKS   /* and every checksum in it */
} VerifyDepth;

typedef struct Verification {
    size_t file_count, worker_count, server_count;
    uint64_t bytes;         /* for VERIFY_CHUNKS */
    LIST(FileFault) faults; /* one for each bad file, in order */
} Verification;

/* For an instance that has no sessions yet. It fails only if it could not finish. */
MUST_CHECK Status verification_run(Instance *instance, VerifyDepth depth, Arena *arena,
                                   Verification *out, Error *err);
