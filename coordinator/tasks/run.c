#include "coordinator/tasks/run.h"

#include "common/clock.h"
#include "common/thread.h"
#include "coordinator/session/run.h"
#include "coordinator/session/transactions.h"
#include "coordinator/sql/parser.h"

typedef struct TaskRun {
    TaskHold *hold;
    Text statement;
    const TaskChunkList *chunks;
    Lane *lanes;
    atomic_size_t next_chunk, running_count;
    atomic_bool has_failed;
    Error failure; /* written by whoever sets has_failed */
} TaskRun;

typedef struct LaneThread {
    TaskRun *run;
    size_t number;
    pthread_t thread;
} LaneThread;

Status task_prepare_statement(Session *session, Arena *arena, const char *statement, Text *out,
                              Error *err)
{
    static const char *const names[] = {"start_id", "end_id"};
    TRY(parse_number_placeholders(arena, text_of(statement), names, COUNT_OF(names), out, err));
    AstStatement *tree;
    TRY(parse_statement(arena, *out, &tree, err));
    if (!ast_is_plain_change(tree))
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "a task runs an INSERT, UPDATE, DELETE or MERGE that gives no rows");
    Type types[] = {type_of(TYPE_BIGINT), type_of(TYPE_BIGINT)};
    Arguments arguments = {.count = COUNT_OF(types), .types = types};
    return statement_describe(session, arena, tree, &arguments, &(ResultColumns){0}, err);
}

static Status commit_result(const LaneThread *lane, Session *session, TaskChunk *chunk, Error *err)
{
    TRY(transactions_enter(session, false, err));
    chunk->ended_at = clock_wall_us();
    task_note_chunk(session->transaction, lane->run->hold->name, lane->number, chunk);
    return session_end_batch(session, err);
}

static Status try_chunk(const LaneThread *lane, Session *session, TaskChunk *chunk, Error *err)
{
    Type types[] = {type_of(TYPE_BIGINT), type_of(TYPE_BIGINT)};
    const Value values[] = {{.exact = chunk->start}, {.exact = chunk->end}};
    const Request request = {.sql = lane->run->statement,
                             .arguments = {COUNT_OF(types), types, values},
                             .is_batched = true};
    CommandTag tag;
    TRY(session_execute(session, &request, &tag, err));
    return commit_result(lane, session, chunk, err);
}

static Status process_chunk(const LaneThread *lane, Session *session, const TaskChunk *planned,
                            Error *err)
{
    TaskChunk chunk = {planned->id, planned->start, planned->end, CHUNK_PROCESSED,
                       .started_at = clock_wall_us()};
    Error failure;
    unsigned attempt_count = 0;
    do {
        if (try_chunk(lane, session, &chunk, &failure) == STATUS_OK)
            return STATUS_OK;
    } while (transactions_await_retry(session, &failure, ++attempt_count));
    if (session->is_killed)
        return STATUS_OK;
    chunk.status = CHUNK_PROCESSED_WITH_ERROR;
    chunk.error_code = sqlstate_code(failure.sqlstate);
    chunk.error_message = failure.message;
    return commit_result(lane, session, &chunk, err);
}

static void fail_run(TaskRun *run, const Error *err)
{
    if (!atomic_exchange(&run->has_failed, true))
        run->failure = *err;
}

static void *run_lane(void *argument)
{
    const LaneThread *own = argument;
    TaskRun *run = own->run;
    Lane *lane = &run->lanes[own->number];
    for (size_t next = run->next_chunk++;
         next < run->chunks->count && !lane->session->is_killed && !run->has_failed;
         next = run->next_chunk++) {
        const TaskChunk *chunk = &run->chunks->items[next];
        lane->chunk_id = chunk->id;
        Error err;
        if (chunk->status != CHUNK_PROCESSED &&
            process_chunk(own, lane->session, chunk, &err) != STATUS_OK)
            fail_run(run, &err);
    }
    lane->chunk_id = 0;
    run->running_count--;
    doorbell_ring(&run->hold->session->cancellation.doorbell, TASK_BELL);
    return NULL;
}

static Status start_lane(LaneThread *own, Error *err)
{
    TaskRun *run = own->run;
    Session **session = &run->lanes[own->number].session;
    TRY(session_open_like(run->hold->session, "DBMS_PARALLEL_EXECUTE", session, err));
    run->running_count++;
    if (thread_start("pxq_task", run_lane, own, &own->thread, err) == STATUS_OK)
        return STATUS_OK;
    run->running_count--;
    session_close(*session);
    return STATUS_FAILED;
}

/* Returns once the lanes have ended, or should. */
static void await_lanes(TaskRun *run)
{
    Cancellation *cancellation = &run->hold->session->cancellation;
    for (;;) {
        const uint32_t ticket = doorbell_arm(&cancellation->doorbell, TASK_BELL);
        Error err;
        if (cancellation_check(cancellation, &err) != STATUS_OK)
            fail_run(run, &err);
        if (run->running_count == 0 || run->has_failed || run->hold->must_stop)
            return;
        doorbell_wait(&cancellation->doorbell, TASK_BELL, ticket, NO_TIMEOUT);
    }
}

Status task_run_chunks(TaskHold *hold, Arena *arena, Text statement, const TaskChunkList *chunks,
                       size_t lane_count, Error *err)
{
    TaskRun run = {hold, statement, chunks, .lanes = ARENA_ZEROED(arena, Lane, lane_count)};
    LaneThread *threads = ARENA_ARRAY(arena, LaneThread, lane_count);
    task_hold_show_lanes(hold, run.lanes, lane_count);
    size_t started_count = 0;
    for (; started_count < lane_count; started_count++) {
        threads[started_count] = (LaneThread){.run = &run, .number = started_count};
        if (start_lane(&threads[started_count], err) != STATUS_OK) {
            fail_run(&run, err);
            break;
        }
    }
    await_lanes(&run);
    for (size_t lane = 0; lane < started_count; lane++)
        session_kill(run.lanes[lane].session);
    for (size_t lane = 0; lane < started_count; lane++) {
        pthread_join(threads[lane].thread, NULL);
        session_close(run.lanes[lane].session);
    }
    if (!run.has_failed)
        return STATUS_OK;
    *err = run.failure;
    return STATUS_FAILED;
}
