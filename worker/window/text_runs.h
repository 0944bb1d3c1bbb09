/* text_runs.h: texts laid end to end in the sheet's order, so that those of a frame are already
 * run together. */
#pragma once
#include "worker/window/frames.h"

typedef struct TextRuns {
    char *bytes;
    size_t *offsets; /* by place, and one past the last */
} TextRuns;

MUST_CHECK Status text_runs_build(TextRuns *runs, Crew *crew, const Sheet *sheet,
                                  const Vector *column, Error *err);
MUST_CHECK Status text_runs_find(const TextRuns *runs, const Frames *frames, size_t count,
                                 Arena *arena, Vector *out, Error *err);
