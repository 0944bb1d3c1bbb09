/* calls.h: computes a window function over a sheet, by whichever structure suits it. */
#pragma once
#include "worker/window/exact_sums.h"
#include "worker/window/presence.h"
#include "worker/window/range_fold.h"
#include "worker/window/sliding_frames.h"
#include "worker/window/text_runs.h"

typedef enum {
    METHOD_PRESENCE,
    METHOD_EXACT_SUMS,
    METHOD_FOLD,
    METHOD_SLIDING,
    METHOD_TEXT_RUNS
} CallMethod;

/* One member's state for one call. */
typedef struct CallState {
    const WindowCall *call;
    const Vector *argument; /* or NULL */
    CallMethod method;
    Framer framer;
    Presence presence;
    union {
        ExactSums sums;
        RangeFold fold;
        SlidingFrames sliding;
        TextRuns texts;
    };
} CallState;

/* A state for each of the node's calls. */
MUST_CHECK Status calls_prepare(Crew *crew, const Sheet *sheet, CallState **out, Error *err);
MUST_CHECK Status call_compute(CallState *state, const Chunk *chunk, Vector *out, Error *err);
/* An aggregate over any frames, one for each place of the chunk. */
MUST_CHECK Status call_aggregate(CallState *state, const Chunk *chunk, const Frames *frames,
                                 Vector *out, Error *err);
