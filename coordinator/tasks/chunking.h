/* chunking.h: the three ways to cut a task into chunks. Each appends to *out. */
#pragma once
#include "coordinator/session/session_state.h"
#include "coordinator/tasks/store.h"

/* Ranges that each have the ids of `row_count` of the table's rows, and no id yet to be given. */
MUST_CHECK Status chunk_by_rowid(Session *session, Arena *arena, const Table *table,
                                 uint64_t row_count, TaskChunkList *out, Error *err);
MUST_CHECK Status chunk_by_column(Session *session, Arena *arena, const Table *table,
                                  const TableColumn *column, int64_t value_count,
                                  TaskChunkList *out, Error *err);
MUST_CHECK Status chunk_by_query(Session *session, Arena *arena, const char *query,
                                 TaskChunkList *out, Error *err);
