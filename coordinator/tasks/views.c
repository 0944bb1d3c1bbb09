/* views.c: Oracle's views of tasks and their chunks. */
#include "coordinator/tasks/hold.h"
#include "coordinator/views/owners.h"

static const char *const task_statuses[] = {
    NULL,      "CREATED",    "CHUNKING", "CHUNKING_FAILED",
    "CHUNKED", "PROCESSING", "FINISHED", "FINISHED_WITH_ERROR",
    "CRASHED"};
static const char *const chunk_statuses[] = {"UNASSIGNED", "ASSIGNED", "PROCESSED",
                                             "PROCESSED_WITH_ERROR"};
static const char *const chunk_types[] = {"UNDECLARED", "ROWID_RANGE", "NUMBER_RANGE"};

typedef LIST(Task) TaskList;

static TaskList list_tasks(Session *session, Arena *arena)
{
    NameList names = {0};
    TaskList tasks = {0};
    transaction_list_entries(session->transaction, ENTRY_TASK, arena, &names);
    FOR_EACH (name, &names) {
        Task task;
        if (task_read(session->transaction, arena, *name, &task))
            LIST_APPEND(arena, &tasks, task);
    }
    return tasks;
}

static const ViewColumn task_columns[] = {
    {"task_name", TYPE_TEXT},   {"chunk_type", TYPE_TEXT},       {"status", TYPE_TEXT},
    {"table_owner", TYPE_TEXT}, {"table_name", TYPE_TEXT},       {"number_column", TYPE_TEXT},
    {"sql_stmt", TYPE_TEXT},    {"parallel_level", TYPE_BIGINT}, {"task_comment", TYPE_TEXT},
};

static Status scan_tasks(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    const TaskList tasks = list_tasks(session, writer->arena);
    FOR_EACH (task, &tasks) {
        task_observe(session->instance, task, &(TaskChunkList){0});
        put_text(writer, task->name);
        put_text(writer, chunk_types[task->chunk_type]);
        put_text(writer, task_statuses[task->status]);
        if (task->table_name != NULL)
            put_owner(writer, session, task->table_name);
        else
            put_null(writer);
        put_name(writer, task->table_name);
        put_name(writer, task->column_name);
        put_text(writer, task->statement);
        put_exact_if(writer, task->statement != NULL, task->parallel_level);
        put_text(writer, task->comment);
    }
    return STATUS_OK;
}

static const ViewColumn chunk_columns[] = {
    {"chunk_id", TYPE_BIGINT},    {"task_name", TYPE_TEXT},     {"status", TYPE_TEXT},
    {"start_rowid", TYPE_BIGINT}, {"end_rowid", TYPE_BIGINT},   {"start_id", TYPE_BIGINT},
    {"end_id", TYPE_BIGINT},      {"start_ts", TYPE_TIMESTAMP}, {"end_ts", TYPE_TIMESTAMP},
    {"error_code", TYPE_TEXT},    {"error_message", TYPE_TEXT},
};

static void put_chunk(RowWriter *writer, const Task *task, const TaskChunk *chunk)
{
    put_exact(writer, chunk->id);
    put_text(writer, task->name);
    put_text(writer, chunk_statuses[chunk->status]);
    for (ChunkType type = CHUNKS_OF_ROWIDS; type <= CHUNKS_OF_NUMBERS; type++) {
        put_exact_if(writer, task->chunk_type == type, chunk->start);
        put_exact_if(writer, task->chunk_type == type, chunk->end);
    }
    put_exact_if(writer, chunk->started_at != 0, chunk->started_at);
    put_exact_if(writer, chunk->ended_at != 0, chunk->ended_at);
    put_text(writer, chunk->error_code);
    put_text(writer, chunk->error_message);
}

static Status scan_chunks(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    const TaskList tasks = list_tasks(session, writer->arena);
    FOR_EACH (task, &tasks) {
        const TaskChunkList chunks =
            task_read_chunks(session->transaction, writer->arena, task->name);
        task_observe(session->instance, task, &chunks);
        FOR_EACH (chunk, &chunks)
            put_chunk(writer, task, chunk);
    }
    return STATUS_OK;
}

static const SystemView views[] = {
    {"user_parallel_execute_tasks", task_columns, COUNT_OF(task_columns), scan_tasks,
     "Each task of DBMS_PARALLEL_EXECUTE."},
    {"user_parallel_execute_chunks", chunk_columns, COUNT_OF(chunk_columns), scan_chunks,
     "Each chunk of a task."},
};

const ViewFamily task_views = {views, COUNT_OF(views)};
