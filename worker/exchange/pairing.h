/* pairing.h: what the two hash sends of a join settle while the build side is sent: which keys are
 * heavy, and whether that side is small enough to broadcast. Every worker comes to the same choice.
 * One team runs both sends, so the probe side finds it settled. */
#pragma once
#include "partitioning/heavy_keys.h"
#include "worker/operator.h"

/* Zeroed, both sends hash every row. */
typedef struct Pairing {
    const HeavyKeys *heavy_keys; /* the build side is input 0; NULL if there are none */
    atomic_size_t collected_rows, collected_bytes;
    atomic_bool has_hashed_rows; /* a server here has stopped collecting */
    bool is_broadcast;
} Pairing;

/* The send of the same join's other input. */
RETURNS_NONNULL Operator *pairing_partner(const Operator *send);

/* Each server of the build side's send calls these: the first before its input, and the last, in a
 * hybrid hash, after it. */
MUST_CHECK Status pairing_find_heavy_keys(Pairing *pairing, Operator *send, Server *server,
                                          Error *err);
/* Counts rows, and says whether a broadcast is still possible, so that they must be held. */
bool pairing_collect(Pairing *pairing, const Operator *send, size_t row_count, size_t bytes);
MUST_CHECK Status pairing_choose_broadcast(Pairing *pairing, Operator *send, Server *server,
                                           Error *err);

/* What came of it for either send, as EXPLAIN ANALYZE shows it. */
const char *pairing_method(const Pairing *pairing, const Operator *send);
