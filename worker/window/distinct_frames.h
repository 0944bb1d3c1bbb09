/* distinct_frames.h: count and sum with DISTINCT. Each member slides a frame along its share of the
 * places, and keeps how often each value is in it. */
#pragma once
#include "worker/window/frames.h"

typedef struct DistinctFrames {
    const uint32_t *order;
    const uint8_t *nulls; /* by row */
    uint32_t *numbers;    /* by row: equal values have one number */
    size_t number_count;
    Vector column;
    bool adds;
    /* The rest is the member's own. */
    Places held[FRAME_MOST_PIECES];
    uint32_t *occurrences; /* by number */
    int64_t count;
    Int128 high_sum;
    UInt128 low_sum;
    double *sum_tree; /* doubles are added afresh, since subtracting would lose digits */
} DistinctFrames;

MUST_CHECK Status distinct_frames_build(DistinctFrames *distinct, Crew *crew, const Sheet *sheet,
                                        WindowKind kind, const Vector *column, Error *err);
/* An empty frame gives 0. */
MUST_CHECK Status distinct_frames_find(DistinctFrames *distinct, const Frames *frames, size_t count,
                                       Arena *arena, Vector *out, Error *err);
