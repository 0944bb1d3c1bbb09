/* run.h: runs a task's statement for each chunk, on sessions of its own. */
#pragma once
#include "coordinator/tasks/hold.h"

/* The statement with $1 for :start_id and $2 for :end_id. It fails unless that is sound DML. */
MUST_CHECK Status task_prepare_statement(Session *session, Arena *arena, const char *statement,
                                         Text *out, Error *err);
/* Tries each chunk that is not PROCESSED, and commits its change together with its result. A chunk
 * that fails, and a stop, are no failure of the run. */
MUST_CHECK Status task_run_chunks(TaskHold *hold, Arena *arena, Text statement,
                                  const TaskChunkList *chunks, size_t lane_count, Error *err);
