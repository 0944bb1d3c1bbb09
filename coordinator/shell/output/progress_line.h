/* progress_line.h: a statement's progress in words, without a line end. */
#pragma once
#include "coordinator/monitor/progress.h"

/* For a log. */
RETURNS_NONNULL const char *progress_sentence(Arena *arena, const StatementProgress *progress,
                                              uint64_t elapsed_ns);
/* For a terminal: with a bar if there is room, and within `width` cells. */
Text progress_bar(Arena *arena, const StatementProgress *progress, uint64_t elapsed_ns,
                  size_t width);
