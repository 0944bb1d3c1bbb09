/* procedures.c: the package DBMS_PARALLEL_EXECUTE. Each call holds its task, and commits. */
#include "common/object_name.h"
#include "common/types/parse.h"
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/transactions.h"
#include "coordinator/sql/parser.h"
#include "coordinator/tasks/chunking.h"
#include "coordinator/tasks/run.h"

#include <inttypes.h>
#include <strings.h>

enum { BLOCK_BYTES = 8192, MOST_LANES = 256 };

/* The places of parameters. */
enum { NAME, COMMENT };
enum { OWNER = 1, TABLE, BY_ROW, COLUMN = BY_ROW, CHUNK_SIZE };
enum { QUERY = 1, BY_ROWID };
enum { STATEMENT = 1, LANGUAGE, LEVEL };
enum { FORCE = 1 };
enum { CHUNK_ID = 1, CHUNK_STATUS, ERROR_NUMBER, ERROR_MESSAGE };

typedef struct TaskCall {
    const ProcedureCall *call;
    Session *session;
    Arena *arena;
    TaskHold hold;
    Task task;
    TaskChunkList chunks;
} TaskCall;

/* It runs in a transaction, with the task and its chunks read. */
typedef Status TaskAction(TaskCall *own, Error *err);

static Status read_number(const ProcedureCall *call, size_t place, int64_t least, int64_t most,
                          int64_t *out, Error *err)
{
    const char *text;
    TRY(procedure_argument(call, place, &text, err));
    if (parse_int64(text_of(text), out) && *out >= least && *out <= most)
        return STATUS_OK;
    return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "\"%s\" is not a whole number from %" PRId64 " to %" PRId64, text, least,
                     most);
}

static Status load_task(TaskCall *own, const char *name, Error *err)
{
    TRY(transactions_enter(own->session, false, err));
    if (!task_read(own->session->transaction, own->arena, name, &own->task))
        return error_set(err, SQLSTATE_UNDEFINED_OBJECT, "task \"%s\" does not exist", name);
    own->chunks = task_read_chunks(own->session->transaction, own->arena, name);
    return STATUS_OK;
}

static Status commit(Session *session, Error *err)
{
    Transaction *transaction = session->transaction;
    session->transaction = NULL;
    return transaction_commit(transaction, err);
}

static Status save_task(TaskCall *own, Error *err)
{
    task_write(own->session->transaction, &own->task);
    task_write_chunks(own->session->transaction, own->arena, own->task.name, &own->chunks);
    return commit(own->session, err);
}

static Status begin_call(const ProcedureCall *call, TaskCall *own, const char **name, Error *err)
{
    *own = (TaskCall){.call = call, .session = call->session, .arena = call->arena};
    TRY(procedure_argument(call, NAME, name, err));
    return transactions_step_outside(call->session, "DBMS_PARALLEL_EXECUTE", err);
}

static Status act_on_task(const ProcedureCall *call, TaskAction *action, Error *err)
{
    TaskCall own;
    const char *name;
    TRY(begin_call(call, &own, &name, err));
    TRY(task_hold(call->session, name, &own.hold, err));
    Status status = load_task(&own, name, err);
    if (status == STATUS_OK)
        status = action(&own, err);
    task_release(&own.hold);
    transactions_roll_back(call->session);
    if (status != STATUS_OK)
        err->position = 0; /* one in an argument's SQL is not one in the call */
    return status;
}

static Status create_task(ProcedureCall *call, Error *err)
{
    TaskCall own;
    const char *name;
    TRY(begin_call(call, &own, &name, err));
    if (*name == '\0' || strlen(name) > SQL_MAX_NAME_BYTES)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "a task's name has 1 to %d bytes",
                         SQL_MAX_NAME_BYTES);
    TRY(transactions_enter(call->session, false, err));
    if (task_read(call->session->transaction, call->arena, name, &own.task))
        return error_set(err, SQLSTATE_DUPLICATE_OBJECT, "task \"%s\" already exists", name);
    own.task = (Task){.name = name, .comment = call->arguments[COMMENT], .status = TASK_CREATED};
    return save_task(&own, err);
}

static Status refuse_state(const TaskCall *own, const char *state, const char *remedy, Error *err)
{
    error_fill(err, 0, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, "task \"%s\" %s", own->task.name,
               state);
    return error_hint(err, "Call %s.", remedy);
}

static bool has_chunks(const Task *task)
{
    return task->status >= TASK_CHUNKED;
}

static Status make_chunks(TaskCall *own, TaskAction *cut, Error *err)
{
    if (has_chunks(&own->task))
        return refuse_state(own, "has chunks already", "DROP_CHUNKS first", err);
    own->hold.is_chunking = true;
    own->task.table_name = own->task.column_name = NULL;
    if (cut(own, err) == STATUS_OK) {
        own->task.status = TASK_CHUNKED;
        return save_task(own, err);
    }
    own->task.status = TASK_CHUNKING_FAILED;
    own->chunks.count = 0;
    Error ignored;
    const Status status = save_task(own, &ignored);
    (void)status;
    return STATUS_FAILED;
}

static Status read_table_and_size(TaskCall *own, const Table **table, int64_t *size, Error *err)
{
    const char *name;
    TRY(procedure_argument(own->call, TABLE, &name, err));
    TRY(procedure_find_table(own->call, own->call->arguments[OWNER], name, table, err));
    if (object_is_temporary((*table)->name))
        return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "a task on a temporary table is not supported");
    own->task.table_name = (*table)->name;
    return read_number(own->call, CHUNK_SIZE, 1, INT64_MAX, size, err);
}

static Status cut_by_rowid(TaskCall *own, Error *err)
{
    const Table *table;
    int64_t size;
    bool is_in_rows;
    TRY(read_table_and_size(own, &table, &size, err));
    TRY(procedure_flag(own->call, BY_ROW, &is_in_rows, err));
    const double block_count = MAX((double)table->disk_bytes / BLOCK_BYTES, 1.0);
    const double rows_in_blocks = (double)table->row_count * MIN((double)size / block_count, 1.0);
    own->task.chunk_type = CHUNKS_OF_ROWIDS;
    return chunk_by_rowid(own->session, own->arena, table,
                          is_in_rows ? (uint64_t)size : (uint64_t)rows_in_blocks + 1, &own->chunks,
                          err);
}

static Status cut_by_column(TaskCall *own, Error *err)
{
    const Table *table;
    int64_t size;
    const char *name;
    TRY(read_table_and_size(own, &table, &size, err));
    TRY(procedure_argument(own->call, COLUMN, &name, err));
    const TableColumn *found = NULL;
    FOR_EACH (column, &table->columns)
        if (strcmp(column->name, name) == 0 ||
            (found == NULL && strcasecmp(column->name, name) == 0))
            found = column;
    if (found == NULL)
        return error_set(err, SQLSTATE_UNDEFINED_COLUMN, "table \"%s\" has no column \"%s\"",
                         table->name, name);
    own->task.column_name = found->name;
    own->task.chunk_type = CHUNKS_OF_NUMBERS;
    return chunk_by_column(own->session, own->arena, table, found, size, &own->chunks, err);
}

static Status cut_by_query(TaskCall *own, Error *err)
{
    const char *query;
    bool are_rowids;
    TRY(procedure_argument(own->call, QUERY, &query, err));
    TRY(procedure_flag(own->call, BY_ROWID, &are_rowids, err));
    own->task.chunk_type = are_rowids ? CHUNKS_OF_ROWIDS : CHUNKS_OF_NUMBERS;
    return chunk_by_query(own->session, own->arena, query, &own->chunks, err);
}

static TaskStatus status_after_run(const TaskChunkList *chunks)
{
    TaskStatus status = TASK_FINISHED;
    FOR_EACH (chunk, chunks) {
        if (chunk->status == CHUNK_PROCESSED_WITH_ERROR)
            status = TASK_FINISHED_WITH_ERROR;
        else if (chunk->status != CHUNK_PROCESSED)
            return TASK_CRASHED;
    }
    return status;
}

/* A run that fails leaves the task as PROCESSING, which shows as CRASHED. */
static Status process(TaskCall *own, Error *err)
{
    Text statement;
    TRY(task_prepare_statement(own->session, own->arena, own->task.statement, &statement, err));
    own->task.status = TASK_PROCESSING;
    TRY(save_task(own, err));
    TRY(task_run_chunks(&own->hold, own->arena, statement, &own->chunks,
                        (size_t)MAX(own->task.parallel_level, 1), err));
    TRY(load_task(own, own->task.name, err));
    own->task.status = status_after_run(&own->chunks);
    return save_task(own, err);
}

static Status read_level(const TaskCall *own, int64_t *out, Error *err)
{
    *out = 0;
    if (own->call->arguments[LEVEL] != NULL)
        return read_number(own->call, LEVEL, 0, MOST_LANES, out, err);
    if (own->call->is_given[LEVEL])
        FOR_EACH (worker, cluster_workers(own->session->instance->cluster))
            *out = MIN(*out + worker->cpus, MOST_LANES);
    return STATUS_OK;
}

static Status start(TaskCall *own, Error *err)
{
    const char *language;
    TRY(procedure_argument(own->call, LANGUAGE, &language, err));
    if (strcmp(language, "1") != 0 && strcmp(language, "dbms_sql.native") != 0)
        return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "a language_flag other than DBMS_SQL.NATIVE is not supported");
    if (!has_chunks(&own->task))
        return refuse_state(own, "has no chunks", "one of the CREATE_CHUNKS procedures first", err);
    if (own->task.status != TASK_CHUNKED)
        return refuse_state(own, "has been run before", "RESUME_TASK", err);
    TRY(procedure_argument(own->call, STATEMENT, &own->task.statement, err));
    TRY(read_level(own, &own->task.parallel_level, err));
    return process(own, err);
}

static Status resume(TaskCall *own, Error *err)
{
    if (own->task.statement == NULL)
        return refuse_state(own, "has not been run", "RUN_TASK", err);
    return process(own, err);
}

static Status forget_task(TaskCall *own, Error *err)
{
    task_remove(own->session->transaction, own->arena, own->task.name);
    return commit(own->session, err);
}

static Status forget_chunks(TaskCall *own, Error *err)
{
    own->task = (Task){own->task.name, own->task.comment, .status = TASK_CREATED};
    own->chunks.count = 0;
    return save_task(own, err);
}

static Status forget_processed(TaskCall *own, Error *err)
{
    size_t kept_count = 0;
    FOR_EACH (chunk, &own->chunks)
        if (chunk->status != CHUNK_PROCESSED)
            own->chunks.items[kept_count++] = *chunk;
    own->chunks.count = kept_count;
    return save_task(own, err);
}

static Status read_chunk_status(const ProcedureCall *call, ChunkStatus *out, Error *err)
{
    static const char *const names[] = {"unassigned", "assigned", "processed",
                                        "processed_with_error"};
    const char *text;
    TRY(procedure_argument(call, CHUNK_STATUS, &text, err));
    for (*out = CHUNK_UNASSIGNED; *out < COUNT_OF(names); ++*out)
        if (strcmp(text, arena_format(call->arena, "dbms_parallel_execute.%s", names[*out])) == 0)
            return STATUS_OK;
    int64_t number;
    TRY(read_number(call, CHUNK_STATUS, CHUNK_UNASSIGNED, CHUNK_PROCESSED_WITH_ERROR, &number,
                    err));
    *out = (ChunkStatus)number;
    return STATUS_OK;
}

static Status mark_chunk(TaskCall *own, Error *err)
{
    int64_t id;
    TRY(read_number(own->call, CHUNK_ID, 1, MOST_CHUNKS, &id, err));
    TaskChunk *chunk = task_chunks_find(&own->chunks, id);
    if (chunk == NULL)
        return error_set(err, SQLSTATE_UNDEFINED_OBJECT, "task \"%s\" has no chunk %" PRId64,
                         own->task.name, id);
    TRY(read_chunk_status(own->call, &chunk->status, err));
    chunk->error_code = own->call->arguments[ERROR_NUMBER];
    chunk->error_message = own->call->arguments[ERROR_MESSAGE];
    if (own->task.status != TASK_CHUNKED)
        own->task.status = status_after_run(&own->chunks);
    return save_task(own, err);
}

static Status stop_task(ProcedureCall *call, Error *err)
{
    TaskCall own = {.call = call, .session = call->session, .arena = call->arena};
    const char *name;
    TRY(procedure_argument(call, NAME, &name, err));
    TRY(load_task(&own, name, err));
    return task_stop(call->session, name, err);
}

static Status resume_task(ProcedureCall *call, Error *err)
{
    bool is_forced;
    TRY(procedure_flag(call, FORCE, &is_forced, err));
    if (is_forced)
        TRY(stop_task(call, err));
    return act_on_task(call, resume, err);
}

#define DEFINE_PROCEDURE(name, action)                  \
    static Status name(ProcedureCall *call, Error *err) \
    {                                                   \
        return act_on_task(call, action, err);          \
    }
DEFINE_PROCEDURE(run_task, start)
DEFINE_PROCEDURE(drop_task, forget_task)
DEFINE_PROCEDURE(drop_chunks, forget_chunks)
DEFINE_PROCEDURE(purge_processed_chunks, forget_processed)
DEFINE_PROCEDURE(set_chunk_status, mark_chunk)

#define DEFINE_CHUNKING(name, cut)                       \
    static Status name##_held(TaskCall *own, Error *err) \
    {                                                    \
        return make_chunks(own, cut, err);               \
    }                                                    \
    DEFINE_PROCEDURE(name, name##_held)
DEFINE_CHUNKING(create_chunks_by_rowid, cut_by_rowid)
DEFINE_CHUNKING(create_chunks_by_number_col, cut_by_column)
DEFINE_CHUNKING(create_chunks_by_sql, cut_by_query)

#define ROW(function, required, ...)                                                  \
    {                                                                                 \
        .name = "dbms_parallel_execute." #function, .tag = "CALL", .run = (function), \
        .parameters = {__VA_ARGS__}, .required_count = (required)                     \
    }

static const Procedure procedures[] = {
    ROW(create_chunks_by_number_col, 5, "task_name", "table_owner", "table_name", "table_column",
        "chunk_size"),
    ROW(create_chunks_by_rowid, 5, "task_name", "table_owner", "table_name", "by_row",
        "chunk_size"),
    ROW(create_chunks_by_sql, 3, "task_name", "sql_stmt", "by_rowid"),
    ROW(create_task, 1, "task_name", "comment"),
    ROW(drop_chunks, 1, "task_name"),
    ROW(drop_task, 1, "task_name"),
    ROW(purge_processed_chunks, 1, "task_name"),
    ROW(resume_task, 1, "task_name", "force"),
    ROW(run_task, 3, "task_name", "sql_stmt", "language_flag", "parallel_level"),
    ROW(set_chunk_status, 3, "task_name", "chunk_id", "status", "err_num", "err_msg"),
    ROW(stop_task, 1, "task_name"),
};

const ProcedureFamily task_procedures = {procedures, COUNT_OF(procedures)};
