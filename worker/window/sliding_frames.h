/* sliding_frames.h: aggregates that need to know which values a frame has: those with DISTINCT,
 * quantiles and mode. Each member slides a frame along its share of the places, and keeps how often
 * each value is in it. */
#pragma once
#include "worker/window/frames.h"

typedef struct SlidingFrames {
    const WindowCall *call;
    Type type; /* of the column */
    Vector column;
    const uint32_t *order;
    /* Values are numbered in ascending order. */
    uint32_t *numbers; /* by place; NO_PLACE for NULL */
    uint32_t *rows;    /* by number: one that has the value */
    size_t leaf_count; /* a power of two, above every number */

    /* The rest is the member's own. */
    Places held[FRAME_MOST_PIECES];
    /* Node leaf_count + n is how often value n occurs. For quantiles, each node above has the sum
     * of its children, and for mode the larger. */
    uint32_t *occurrences;
    double *real_sums; /* a like tree, since subtracting doubles would lose digits */
    int64_t distinct_count;
    Int128 high_sum;
    UInt128 low_sum;
} SlidingFrames;

MUST_CHECK Status sliding_frames_build(SlidingFrames *sliding, Crew *crew, const Sheet *sheet,
                                       const WindowCall *call, Error *err);
/* What a frame without values gives is 0 for a count, and otherwise valid but meaningless. */
MUST_CHECK Status sliding_frames_find(SlidingFrames *sliding, const Chunk *chunk,
                                      const Frames *frames, Vector *out, Error *err);
