/* store.h: the tasks of DBMS_PARALLEL_EXECUTE and their chunks, as entries of the database.
 *
 * A task has an entry, and another for its chunks. While it runs, each lane notes its results in a
 * journal of its own, so that lanes never conflict and no commit rewrites the list of chunks. */
#pragma once
#include "storage/transactions/transaction.h"

enum { MOST_CHUNKS = 1000000 };

/* The numbers of these two are stored, and are those of Oracle's constants. */
typedef enum {
    TASK_CREATED = 1,
    TASK_CHUNKING,
    TASK_CHUNKING_FAILED,
    TASK_CHUNKED,
    TASK_PROCESSING,
    TASK_FINISHED,
    TASK_FINISHED_WITH_ERROR,
    TASK_CRASHED
} TaskStatus;
typedef enum {
    CHUNK_UNASSIGNED,
    CHUNK_ASSIGNED,
    CHUNK_PROCESSED,
    CHUNK_PROCESSED_WITH_ERROR
} ChunkStatus;

typedef enum { CHUNKS_UNDECLARED, CHUNKS_OF_ROWIDS, CHUNKS_OF_NUMBERS } ChunkType;

/* A text that has not been given is NULL. */
typedef struct Task {
    const char *name, *comment;
    TaskStatus status;
    ChunkType chunk_type;
    const char *table_name, *column_name, *statement;
    int64_t parallel_level;
} Task;

typedef struct TaskChunk {
    int64_t id; /* from 1 */
    int64_t start, end;
    ChunkStatus status;
    int64_t started_at, ended_at; /* microseconds since 1970 UTC, or 0 */
    const char *error_code, *error_message;
} TaskChunk;
typedef LIST(TaskChunk) TaskChunkList;

/* False if there is no such task. */
bool task_read(Transaction *transaction, Arena *arena, const char *name, Task *out);
void task_write(Transaction *transaction, const Task *task);
void task_remove(Transaction *transaction, Arena *arena, const char *name);

/* In order of id, with what the journals say of them. */
TaskChunkList task_read_chunks(Transaction *transaction, Arena *arena, const char *name);
/* Replaces them all, and empties the journals. */
void task_write_chunks(Transaction *transaction, Arena *arena, const char *name,
                       const TaskChunkList *chunks);
/* Notes a chunk's result in the lane's journal, which no other transaction may be changing. */
void task_note_chunk(Transaction *transaction, const char *name, size_t lane,
                     const TaskChunk *chunk);

/* NULL if there is none. */
TaskChunk *task_chunks_find(const TaskChunkList *chunks, int64_t id);
